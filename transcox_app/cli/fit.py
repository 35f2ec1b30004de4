"""`transcox fit` and `transcox summarize`."""

import argparse
import json
import sys
from typing import Any

from transcox_app.cli.flags import add_reading_flags, apply_flags, questions_prefixed, refuse_overwriting
from transcox_core.data.choices import Choices
from transcox_core.data.errors import Question
from transcox_core.data.tables import file_content, read_table
from transcox_core.models.sources import read_source
from transcox_core.models.study import Study, prepare_study
from transcox_core.models.summary import summarize_cohort
from transcox_core.models.transcox import TransCoxFitter

_SHOWN = ["coef", "se(coef)", "exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%"]


def add_commands(commands: Any) -> None:
    fit = commands.add_parser("fit", help="fit Trans-Cox to a target cohort")
    fit.add_argument("table", metavar="TARGET", help="the target cohort's file")
    fit.add_argument("--json", action="store_true", help="print the result as one JSON object")
    fit.add_argument("--output", metavar="FILE", help="save the model, for predict or the app")
    for name, part in (("eta", "coefficients"), ("xi", "baseline's jumps"), ("drift", "baseline's drift")):
        fit.add_argument(f"--lambda-{name}", type=float, metavar="X", help=f"the penalty on the {part}")
    fit.add_argument("--as-published", action="store_true", help="the paper's equation 6 exactly")
    add_reading_flags(fit, with_sources=True)
    fit.set_defaults(run=_fit)

    summarize = commands.add_parser("summarize", help="make a summary of a source, to lend without its rows")
    summarize.add_argument("table", metavar="SOURCE", help="the source cohort's file")
    summarize.add_argument("--output", metavar="FILE", required=True, help="where to save the summary")
    summarize.add_argument("--name", default="Source", help="what the source is called")
    add_reading_flags(summarize, with_sources=False)
    summarize.set_defaults(run=_summarize)


def _fit(parsed: argparse.Namespace) -> None:
    choices = _choices(parsed)
    if not choices.sources and not choices.options.get("split"):
        raise Question("Trans-Cox needs a source to borrow from.", "source")
    study = _prepare(choices)
    model = TransCoxFitter(parsed.lambda_eta, parsed.lambda_xi, parsed.lambda_drift, parsed.as_published)
    model.fit_study(study)
    if parsed.output:
        model.save(parsed.output)
    _report_reading(study)
    if not parsed.json:
        print(model.summary[_SHOWN].to_string(float_format="{:.4g}".format))
        return
    result = {
        "coefficients": model.params_.to_dict(),
        "source_coefficients": model.source_params_.to_dict(),
        "patients": len(study.target),
        "events": study.target.events,
        "time_unit": study.target.time_unit,
        "notes": study.notes,
    }
    print(json.dumps(result, indent=1))


def _summarize(parsed: argparse.Namespace) -> None:
    choices = _choices(parsed)
    choices.target.reading["name"] = parsed.name
    study = _prepare(choices)
    summarize_cohort(study.target).save(parsed.output)
    _report_reading(study)
    print(f"Saved the summary of {len(study.target):,} patients in {parsed.output}.")


def _choices(parsed: argparse.Namespace) -> Choices:
    saved = Choices.from_json(file_content(parsed.choices)[0]) if parsed.choices else Choices()
    choices = apply_flags(saved, parsed.given)
    choices.target.file = parsed.table
    refuse_overwriting(
        parsed.output, [parsed.choices, *(table.file for table in (choices.target, *choices.sources))]
    )
    return choices


def _prepare(choices: Choices) -> Study:
    target = read_table(choices.target.file, **choices.target.file_options)
    with questions_prefixed("source_"):
        sources = [read_source(source.file, **source.file_options) for source in choices.sources]
    try:
        return prepare_study(target, source=sources, warn=False, **choices.keywords())
    except Question as question:
        if question.argument == "decimal" and sources:
            raise Question(question.problem, "decimal", also=("source_decimal",)) from None
        raise


def _report_reading(study: Study) -> None:
    for cohort in (study.target, *study.source_cohorts):
        flow = cohort.flow
        print(f"{cohort.name}: {flow.used:,} of {flow.read:,} rows used. {cohort.reading}.", file=sys.stderr)
    for note in study.notes:
        print(f"Note: {note}", file=sys.stderr)

"""The report of an analysis, in the order of the TRIPOD+AI checklist. It holds no patient's row."""

import platform
import re
from typing import Any

import numpy as np
import pandas as pd

from transcox_core.data.cohort import Cohort
from transcox_core.data.errors import InputError
from transcox_core.evaluation.assumptions import check_assumptions
from transcox_core.evaluation.calibration_groups import calibration_groups
from transcox_core.evaluation.cohort_comparison import compare_cohorts
from transcox_core.evaluation.comparison import Comparison
from transcox_core.evaluation.measures import MEASURES
from transcox_core.evaluation.validation import compare_models
from transcox_core.evaluation.verdict import MEASURE, judge
from transcox_core.models.base import checked_times
from transcox_core.models.study import Study
from transcox_core.models.transcox import TransCoxFitter
from transcox_core.reporting import validation_text
from transcox_core.reporting.bedside.statements import model_cautions
from transcox_core.reporting.bedside.wording import Wording
from transcox_core.reporting.cohort_comparison import characteristics_table, comparison_sentence
from transcox_core.reporting.documents import report_tables as tables
from transcox_core.reporting.documents.render import installed, render
from transcox_core.reporting.documents.svg import figure_svg
from transcox_core.reporting.model_text import borrowing_sentences, penalty_words
from transcox_core.reporting.validation_figures import calibration_figure

REPORTED_MEASURES = (MEASURE, "brier", "harrell_c", "auc", "observed_over_expected", "calibration_slope")
LIBRARIES = ("numpy", "scipy", "pandas")
# The study's notes give examples in brackets, and those can be patients' identifiers.
_BRACKETS = re.compile(r" \((?:'[^']*'|[^()'])*\)")


def write_report(
    model: TransCoxFitter,
    horizon: float | None = None,
    comparison: Comparison | None = None,
    python: str | None = None,
) -> str:
    """Self-contained HTML. Without a `comparison` from `compare_models`, the default one is run.

    `python` is the code that reads the data and fits the model.
    """
    study, words = model.study_, Wording(model)
    asked = words.usual_horizon if horizon is None else horizon
    horizon = min(
        float(checked_times(asked, model.follow_up_, model.time_unit_)[0]), model.shareable_.follow_up
    )
    validation = _validation(study, words, horizon, comparison)
    return render(
        "report.html",
        model=model,
        study=study,
        words=words,
        horizon=words.when(horizon),
        flow=tables.flow_table(study, words),
        cohorts=[
            _cohort_comparison(study.target, source) for source in study.source_cohorts or [study.target]
        ],
        predictors=tables.predictor_table(model),
        notes=[_BRACKETS.sub("", note) for note in study.notes],
        penalties=model.penalties_ and penalty_words(model.penalties_),
        coefficients=[tables.coefficient_rows(model, cause) for cause in model.shareable_.causes.models],
        baseline=tables.baseline_table(model, words, horizon),
        example=tables.worked_example(model, words, horizon),
        borrowing=borrowing_sentences(model),
        borrowed=tables.borrowing_table(model),
        validation=validation,
        assumptions=_assumptions(study.target),
        cautions=model_cautions(words, horizon),
        versions={"Python": platform.python_version()} | {name: installed(name) for name in LIBRARIES},
        python=_python(model, python, validation.get("comparison")),
    )


def fitter_call(model: TransCoxFitter) -> str:
    """The Python that makes this model's fitter."""
    settings = {name: getattr(model, name) for name in ("lambda_eta", "lambda_xi", "lambda_drift")}
    given = [
        f"{name}=float('inf')" if np.isinf(value) else f"{name}={float(value)}"
        for name, value in settings.items()
        if value is not None
    ]
    return f"TransCoxFitter({', '.join(given + ['as_published=True'] * model.as_published)})"


def _cohort_comparison(target: Cohort, source: Cohort) -> tuple[str, pd.DataFrame]:
    """With no source's rows, the target is described alone."""
    comparison = compare_cohorts(target, source)
    table = characteristics_table(comparison)
    if source is target:
        return "The source came as a summary, so only the target can be described.", table.iloc[:, :2]
    named = table.set_axis([table.columns[0], target.name, source.name, *table.columns[3:]], axis=1)
    return comparison_sentence(comparison), named


def _validation(
    study: Study, words: Wording, horizon: float, comparison: Comparison | None
) -> dict[str, Any]:
    try:
        comparison = comparison or _default_comparison(study, horizon)
    except InputError as error:
        return {"refusal": str(error)}
    when, groups = words.when(comparison.horizon), calibration_groups(comparison)
    groups = groups[groups["model"].isin(("transcox", "target"))].dropna() if len(groups) else groups
    return {
        "comparison": comparison,
        "when": when,
        "verdict": validation_text.verdict_statement(judge(comparison), comparison, when),
        "cautions": validation_text.comparison_cautions(comparison),
        "scores": [
            (MEASURES[name], validation_text.interval_table(comparison.table(name), name).reset_index())
            for name in REPORTED_MEASURES
        ],
        "calibration": figure_svg(calibration_figure(groups, when), height=340) if len(groups) else "",
    }


def _default_comparison(study: Study, horizon: float) -> Comparison:
    """At the report's horizon, where that can be scored."""
    try:
        return compare_models(study, horizon=horizon)
    except InputError:
        return compare_models(study)


def _assumptions(target: Cohort) -> list[validation_text.Statement]:
    try:
        checks = check_assumptions(target)
    except InputError as error:
        return [validation_text.Statement("The assumptions could not be checked", [str(error)])]
    return [
        validation_text.proportional_hazards_statement(checks, target.encoding),
        validation_text.linearity_statement(checks, target.encoding),
    ]


def _python(model: TransCoxFitter, fit: str | None, comparison: Comparison | None) -> str:
    lines = [
        fit or f"# `study` comes from prepare_study\nmodel = {fitter_call(model)}.fit_study(study)\n",
        "print(model.summary)",
    ]
    if comparison is not None:
        lines += ["", "from transcox_core import compare_models", "", *_comparison_call(comparison)]
    return "\n".join(lines)


def _comparison_call(comparison: Comparison) -> list[str]:
    held_out = comparison.held_out
    settings: dict[str, Any] = {"models": comparison.models, "horizon": float(comparison.horizon)}
    lines = []
    if comparison.method == "external":
        lines = [
            'validation = model.study_.read_cohort(read_table("validation.csv"))  # your validation file'
        ]
    else:
        splits = len(np.unique(held_out.outcomes.split))
        repeats = splits if comparison.method == "bootstrap" else int(held_out.repeat[-1]) + 1
        settings |= {"method": comparison.method, "repeats": repeats, "seed": comparison.seed}
        if comparison.method == "cross_validation":
            settings["folds"] = splits // repeats
    given = [f"    {name}={value!r}," for name, value in settings.items()] + [
        "    validation=validation,"
    ] * len(lines)
    return [
        *lines,
        "comparison = compare_models(",
        "    model.study_,",
        *given,
        ")",
        f"print(comparison.table({MEASURE!r}))",
    ]

"""`transcox import-summary`: a published model's tables, made into a summary file."""

import argparse
import json
from typing import Any

from transcox_app.cli.flags import add_file_flags, read_flagged, refuse_overwriting
from transcox_core.data.errors import InputError
from transcox_core.models.published import summary_from_tables

_FILES = {"effects": "", "baseline": "baseline_", "target": "target_"}  # Each one's prefix for its flags


def add_command(commands: Any) -> None:
    parser = commands.add_parser(
        "import-summary",
        help="make a summary file from R's or lifelines' export, or a journal's table",
        description="Make a summary file, for `transcox fit --source`, from a published Cox model.",
    )
    add = parser.add_argument
    add("effects", metavar="TABLE", help="hazard ratios or coefficients, one row for each term")
    add("--target", metavar="FILE", help="the cohort whose columns and levels the rows are matched to")
    add("--output", metavar="FILE", required=True, help="the summary file to write")
    add("--baseline", metavar="FILE", help="times, with survival or cumulative hazard")
    add(
        "--baseline-at",
        metavar="PLACE",
        nargs="+",
        help="zero, a linear predictor, or TERM=VALUE for every term",
    )
    add("--baseline-kind", metavar="KIND", help="survival, cumulative hazard, risk or hazard increments")
    add(
        "--time-unit",
        metavar="UNIT",
        help="the baseline's: days, weeks, months, years, or same (as the target's)",
    )
    add("--events", type=int, metavar="N", help="the source's number of events")
    add("--patients", type=int, metavar="N", help="the source's number of patients")
    add("--terms", metavar="JSON", help='rows and their terms, as {"Alter": "age/10", "Ki67": null}')
    add("--reference-levels", metavar="JSON", help='as {"grade": [1, 2]}')
    add("--estimates", choices=["coefficients", "hazard ratios"], help="what the table holds")
    add("--estimate-column", metavar="COLUMN", help="the column with the estimates")
    add("--name", default="Published model", help="what the source is called")
    for prefix in _FILES.values():
        add_file_flags(parser, prefix)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    from transcox_core.reporting.cohort_comparison import source_effects_table  # loads Plotly

    files = {prefix: getattr(arguments, name) for name, prefix in _FILES.items()}
    refuse_overwriting(arguments.output, files.values())
    passed = "baseline_kind time_unit events patients estimates estimate_column name"
    effects, baseline, target = (
        read_flagged(file, arguments, prefix) if file else None for prefix, file in files.items()
    )
    summary = summary_from_tables(
        effects,
        baseline,
        target=target,
        baseline_at=_place(arguments.baseline_at),
        terms=_mapping(arguments.terms, "--terms"),
        reference_levels=_mapping(arguments.reference_levels, "--reference-levels"),
        **{name: getattr(arguments, name) for name in passed.split()},
    )
    summary.save(arguments.output)
    print(source_effects_table(summary).to_string(index=False))


def _place(words: list[str] | None) -> str | float | dict[str, float] | None:
    if words is None or words == ["zero"]:
        return "zero" if words else None
    try:
        if len(words) == 1 and "=" not in words[0]:
            return float(words[0])
        return {term: float(value) for term, value in (word.rsplit("=", 1) for word in words)}
    except ValueError:
        raise InputError("--baseline-at takes zero, one number, or pairs such as age=56 nodes=5.2.") from None


def _mapping(text: str | None, option: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text or "{}"))
    except (ValueError, TypeError):
        raise InputError(f'{option} takes a JSON object, such as {{"name": "value"}}.') from None

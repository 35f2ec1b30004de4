"""A source summary as a JSON file that can leave its registry. docs/summaries.md describes the fields."""

from typing import Any

import numpy as np

from transcox_core.data.errors import InputError, quoted
from transcox_core.data.versioned_json import Record, read_document, write_document
from transcox_core.models.summary import Baseline, CoxSummary, SourceSummary
from transcox_core.numerics.timeline import SMALLEST_GROUP

KIND, VERSION = "summary", 1
MOST_BASELINE_POINTS = 10_000


def write_summary(summary: SourceSummary) -> str:
    """The file's text. Refuses a summary that would describe a handful of patients."""
    _refuse_small_groups(summary)
    fields = {
        "name": summary.name,
        "patients": summary.patients,
        "time_unit": summary.time_unit,
        "encoding": summary.encoding.to_dict(),
        "terms": summary.encoding.terms,
        "effects": _cause_fields(summary.effects),
        "competing": summary.competing and _cause_fields(summary.competing),
    }
    return write_document(KIND, VERSION, fields)


def _refuse_small_groups(summary: SourceSummary) -> None:
    if summary.rare_levels:
        groups = quoted(f"{name}: {level}" for name, level in summary.rare_levels)
        raise InputError(
            f"Fewer than {SMALLEST_GROUP} patients have {groups}, so a shared summary could identify them. "
            "Merge such a level with another, or leave its covariate out."
        )
    for cause, events, remedy in (
        (summary.effects, "events", ""),
        (summary.competing, "competing deaths", " Count them as censored."),
    ):
        if cause is not None and 0 < cause.events < SMALLEST_GROUP:
            raise InputError(
                f"There are fewer than {SMALLEST_GROUP} {events}, so a shared summary could identify those "
                f"patients.{remedy}"
            )


def _cause_fields(cause: CoxSummary) -> dict[str, Any]:
    fields = {"events": cause.events, "coefficients": cause.coefficients, "covariance": cause.covariance}
    if cause.baseline is None:
        return fields | {"baseline": None}
    names = ("times", "cumulative_hazard", "cumulative_events", "at", "at_centre")
    return fields | {"baseline": {name: getattr(cause.baseline.pooled, name) for name in names}}


def read_summary(content: str | bytes) -> SourceSummary:
    """The summary in a file's content. A damaged or newer file is an InputError."""
    file = read_document(content, KIND, VERSION)
    encoding, unit = file.encoding(), file.time_unit()
    terms = encoding.terms
    return SourceSummary(
        name=file.text("name"),
        encoding=encoding,
        effects=_read_cause(file.record("effects"), len(terms)),
        competing=_read_cause(file.record("competing"), len(terms)) if file.has("competing") else None,
        patients=file.count("patients", least=1) if file.has("patients") else None,
        time_unit=unit,
    )


def _read_cause(cause: Record, terms: int) -> CoxSummary:
    baseline = _read_baseline(cause.record("baseline"), terms) if cause.has("baseline") else None
    events = cause.count("events", least=0 if baseline is None else 1)
    return CoxSummary(
        cause.array("coefficients", (terms,)), cause.covariance("covariance", terms), events, baseline
    )


def _read_baseline(baseline: Record, terms: int) -> Baseline:
    times = baseline.array("times")
    baseline.require(len(times) <= MOST_BASELINE_POINTS, "times", f"at most {MOST_BASELINE_POINTS:,} numbers")
    baseline.require((np.diff(times, prepend=0) > 0).all(), "times", "positive and increasing")
    curves = {name: baseline.array(name, times.shape) for name in ("cumulative_hazard", "cumulative_events")}
    for name, curve in curves.items():
        baseline.require(curve[-1] > 0 and (np.diff(curve, prepend=0) >= 0).all(), name, "rising from 0")
    return Baseline(
        times,
        curves["cumulative_hazard"],
        curves["cumulative_events"],
        at=baseline.array("at", (terms,)),
        follow_up=float(times[-1]),
        at_centre=baseline.flag("at_centre"),
    )

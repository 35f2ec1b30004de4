"""What a comparison supports saying about borrowing."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from transcox_core.evaluation.comparison import REFERENCE, Comparison, Interval
from transcox_core.numerics.arrays import Flags

# One measure, fixed beforehand: picking among eight would find a winner by chance.
MEASURE = "integrated_brier"
FEWEST_EVENTS = 20
# A change in error smaller than this share matters to no patient.
NEGLIGIBLE = 0.005
# Two models predict alike when the whole interval lies within this share of the error.
ALIKE = 0.02
UNKNOWN = Interval(np.nan, np.nan, np.nan)

Finding = Literal[
    "better",
    "better_by_shrinkage",
    "worse",
    "alike",
    "unclear",
    "too_few_events",
    "overlap",
    "not_compared",
    "no_reference",
]


@dataclass(frozen=True)
class Verdict:
    """Trans-Cox against Cox on the target alone, and against each of the `others`."""

    finding: Finding
    change: Interval  # in error, as a share of the target alone's; negative favours Trans-Cox
    patients: int
    events: int  # by the horizon
    others: dict[str, Finding]


def judge(comparison: Comparison, horizon: float | None = None, patients: Flags | None = None) -> Verdict:
    held_out = comparison.held_out
    time = comparison.times[comparison.position(horizon)]
    inside = held_out.rows_of(patients)
    tested, events = (
        len(np.unique(held_out.patient[rows]))
        for rows in (inside, inside & held_out.outcomes.had_event(time))
    )
    if "transcox" not in comparison.models:
        return Verdict("not_compared", UNKNOWN, tested, events, {})
    if comparison.also_in_source:
        return Verdict("overlap", UNKNOWN, tested, events, {})
    changes = {
        model: _change(comparison, model, time, patients)
        for model in comparison.models
        if model != "transcox"
    }
    findings = {model: _finding(change, events) for model, change in changes.items()}
    if REFERENCE not in findings:
        return Verdict(
            "too_few_events" if events < FEWEST_EVENTS else "no_reference", UNKNOWN, tested, events, findings
        )
    finding = findings.pop(REFERENCE)
    if finding == "better" and not comparison.source_was_useful:
        finding = "better_by_shrinkage"
    return Verdict(finding, changes[REFERENCE], tested, events, findings)


def _change(comparison: Comparison, rival: str, horizon: float, patients: Flags | None) -> Interval:
    error = comparison.score(MEASURE, rival, horizon, patients).estimate
    difference = comparison.difference(MEASURE, "transcox", rival, horizon, patients)
    return Interval(*(value / error if error > 0 else np.nan for value in difference))


def _finding(change: Interval, events: int) -> Finding:
    if events < FEWEST_EVENTS:
        return "too_few_events"
    if np.isnan(change.estimate):
        return "not_compared"
    if change.upper < 0 and change.estimate < -NEGLIGIBLE:
        return "better"
    if change.lower > 0 and change.estimate > NEGLIGIBLE:
        return "worse"
    return "alike" if max(-change.lower, change.upper) < ALIKE else "unclear"

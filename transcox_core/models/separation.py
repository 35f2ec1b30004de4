"""Covariates whose effect the target alone would put at infinity."""

import numpy as np

from transcox_core.data.cohort import Cohort
from transcox_core.data.errors import quoted


def separation_note(target: Cohort) -> str | None:
    """Names each covariate in which every event has the highest, or the lowest, value still at risk."""
    owners = [covariate for covariate in target.encoding.covariates for _ in covariate.terms]
    several = [covariate for covariate in target.encoding.covariates if len(covariate.levels) > 2]
    # A sum of indicators stands for the reference level, which has no term of its own.
    columns = np.vstack(
        [target.x.T, *(target.x[:, target.encoding.slices[c.name]].sum(axis=1) for c in several)]
    )
    order = np.argsort(-target.time)
    columns, time, event = columns.take(order, axis=1), -target.time[order], target.event[order]
    last_at_risk = np.searchsorted(time, time[event], side="right") - 1
    highest, lowest = (edge.accumulate(columns, axis=1)[:, last_at_risk] for edge in (np.maximum, np.minimum))
    own = columns[:, event]
    separates = ((own == highest).all(axis=1) | (own == lowest).all(axis=1)) & (highest > lowest).any(axis=1)
    if not separates.any():
        return None
    names = dict.fromkeys(
        covariate.label for covariate, flag in zip(owners + several, separates, strict=True) if flag
    )
    return (
        f"The target's events are separated by {quoted(names)}, as when a level has none. "
        "The target alone would give an infinite effect, so the fit leans on the source."
    )

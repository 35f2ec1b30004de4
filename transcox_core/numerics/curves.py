"""Survival and incidence curves that use no covariates."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from transcox_core.numerics.arrays import Flags, Floats
from transcox_core.numerics.risk_sets import RiskSets


class StepCurve(NamedTuple):
    """Takes `values` from each of `times` on, and `start` before the first."""

    times: Floats
    values: Floats
    start: float

    def at(self, times: ArrayLike) -> Floats:
        return np.concatenate(([self.start], self.values))[np.searchsorted(self.times, times, side="right")]

    def before(self, times: ArrayLike) -> Floats:
        return np.concatenate(([self.start], self.values))[np.searchsorted(self.times, times, side="left")]


def nelson_aalen(time: Floats, event: Flags) -> StepCurve:
    """Cumulative hazard."""
    risk, at_risk = _count_at_risk(time, event)
    return StepCurve(risk.ends, np.cumsum(risk.events / at_risk), 0.0)


def kaplan_meier(time: Floats, event: Flags) -> StepCurve:
    """Survival."""
    risk, at_risk = _count_at_risk(time, event)
    return StepCurve(risk.ends, np.cumprod(1 - risk.events / at_risk), 1.0)


def aalen_johansen(time: Floats, event: Flags, competing: Flags) -> StepCurve:
    """Cumulative incidence of the event, when `competing` events prevent it."""
    risk, at_risk = _count_at_risk(time, event)
    free_of_both = kaplan_meier(time, event | competing).before(risk.ends)
    return StepCurve(risk.ends, np.cumsum(free_of_both * risk.events / at_risk), 0.0)


def number_at_risk(time: Floats, times: ArrayLike) -> Floats:
    return len(time) - np.searchsorted(np.sort(time), times).astype(float)


def _count_at_risk(time: Floats, event: Flags) -> tuple[RiskSets, Floats]:
    risk = RiskSets.at_event_times(time, event)
    return risk, risk.at_risk(np.ones(len(risk.order)))

"""Whether predicted risks are the right size."""

import numpy as np

from transcox_core.evaluation.outcomes import Measurement, Outcomes

_STEEPEST = 20.0  # log hazard ratio per standard deviation, beyond which the slope has no finite estimate


def observed_risk(outcomes: Outcomes, horizon: float) -> Measurement:
    """One minus Kaplan–Meier, or Aalen–Johansen where deaths compete: the weighted mean equals both."""
    return outcomes.mean(outcomes.had_event(horizon), horizon)


def observed_over_expected(outcomes: Outcomes, risk: np.ndarray, horizon: float) -> Measurement:
    """Observed risk over mean predicted risk. Above 1, the model predicts too few events."""
    observed, expected = observed_risk(outcomes, horizon), float(risk.mean())
    if not expected > 0:
        return Measurement.undefined(len(outcomes))
    ratio = observed.value / expected
    return Measurement(ratio, (observed.influence - ratio * (risk - expected) / len(risk)) / expected)


def calibration_slope(outcomes: Outcomes, risk: np.ndarray, horizon: float = np.inf) -> Measurement:
    """The coefficient of log(−log(1 − risk)) up to the horizon. Below 1, predictions are too extreme.

    It is Cox's coefficient, or Fine and Gray's where deaths compete.
    """
    from scipy.optimize import brentq

    inside = risk[(risk > 0) & (risk < 1)]
    if not len(inside):
        return Measurement.undefined(len(outcomes))
    index = np.log(-np.log1p(-np.clip(risk, inside.min(), inside.max())))
    split = outcomes.split
    index -= (np.bincount(split, index) / np.maximum(np.bincount(split), 1))[split]
    spread = float(index.std())
    if spread < 1e-9:
        return Measurement.undefined(len(outcomes))
    equation = _SlopeEquation(outcomes, index, horizon)
    limit = min(_STEEPEST / spread, 300 / np.abs(index).max())
    if not equation.score(-limit) > 1e-9 or not equation.score(limit) < -1e-9:
        return Measurement.undefined(len(outcomes))
    slope = float(brentq(equation.score, -limit, limit, xtol=1e-10))
    return Measurement(slope, equation.influence(slope))


class _SlopeEquation:
    """The score for one coefficient. A competing death stays at risk, fading as others are censored."""

    def __init__(self, outcomes: Outcomes, index: np.ndarray, horizon: float) -> None:
        self.outcomes, self.index = outcomes, index
        self.is_case = outcomes.had_event(horizon)
        self.events = outcomes.total_by_time(self.is_case)
        self.followed = np.empty(len(self.events))
        self.followed[outcomes.time_rank] = outcomes.still_followed()
        self.lingering = outcomes.competing / outcomes.still_followed()

    def _at_risk(self, values: np.ndarray) -> np.ndarray:
        present = np.cumsum(self.outcomes.total_by_time(values)[::-1])[::-1]
        departed = np.cumsum(self.outcomes.total_by_time(values * self.lingering))
        return present + self.followed * np.append(0, departed[:-1])

    def _while_at_risk(self, steps: np.ndarray) -> np.ndarray:
        faded, rank = np.cumsum(steps * self.followed), self.outcomes.time_rank
        return np.cumsum(steps)[rank] + self.lingering * (faded[-1] - faded[rank])

    def score(self, slope: float) -> float:
        hazard = np.exp(slope * self.index)
        mean = self._at_risk(hazard * self.index) / self._at_risk(hazard)
        return float(self.index @ self.is_case - self.events @ mean)

    def influence(self, slope: float) -> np.ndarray:
        hazard = np.exp(slope * self.index)
        total = self._at_risk(hazard)
        mean, jumps = self._at_risk(hazard * self.index) / total, self.events / total
        information = self.events @ (self._at_risk(hazard * self.index**2) / total - mean**2)
        expected = hazard * (self.index * self._while_at_risk(jumps) - self._while_at_risk(jumps * mean))
        return (self.is_case * (self.index - mean[self.outcomes.time_rank]) - expected) / information

"""How far predicted risks are from what happened, and what acting on them would gain."""

import numpy as np

from transcox_core.evaluation.outcomes import Measurement, Outcomes


def brier_score(outcomes: Outcomes, risk: np.ndarray, horizon: float) -> Measurement:
    """Mean squared error of the risk by the horizon, weighted for censoring."""
    return outcomes.mean((outcomes.had_event(horizon) - risk) ** 2, horizon)


def integrated_brier_score(outcomes: Outcomes, risks: np.ndarray, times: np.ndarray) -> Measurement:
    """The Brier score's mean from time zero, where it is zero, to the last of `times` (trapezoid rule)."""
    gaps = np.diff(times, prepend=0)
    spans = (gaps + np.append(gaps[1:], 0)) / (2 * times[-1])
    value, influence = 0.0, np.zeros(len(outcomes))
    for risk, time, span in zip(risks, times, spans, strict=True):
        score = brier_score(outcomes, risk, time)
        value += span * score.value
        influence += span * score.influence
    return Measurement(value, influence)


def prediction_error(outcomes: Outcomes, risk: np.ndarray, horizon: float) -> Measurement:
    """The Trans-Cox paper's personalised prediction error, taken as an absolute error."""
    return outcomes.mean(np.abs(outcomes.had_event(horizon) - risk), horizon)


def net_benefit(outcomes: Outcomes, risk: np.ndarray, horizon: float, threshold: float) -> Measurement:
    """True positives per patient, less false ones at the threshold's odds, from acting at that risk."""
    gain = np.where(outcomes.had_event(horizon), 1, -threshold / (1 - threshold))
    return outcomes.mean((risk >= threshold) * gain, horizon)

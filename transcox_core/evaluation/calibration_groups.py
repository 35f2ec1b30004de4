"""The points of a calibration plot, from a comparison's held-out predictions."""

import numpy as np
import pandas as pd

from transcox_core.evaluation.calibration import observed_risk
from transcox_core.evaluation.comparison import Comparison, Interval, Score
from transcox_core.numerics.arrays import Flags
from transcox_core.numerics.hazards import Z_95

PATIENTS_PER_GROUP = 40


def calibration_groups(
    comparison: Comparison, horizon: float | None = None, patients: Flags | None = None
) -> pd.DataFrame:
    """Mean predicted and observed risk in each model's equal groups, from lowest risk to highest."""
    held_out, position = comparison.held_out, comparison.position(horizon)
    groups = []
    for model in comparison.models:
        rows, risk = comparison.rows([model], horizon, patients), held_out.risks[model][position]
        if not len(rows):
            continue
        tested = len(np.unique(held_out.patient[rows]))
        count = int(np.clip(tested // PATIENTS_PER_GROUP, 2, 10))
        group = np.searchsorted(np.quantile(risk[rows], np.arange(1, count) / count), risk[rows])
        for number in np.unique(group):
            members = rows[group == number]
            size = tested * len(members) / len(rows)
            estimate = observed_risk(held_out.outcomes.subset(members), held_out.times[position])
            observed = _wilson_interval(Score.of(estimate, held_out, members), size)
            groups.append((model, round(size), float(risk[members].mean()), *observed))
    return pd.DataFrame(groups, columns=["model", "patients", "predicted", "observed", "lower", "upper"])


def _wilson_interval(observed: Score, patients: float) -> Interval:
    """Unlike the plain interval, it keeps some width in a group with no events."""
    risk = float(np.clip(observed.value, 0, 1))
    spread = risk * (1 - risk)
    prior = Z_95**2 * (observed.variance / spread if spread > 1e-9 else 1 / patients)
    reach = np.sqrt(prior * spread + prior**2 / 4)
    return Interval(risk, (risk + prior / 2 - reach) / (1 + prior), (risk + prior / 2 + reach) / (1 + prior))

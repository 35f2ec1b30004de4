"""The net benefit of acting on a comparison's held-out predictions."""

import numpy as np
import pandas as pd

from transcox_core.evaluation.accuracy import net_benefit
from transcox_core.evaluation.calibration import observed_risk
from transcox_core.evaluation.comparison import Comparison
from transcox_core.numerics.arrays import Flags

ACT_ON_ALL = "all"


def decision_curves(
    comparison: Comparison, horizon: float | None = None, patients: Flags | None = None
) -> pd.DataFrame:
    """Net benefit at each threshold (rows), for each model and for acting on everyone (`ACT_ON_ALL`)."""
    held_out, position = comparison.held_out, comparison.position(horizon)
    time = held_out.times[position]
    everyone = np.flatnonzero(held_out.rows_of(patients))
    typical = np.nan_to_num(observed_risk(held_out.outcomes.subset(everyone), time).value)
    thresholds = np.linspace(0, np.clip(3 * typical, 0.1, 0.9), 46)[1:]
    policies = {ACT_ON_ALL: (everyone, np.ones(len(held_out.patient)))} | {
        model: (comparison.rows([model], horizon, patients), held_out.risks[model][position])
        for model in comparison.models
    }
    curves = {}
    for name, (rows, risk) in policies.items():
        outcomes = held_out.outcomes.subset(rows)
        curves[name] = [net_benefit(outcomes, risk[rows], time, threshold).value for threshold in thresholds]
    return pd.DataFrame(curves, index=pd.Index(thresholds, name="threshold"))

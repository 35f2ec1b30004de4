"""Why a patient's risk is what it is, and where it stands among the local patients'."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from transcox_core.models.bedside.causes import relative_hazards
from transcox_core.models.bedside.prognosis import Prognosis
from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.hazards import LARGEST_SCORE
from transcox_core.numerics.incidence import Incidence

PATH_STEPS = 24


@dataclass(frozen=True)
class Explanation:
    """`contributions` has a row for each covariate. Its `risk` column adds up to `risk - typical_risk`."""

    risk: float
    typical_risk: float
    contributions: pd.DataFrame
    cohort_risks: Floats  # of equal groups of local patients, rising

    @property
    def share_below(self) -> float:
        """Of local patients, about the share whose risk is lower. Those who are level count half."""
        level = np.isclose(self.cohort_risks, self.risk, rtol=1e-9, atol=0)
        return float(np.mean(np.where(level, 0.5, self.cohort_risks < self.risk)))


def explain(patient: Prognosis, horizon: float) -> Explanation:
    """Share out the gap to the typical patient along the straight path from one to the other.

    No order of the covariates is favoured. An unknown one contributes through its likely values.
    """
    model, times = patient.model, np.array([horizon], dtype=float)
    encoding, setting = model.encoding_, model.setting_
    risk = float(patient.risk_under(model, times)[0])
    typical = setting.case_mix.typical_row
    whole = np.where(np.ptp(patient.x, axis=0) > 0, patient.weights @ patient.x, patient.x[0]) - typical
    moves = np.zeros((len(encoding.names), len(whole)))
    for move, terms in zip(moves, encoding.slices.values(), strict=True):
        move[terms] = whole[terms]
    path = typical + np.outer((np.arange(PATH_STEPS) + 0.5) / PATH_STEPS, whole)
    ahead, behind = (
        model.risk((path[:, None] + side * moves / PATH_STEPS).reshape(-1, len(whole)), times)
        for side in (0.5, -0.5)
    )
    parts = (ahead - behind).reshape(PATH_STEPS, -1).sum(axis=0)
    typical_risk = float(model.risk(typical[None], times)[0, 0])
    # The mean of risks is not quite the risk at the mean, and that remainder is the unknown covariates'.
    owners = np.isin(encoding.names, patient.unknown) if patient.unknown else np.abs(parts)
    parts += (risk - typical_risk - parts.sum()) * owners / max(owners.sum(), 1e-300)
    ratios = np.exp(np.clip(moves @ model.hazards_.coefficients, -LARGEST_SCORE, LARGEST_SCORE))
    hazards = model.causes_.estimates
    cohort = Incidence(hazards, times).risk(
        np.exp(setting.risk_groups) * relative_hazards(hazards, typical[None])
    )[0]
    table = pd.DataFrame({"risk": parts, "hazard ratio": ratios}, pd.Index(encoding.names, name="covariate"))
    return Explanation(risk, typical_risk, table, np.sort(cohort))

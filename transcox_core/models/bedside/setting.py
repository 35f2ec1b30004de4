"""Where a model was fitted: aggregates of the target, which take the place of its rows at the bedside."""

from dataclasses import dataclass

import numpy as np

from transcox_core.data.cohort import Outcome
from transcox_core.data.units import conversion
from transcox_core.models.bedside.case_mix import CaseMix
from transcox_core.models.bedside.causes import Causes
from transcox_core.models.study import Study
from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.curves import number_at_risk
from transcox_core.numerics.hazards import LARGEST_SCORE
from transcox_core.numerics.timeline import SMALLEST_GROUP

MOST_RISK_GROUPS = 100
FEW_AT_RISK = 20


@dataclass(frozen=True)
class Setting:
    name: str
    events: int
    outcome: Outcome
    case_mix: CaseMix
    round_times: Floats  # from 0
    followed: Floats  # the patients still at risk at each of `round_times`
    risk_groups: Floats  # causes × groups: mean log hazard ratios against the typical patient

    @classmethod
    def of(cls, study: Study, causes: Causes) -> "Setting":
        target = study.target
        year, last = conversion("years", target.time_unit), float(target.time.max())
        unit = year if last >= 2 * year else 1.0
        step = unit * 10 ** np.floor(np.log10(last / unit / 8))
        times = step * np.arange(last // step + 2)
        case_mix = CaseMix.of(target, study.source_cohorts)
        return cls(
            target.name,
            target.events,
            target.outcome,
            case_mix,
            times,
            number_at_risk(target.time, times * (1 - 1e-9)),
            _risk_groups(target.x - case_mix.typical_row, causes),
        )

    @property
    def patients(self) -> int:
        return int(self.followed[0])

    def at_risk(self, time: float) -> int:
        """How many local patients were followed this long; between round times, about how many."""
        return max(1, round(float(np.interp(time, self.round_times, self.followed))))

    def few_at_risk(self, time: float) -> bool:
        return self.at_risk(time) < FEW_AT_RISK


def _risk_groups(x: Floats, causes: Causes) -> Floats:
    """Equal groups of patients who are alike in risk, none of them small."""
    scores = np.clip([x @ model.coefficients for model in causes.estimates], -LARGEST_SCORE, LARGEST_SCORE)
    count = int(np.clip(len(x) // SMALLEST_GROUP, 1, MOST_RISK_GROUPS))
    groups = np.array_split(scores[0].argsort(), count)
    if causes.compete:
        # Neighbours in the event's hazard are regrouped by the other's.
        width = int(np.sqrt(count / 3)) + 1
        strata = [groups[start : start + width] for start in range(0, count, width)]
        groups = []
        for stratum in strata:
            rows = np.concatenate(stratum)
            groups += np.array_split(rows[scores[1, rows].argsort()], len(stratum))
    return np.column_stack([scores[:, rows].mean(axis=1) for rows in groups])

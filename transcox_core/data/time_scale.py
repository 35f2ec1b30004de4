"""Whether two cohorts count time in the same unit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from transcox_core.data.cohort import Cohort
from transcox_core.data.errors import Question


@dataclass(frozen=True)
class TimeScale:
    """A cohort's unit if known, its longest follow-up, and its rate of events up to any time."""

    owner: str
    unit: str | None
    longest: float
    rate_until: Callable[[float], float]

    @classmethod
    def of(cls, cohort: Cohort, owner: str) -> "TimeScale":
        def rate_until(time: float) -> float:
            return (np.count_nonzero(cohort.event & (cohort.time <= time)) + 0.5) / np.minimum(
                cohort.time, time
            ).sum()

        return cls(owner, cohort.time_unit, float(cohort.time.max()), rate_until)

    def clearly_differs(self, other: "TimeScale") -> bool:
        return self._exceeds(other, follow_up=3.5, pace=6) or self._exceeds(other, follow_up=10, pace=3)

    def may_differ(self, other: "TimeScale") -> bool:
        """As days and weeks can, but also a far more aggressive disease: worth a note, not a question."""
        return self._exceeds(other, follow_up=2, pace=5) or self._exceeds(other, follow_up=10, pace=1.5)

    def _exceeds(self, other: "TimeScale", follow_up: float, pace: float) -> bool:
        """A larger unit shortens follow-up and speeds events up. Follow-up cut short does only the first."""
        short, long = sorted([self, other], key=lambda scale: scale.longest)
        if long.longest <= follow_up * short.longest:
            return False
        return short.rate_until(short.longest) > pace * long.rate_until(short.longest)


def require_one_unit(target: TimeScale, other: TimeScale, other_argument: str) -> None:
    """Ask for the units where one is unknown and the follow-up is on clearly different scales."""
    if (target.unit and other.unit) or not target.clearly_differs(other):
        return
    problem = (
        f"Follow-up reaches {target.longest:.4g} {target.unit or '(no unit)'} in {target.owner} and "
        f"{other.longest:.4g} {other.unit or '(no unit)'} in {other.owner}, so the time units may differ. "
    )
    if target.unit:
        raise Question(f"{problem}What is the time unit of {other.owner}?", other_argument, "days")
    also = () if other.unit else (other_argument,)
    raise Question(f"{problem}What is the time unit of each?", "time_unit", also=also)

"""Whether two cohorts count time in the same unit."""

from dataclasses import dataclass

from transcox_core.data.cohort import Cohort
from transcox_core.data.errors import Question


@dataclass(frozen=True)
class TimeScale:
    """A cohort's unit if known, its longest follow-up, and its time at risk for each event."""

    owner: str
    unit: str | None
    longest: float
    per_event: float

    @classmethod
    def of(cls, cohort: Cohort, owner: str) -> "TimeScale":
        return cls(
            owner, cohort.time_unit, float(cohort.time.max()), float(cohort.time.sum()) / cohort.events
        )

    def clearly_differs(self, other: "TimeScale") -> bool:
        """Another unit stretches both measures alike. Shorter follow-up or sicker patients change one."""
        short, long = sorted([self, other], key=lambda scale: scale.longest)
        follow_up, pace = long.longest / short.longest, long.per_event / short.per_event
        return (follow_up > 2 and pace > 5) or (follow_up > 10 and pace > 2) or follow_up > 25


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

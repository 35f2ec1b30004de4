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

    def ratios(self, other: "TimeScale") -> tuple[float, float]:
        """Of the longer follow-up to the shorter, and of those cohorts' time for each event.

        Another unit stretches both alike. Shorter follow-up, or sicker patients, change mainly one.
        """
        short, long = sorted([self, other], key=lambda scale: scale.longest)
        return long.longest / short.longest, long.per_event / short.per_event

    def clearly_differs(self, other: "TimeScale") -> bool:
        follow_up, pace = self.ratios(other)
        return (follow_up > 3.5 and pace > 6) or (follow_up > 10 and pace > 2) or follow_up > 25

    def may_differ(self, other: "TimeScale") -> bool:
        """As days and weeks can, but also a far more aggressive disease: worth a note, not a question."""
        follow_up, pace = self.ratios(other)
        return (follow_up > 2 and pace > 5) or follow_up > 10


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

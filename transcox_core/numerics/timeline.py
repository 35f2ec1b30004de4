"""How a cohort's recorded times are read: exactly, or as intervals when they are coarse."""

from dataclasses import dataclass

import numpy as np

from transcox_core.numerics.arrays import Flags, Floats
from transcox_core.numerics.likelihoods import PartialLikelihood
from transcox_core.numerics.risk_sets import RiskSets
from transcox_core.numerics.solver import minimize

# Above this share of a risk set failing together, Breslow's method overstates survival by about 0.005.
COARSE_TIE_SHARE = 0.025
# Nothing shared outside the cohort describes fewer patients than this.
SMALLEST_GROUP = 5
EXIT_REFINEMENTS = 8


@dataclass(frozen=True)
class Timeline:
    time: Floats  # when each patient left; for coarse times, the expected moment within the interval
    event: Flags
    follow_up: float  # the last recorded time
    event_times: Floats  # distinct, as recorded
    event_counts: Floats
    intervals: Floats | None  # for coarse times, the edges of the intervals

    def risk_sets(self) -> RiskSets:
        if self.intervals is None:
            return RiskSets.at_event_times(self.time, self.event)
        return RiskSets.between(self.intervals, self.time, self.event)

    def grid(self, cells: int) -> Floats:
        """Edges of up to `cells` cells, short where events are dense, that give away no event time."""
        end = self.follow_up if self.intervals is None else self.intervals[-1]
        events = self.event_counts.sum()
        by_events = 0.7 * events / (events + 10)
        inner = self.event_times < end
        times = np.concatenate(([0.0], self.event_times[inner], [end]))
        passed = (np.cumsum(self.event_counts) - self.event_counts / 2)[inner] / events
        progress = by_events * np.concatenate(([0.0], passed, [1.0])) + (1 - by_events) * times / end
        edges = np.interp(np.linspace(0, 1, cells + 1), progress, times)
        edges[-1] = end
        if self.intervals is None and not is_on_lattice(events, len(self.event_times)):
            return edges
        marks = times if self.intervals is None else self.intervals
        return marks if len(marks) <= cells + 1 else np.unique(marks[np.searchsorted(marks, edges)])

    @property
    def shareable_follow_up(self) -> float:
        """The end of follow-up, moved back where it is the time of one patient's event."""
        lone_event = (
            self.event_times[-1] == self.follow_up and np.sum(self.time >= self.follow_up) < SMALLEST_GROUP
        )
        if self.intervals is not None or not lone_event:
            return self.follow_up
        return (self.follow_up + self.time[self.time < self.follow_up].max(initial=0.0)) / 2


def read_timeline(time: Floats, event: Flags, x: Floats, as_recorded: bool = False) -> Timeline:
    """Read a cohort's times, given its standardised covariates. `as_recorded` leaves every tie to Breslow."""
    follow_up = float(time.max())
    event_times, counts = np.unique(time[event], return_counts=True)
    if not as_recorded and _is_coarse(time, event_times, counts):
        if time.min() == 0:
            # Zeros among coarse times mean completed units: 0 is the first year, 1 the second.
            unit = np.diff(np.unique(time)).min()
            time, event_times = time + unit, event_times + unit
        intervals = _intervals(time, event_times)
        exits = _expected_exits(intervals, time, event, x)
        return Timeline(exits, event, follow_up, event_times, counts.astype(float), intervals)
    if not as_recorded and event_times[0] == 0:
        # An event needs some time at risk before it.
        instant = time[time > 0].min() / 2
        time, event_times = np.maximum(time, instant), np.maximum(event_times, instant)
    return Timeline(time, event, follow_up, event_times, counts.astype(float), None)


def is_on_lattice(events: float, distinct_times: int) -> bool:
    """Whether event times are shared so widely (whole months, say) that cells should end on them."""
    return events >= SMALLEST_GROUP * distinct_times


def _is_coarse(time: Floats, event_times: Floats, counts: np.ndarray) -> bool:
    events = counts.sum()
    if events < 2 * max(len(counts), SMALLEST_GROUP):
        return False
    at_risk = len(time) - np.searchsorted(np.sort(time), event_times)
    return bool(counts @ ((counts - 1) / at_risk) > COARSE_TIE_SHARE * events)


def _intervals(time: Floats, event_times: Floats) -> Floats:
    recorded = np.unique(time)
    # Events found at scheduled visits can sit beside censoring times known to the day.
    marks = recorded if len(recorded) <= 2 * len(event_times) + 10 else np.union1d(event_times, recorded[-1:])
    return np.concatenate(([0.0], marks))


def _expected_exits(intervals: Floats, time: Floats, event: Flags, x: Floats) -> Floats:
    """Expectation steps of the grouped-time likelihood. Events and censoring are level in an interval."""
    cell = np.searchsorted(intervals, time) - 1
    start, width = intervals[cell], np.diff(intervals)[cell]
    rounded = time == intervals[cell + 1]
    censored = np.bincount(cell, rounded & ~event, len(intervals) - 1)
    censored_last = ~event & (time == intervals[-1])
    exits = np.where(rounded, start + width / 2, time)
    coefficients: Floats = np.zeros(x.shape[1])
    for _ in range(EXIT_REFINEMENTS):
        risk = RiskSets.between(intervals, exits, event)
        likelihood = PartialLikelihood(risk, x)
        coefficients = minimize(likelihood, coefficients, ridge=2.0, tolerance=1e-4).point
        exposure = risk.at_risk(np.ones(len(time)))
        censoring = censored / exposure
        # Everyone left is censored in the last interval. Those beyond the earlier rate saw it out.
        censoring[-1] = censoring[-2] if len(censoring) > 1 else 0.0
        lost = min(1.0, censoring[-1] * exposure[-1] / max(censored[-1], 1))
        rate = np.clip(
            np.exp(x @ coefficients) * likelihood.hazards(coefficients)[cell] + censoring[cell], 1e-4, 50
        )
        share = 1 / rate - 1 / np.expm1(rate)
        share[censored_last] = lost * share[censored_last] + 1 - lost
        exits = np.where(rounded, np.minimum(start + share * width, time), time)
    return exits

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
# Times that take no more values than this are coarse however rare the event.
FEW_INTERVALS = 40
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
        """Edges of about `cells` cells, short where events are dense, that give away no event time."""
        end, events = self.follow_up, self.event_counts.sum()
        by_events = 0.7 * events / (events + 10)
        inner = self.event_times < end
        times = np.concatenate(([0.0], self.event_times[inner], [end]))
        passed = (np.cumsum(self.event_counts) - self.event_counts / 2)[inner] / events
        progress = by_events * np.concatenate(([0.0], passed, [1.0])) + (1 - by_events) * times / end
        edges = np.interp(np.linspace(0, 1, cells + 1), progress, times)
        edges[-1] = end
        if self.intervals is None and not is_on_lattice(events, len(self.event_times)):
            # A hazard often starts from nothing or from a spike, so the first cell is split.
            return np.insert(edges, 1, [edges[1] / 4, edges[1] / 2])
        shared = np.concatenate(([True], self.event_counts[inner] >= SMALLEST_GROUP, [True]))
        marks = times[shared] if self.intervals is None else self.intervals
        return marks if len(marks) <= cells + 1 else np.unique(marks[np.searchsorted(marks, edges)])

    @property
    def shareable_follow_up(self) -> float:
        """The end of follow-up, moved back where it is the time of one patient's event."""
        last_cell = self.time >= self.follow_up
        if self.event_times[-1] < self.follow_up or last_cell.sum() >= SMALLEST_GROUP:
            return self.follow_up
        if self.intervals is not None and len(self.intervals) > 2:
            return float(self.intervals[-1 if self._ends_on_lattice else -2])
        return (self.follow_up + self.time[~last_cell].max(initial=0.0)) / 2

    @property
    def _ends_on_lattice(self) -> bool:
        assert self.intervals is not None
        widths = np.diff(self.intervals[-3:])
        return bool(np.isclose(widths[1] / widths[0], max(1, round(widths[1] / widths[0])), atol=0.01))


def read_timeline(time: Floats, event: Flags, x: Floats, as_recorded: bool = False) -> Timeline:
    """Read a cohort's times, given its standardised covariates. `as_recorded` leaves every tie to Breslow."""
    follow_up = float(time.max())
    if not as_recorded and not time.all():
        # An event needs some time at risk before it, so a time of 0 joins the first that is not.
        time = np.maximum(time, time[time > 0].min())
    event_times, counts = np.unique(time[event], return_counts=True)
    intervals = None if as_recorded else _intervals(time, event_times, counts)
    exits = time if intervals is None else _expected_exits(intervals, time, event, x)
    return Timeline(exits, event, follow_up, event_times, counts.astype(float), intervals)


def is_on_lattice(events: float, distinct_times: int) -> bool:
    """Whether event times are shared so widely (whole months, say) that cells should end on them."""
    return events >= SMALLEST_GROUP * distinct_times


def _intervals(time: Floats, event_times: Floats, counts: np.ndarray) -> Floats | None:
    """The edges of the intervals in which times were recorded, if they are coarse."""
    events = counts.sum()
    if len(event_times) > max(FEW_INTERVALS, events / 2):
        return None
    recorded, patients = np.unique(time, return_counts=True)
    if len(recorded) > FEW_INTERVALS:
        at_risk = patients[::-1].cumsum()[::-1][np.searchsorted(recorded, event_times)]
        if counts @ ((counts - 1) / at_risk) <= COARSE_TIE_SHARE * events:
            return None
    marks = recorded[np.diff(recorded, prepend=0.0) > 1e-6 * recorded]
    steps = np.diff(marks) / np.diff(marks).min(initial=np.inf)
    if (
        len(time) < 3 * len(marks)
        or not np.allclose(steps, steps.round(), atol=0.05)
        or steps.max(initial=0) > FEW_INTERVALS
    ):
        # Some times are exact, as when events are found at visits and censoring is known to the day.
        shared = counts >= SMALLEST_GROUP
        if counts[shared].sum() < 0.6 * events:
            return None
        marks = np.union1d(event_times[shared], recorded[-1:])
    return np.concatenate(([0.0], marks[:-1], recorded[-1:]))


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

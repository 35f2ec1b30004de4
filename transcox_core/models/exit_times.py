"""Follow-up times fit for counting who is at risk, when they were recorded only to the year or visit."""

from dataclasses import replace

import numpy as np

from transcox_core.data.cohort import Cohort
from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.timeline import read_timeline


def exit_times(cohort: Cohort) -> tuple[Floats, Floats | None]:
    """Each patient's time, and the ends of the intervals if times are coarse.

    Half of those censored in an interval leave before its events and half after. Kaplan–Meier then gives
    the life-table estimate, where the recorded times would overstate survival.
    """
    ended = cohort.event if cohort.competing is None else cohort.event | cohort.competing
    if not ended.any() or not cohort.time.any():
        return cohort.time, None
    timeline = read_timeline(cohort.time, ended, np.zeros((len(cohort), 1)))
    if (edges := timeline.intervals) is None:
        return cohort.time, None
    cell = np.searchsorted(edges, timeline.time)
    share = np.ones(len(cohort))
    lost, order = ~ended & (cell < len(edges) - 1), cohort.sorted_rows
    share[order[lost[order]][::2]] = 0.5
    # The other half stay to the interval's end, where they count as having seen it out.
    return edges[cell] - (1 - share) * np.diff(edges)[cell - 1], edges[1:]


def time_at_risk(cohort: Cohort) -> Floats:
    """For the curve of the event alone: in coarse times, competing deaths leave as the censored do."""
    return exit_times(replace(cohort, competing=None))[0]

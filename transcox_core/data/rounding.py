"""Times recorded in whole units. Every later step takes a time to be the end of its interval."""

import numpy as np

from transcox_core.data.errors import InputError, quoted

ROUNDINGS = {
    "up": "rounded up: 3 means during the third",
    "down": "completed units: 0 means during the first",
    "nearest": "rounded to the nearest",
    "visits": "visits: an event came since the last one, and a censored patient was seen at this one",
}
# With more distinct times than this, the way they were rounded hardly matters.
FEW_TIMES = 40


def evident_rounding(time: np.ndarray, ended: np.ndarray) -> str | None:
    """'down' or 'up' where times are so coarse that it matters; otherwise None."""
    at_zero = np.count_nonzero(ended & (time == 0))
    if at_zero < 0.025 * len(time) and len(np.unique(time[: 10 * FEW_TIMES])) > FEW_TIMES:
        return None
    recorded = np.unique(time)
    if len(recorded) < 2 or len(time) < 3 * len(recorded) or (len(recorded) > FEW_TIMES and not at_zero):
        return None
    # A stray death on the day of diagnosis is not a whole first unit's worth.
    return "down" if at_zero >= max(3, np.count_nonzero(ended & (time == recorded[1])) / 5) else "up"


def interval_ends(time: np.ndarray, ended: np.ndarray, rounding: str) -> np.ndarray:
    if rounding not in ROUNDINGS:
        raise InputError(f"The time rounding {quoted([rounding])} is not one of {quoted(ROUNDINGS)}.")
    if rounding == "up":
        return time
    last = time == time.max()
    if rounding == "visits":
        return np.where(ended | last, time, time * (1 + 1e-9))
    unit = np.diff(np.union1d(time, [0.0])).min()
    # Where nobody has an event at the last time, follow-up was cut off exactly there.
    cut_off = last & ~ended[last].any()
    return np.where(cut_off, time, time + (unit if rounding == "down" else unit / 2))

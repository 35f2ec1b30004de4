"""The times at which predictions are scored."""

from math import ceil

import numpy as np

from transcox_core.data.cohort import Cohort
from transcox_core.data.errors import InputError
from transcox_core.data.units import conversion
from transcox_core.models.exit_times import exit_times
from transcox_core.numerics.arrays import Floats

MOST_HORIZONS = 14
CUSTOMARY_YEARS = (1, 3, 5, 10)
FEWEST_FOLLOWED = 10


def last_horizon(cohort: Cohort) -> float:
    """The last time at which enough patients are followed for a score to mean something."""
    followed = min(max(FEWEST_FOLLOWED, len(cohort) // 100), len(cohort) // 4 + 1)
    return float(np.partition(cohort.time, -followed)[-followed])


def round_horizons(cohort: Cohort, last: float) -> Floats:
    """Round times up to `last`; for times recorded by the year or visit, those that were recorded."""
    if not last > 0:
        raise InputError("Nearly every follow-up time is zero, so there is no horizon to validate at.")
    ends = exit_times(cohort)[1]
    if ends is not None and ends[0] <= last:
        ends = ends[ends <= last]
        return ends[:: ceil(len(ends) / (2 * MOST_HORIZONS))]
    year = conversion("years", cohort.time_unit)
    scale = year if last >= 2 * year else 1.0
    steps = scale * 10 ** np.floor(np.log10(last / scale / MOST_HORIZONS)) * np.array([1, 2, 5, 10])
    step = steps[np.argmax(last / steps < MOST_HORIZONS + 1)]
    horizons = step * np.arange(1, int(last / step + 1e-9) + 1)
    customary = year * np.array(CUSTOMARY_YEARS if cohort.time_unit else [])
    return np.unique(np.minimum(np.append(horizons, customary[customary <= last]).round(10), last))


def usual_horizon(cohort: Cohort, last: float) -> float:
    """Five years where follow-up allows; else the last round time that a quarter of patients reach."""
    horizons = round_horizons(cohort, last)
    five_years = horizons[np.isclose(horizons, 5 * conversion("years", cohort.time_unit), rtol=1e-3)]
    if cohort.time_unit and len(five_years) and np.mean(cohort.time >= five_years[0]) >= 0.1:
        return float(five_years[0])
    return float(horizons[horizons <= np.quantile(cohort.time, 0.75)].max(initial=horizons[0]))


def scoring_times(cohort: Cohort, last: float, horizon: float) -> Floats:
    """The horizon, the round times, and the midpoints between them that the integral needs."""
    if not 0 < horizon <= last:
        raise InputError(
            f"The horizon must be above 0 and at most {last:g} "
            f"{cohort.time_unit or 'in the unit of the data'}: after that, too few patients are followed."
        )
    times, ends = round_horizons(cohort, last), exit_times(cohort)[1]
    if ends is None:
        times = np.append(times, times - np.diff(times, prepend=0) / 2)
    else:
        nearest = float(ends[np.abs(ends - horizon).argmin()])
        if not np.isclose(nearest, horizon, atol=0):
            raise InputError(
                "Times are recorded coarsely, so the horizon must be one that was recorded, such as "
                f"{nearest:g}."
            )
        horizon = nearest
    return np.union1d(times[~np.isclose(times, horizon, atol=0)], [horizon])

"""A source model as it stands, set against what happened to the target's patients."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from transcox_core.data.cohort import Cohort
from transcox_core.models.summary import SourceSummary
from transcox_core.numerics.arrays import Floats

CURVE_POINTS = 120
MOST_PATIENTS = 5000


@dataclass(frozen=True)
class SourceCheck:
    times: Floats  # in the target's unit, as far as both were followed
    survival: Floats  # the mean of the target's patients' predicted curves
    observed: int  # events within those times
    expected: float


def check_source(summary: SourceSummary, target: Cohort) -> SourceCheck | None:
    """None if the summary has no baseline. A term that the target lacks stays where the baseline stands."""
    model = summary.in_unit(target.time_unit).effects.model()
    if model is None:
        return None
    x = summary.encoding.encode(target.values, allow_missing=True)[0]
    x = np.where(np.isnan(x), model.centre, x)
    end = min(model.times[-1], target.time.max())
    times = np.linspace(0, end, CURVE_POINTS)
    survival = model.survival(x[:: ceil(len(x) / MOST_PATIENTS)], times).mean(axis=1)
    expected = model.baseline(np.minimum(target.time, end)) @ model.relative_hazard(x)
    return SourceCheck(times, survival, int(target.event[target.time <= end].sum()), float(expected))

"""A fitted model of one cause with its intervals: all that prediction needs, and no patient."""

from dataclasses import dataclass

import numpy as np

from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.hazards import HazardModel, Uncertainty


@dataclass(frozen=True)
class CauseModel:
    """The 95% interval for any quantity spans its estimate and its interval under each of `uncertainties`."""

    estimate: HazardModel
    uncertainties: tuple[Uncertainty, ...]

    def survival_interval(self, x: Floats, times: Floats) -> tuple[Floats, Floats]:
        return span(
            self.estimate.survival(x, times),
            [each.survival_interval(x, times) for each in self.uncertainties],
        )

    def coefficient_interval(self) -> tuple[Floats, Floats]:
        return span(self.estimate.coefficients, [each.coefficient_interval() for each in self.uncertainties])


def span(estimate: Floats, intervals: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    lower = upper = estimate
    for low, high in intervals:
        lower, upper = np.minimum(lower, low), np.maximum(upper, high)
    return lower, upper

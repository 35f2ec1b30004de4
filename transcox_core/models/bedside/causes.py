"""The event's model together with that of any competing deaths: risks and intervals for encoded rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from transcox_core.models.risk_model import CauseModel, span
from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.hazards import HazardModel, Uncertainty
from transcox_core.numerics.incidence import Incidence, patient_variances, risk_bounds

# Patients are taken in blocks whose working arrays hold about this many numbers, which fit a cache.
BLOCK_SIZE = 60_000


class Estimate(NamedTuple):
    """With its 95% interval."""

    value: Floats
    lower: Floats
    upper: Floats

    def at(self, position: int) -> "Estimate":
        return Estimate(*(part[position] for part in self))

    @property
    def complement(self) -> "Estimate":
        return Estimate(1 - self.value, 1 - self.upper, 1 - self.lower)


@dataclass(frozen=True)
class Causes:
    """The event first. The two causes' errors are independent, as their likelihoods share no term."""

    models: tuple[CauseModel, ...]

    @property
    def compete(self) -> bool:
        return len(self.models) > 1

    @property
    def estimates(self) -> list[HazardModel]:
        return [model.estimate for model in self.models]

    @property
    def uncertainties(self) -> list[list[Uncertainty]]:
        """Each way of reckoning an interval, with an entry for each cause."""
        ways = max(len(model.uncertainties) for model in self.models)
        return [
            [model.uncertainties[min(way, len(model.uncertainties) - 1)] for model in self.models]
            for way in range(ways)
        ]

    def risk_estimate(self, x: Floats, times: Floats) -> Estimate:
        risk = event_risk(self.estimates, x, times)
        if not self.compete:
            lowest, highest = self.models[0].survival_interval(x, times)
            return Estimate(risk, 1 - highest, 1 - lowest)
        return Estimate(risk, *span(risk, [_incidence_bounds(way, x, times) for way in self.uncertainties]))


def event_risk(models: Sequence[HazardModel], x: Floats, times: Floats) -> Floats:
    """Times × patients: the chance of the first model's event."""
    if len(models) == 1:
        return 1 - models[0].survival(x, times)
    incidence = Incidence(models, times)
    return np.hstack(
        [incidence.risk(relative_hazards(models, rows)) for rows in _blocks(x, len(incidence.knots))]
    )


def relative_hazards(models: Sequence[HazardModel], x: Floats) -> Floats:
    return np.array([model.relative_hazard(x) for model in models])


def _incidence_bounds(way: Sequence[Uncertainty], x: Floats, times: Floats) -> tuple[Floats, Floats]:
    models = [uncertainty.model for uncertainty in way]
    incidence, bounds = Incidence(models, times), []
    for rows in _blocks(x, len(incidence.knots) + len(times) * len(models[0].times) // 4):
        risk, slopes = incidence.slopes(relative_hazards(models, rows))
        reach = sum(each.z**2 * patient_variances(each, rows, s) for each, s in zip(way, slopes, strict=True))
        bounds.append(risk_bounds(risk, np.sqrt(reach)))
    lower, upper = np.concatenate(bounds, axis=-1)
    return lower, upper


def _blocks(x: Floats, width: int) -> Iterator[Floats]:
    step = max(BLOCK_SIZE // width, 50)
    return (x[start : start + step] for start in range(0, max(len(x), 1), step))

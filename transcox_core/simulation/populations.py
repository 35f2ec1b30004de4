"""Cohorts drawn from a proportional hazards model that is known exactly."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from transcox_core.data.cohort import Cohort
from transcox_core.data.encoding import Encoding
from transcox_core.numerics.arrays import Flags, Floats

PAPER_COEFFICIENTS = (-0.5, 0.5, 0.2, 0.1, 0.1)


@dataclass(frozen=True)
class Surge:
    """Extra cumulative hazard, spread evenly from `start` to `end`."""

    start: float
    end: float
    hazard: float


@dataclass(frozen=True)
class Population:
    """H₀(t) = level · t^shape, plus any surge. The defaults are the paper's target.

    X2 is yes/no, X3 follows `x3`, and the other covariates are uniform on (0, 1).
    """

    patients: int = 250
    coefficients: tuple[float, ...] = PAPER_COEFFICIENTS
    level: float = 1.0
    shape: float = 2.0
    surge: Surge | None = None
    x3: Literal["uniform", "beta", "normal", "shifted normal"] = "uniform"
    censoring_end: float = 4.55  # censoring is uniform up to here
    follow_up: float = np.inf
    whole_units: float | None = None  # times are rounded up to multiples of this

    @property
    def encoding(self) -> Encoding:
        return Encoding.numeric([f"X{number + 1}" for number in range(len(self.coefficients))])

    def baseline(self, times: Floats) -> Floats:
        hazard = self.level * times**self.shape
        if (surge := self.surge) is None:
            return hazard
        return hazard + surge.hazard * np.clip((times - surge.start) / (surge.end - surge.start), 0, 1)

    def survival(self, x: Floats, times: Floats) -> Floats:
        """The truth, times × patients."""
        return np.exp(-np.outer(self.baseline(times), np.exp(x @ self.coefficients)))

    def draw(self, random: np.random.Generator, name: str) -> Cohort:
        x = self._covariates(random)
        return Cohort.from_arrays(*self.follow(x, random), x, self.encoding, name)

    def follow(self, x: Floats, random: np.random.Generator) -> tuple[Floats, Flags]:
        """Observed times and events for patients with these covariates."""
        usual, extra = random.exponential(size=(2, len(x))) / np.exp(x @ self.coefficients)
        failure = (usual / self.level) ** (1 / self.shape)
        if (surge := self.surge) is not None:
            in_surge = surge.start + (surge.end - surge.start) * extra / surge.hazard
            failure = np.minimum(failure, np.where(extra < surge.hazard, in_surge, np.inf))
        censoring = np.minimum(random.uniform(0, self.censoring_end, len(x)), self.follow_up)
        time = np.minimum(failure, censoring)
        if self.whole_units:
            time = np.ceil(time / self.whole_units) * self.whole_units
        return time, failure <= censoring

    def _covariates(self, random: np.random.Generator) -> Floats:
        x = random.random((self.patients, len(self.coefficients)))
        x[:, 1] = x[:, 1] < 0.5
        if self.x3 == "beta":
            x[:, 2] = random.beta(1, 2, self.patients)
        elif self.x3 != "uniform":
            x[:, 2] = random.normal(0.5 if self.x3 == "shifted normal" else 0.0, 1, self.patients)
        return x

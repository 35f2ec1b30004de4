"""A fitted proportional hazards model, and the uncertainty around one."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.curves import StepCurve
from transcox_core.numerics.solver import NotConvergedError

Z_95 = NormalDist().inv_cdf(0.975)
# exp() of more than this overflows; survival is 0 or 1 to every digit long before.
LARGEST_SCORE = 300.0


@dataclass(frozen=True)
class HazardModel:
    """H(t | x) = baseline(t) · exp((x − centre) · coefficients), in the user's units."""

    coefficients: Floats
    centre: Floats
    times: Floats
    cumulative: Floats  # the baseline at `times`
    steps: bool = False  # jumps at `times`; otherwise straight lines between them, starting from (0, 0)

    def __post_init__(self) -> None:
        if not np.isfinite(self.coefficients.sum() + self.cumulative.sum()):
            raise NotConvergedError

    def baseline(self, times: Floats) -> Floats:
        if self.steps:
            return StepCurve(self.times, self.cumulative, 0.0).at(times)
        return np.interp(times, np.append(0.0, self.times), np.append(0.0, self.cumulative))

    def relative_hazard(self, x: Floats) -> Floats:
        return np.exp(np.clip((x - self.centre) @ self.coefficients, -LARGEST_SCORE, LARGEST_SCORE))

    def cumulative_hazard(self, x: Floats, times: Floats) -> Floats:
        """Times × patients."""
        return np.outer(self.baseline(times), self.relative_hazard(x))

    def survival(self, x: Floats, times: Floats) -> Floats:
        return np.exp(-self.cumulative_hazard(x, times))


@dataclass(frozen=True)
class Uncertainty:
    """A normal distribution over a gridded model's coefficients and the log of each cell's hazard."""

    model: HazardModel
    covariance: Floats
    z: float  # how many standard deviations an interval reaches on each side

    @property
    def standard_errors(self) -> Floats:
        return np.sqrt(np.abs(self.covariance.diagonal())[: len(self.model.coefficients)])

    def coefficient_interval(self) -> tuple[Floats, Floats]:
        reach = self.z * self.standard_errors
        return self.model.coefficients - reach, self.model.coefficients + reach

    def cell_shares(self, times: Floats) -> Floats:
        """Times × cells: each cell's share of the baseline at each time."""
        edges = np.append(0.0, self.model.times)
        passed = np.clip((times[:, None] - edges[:-1]) / np.diff(edges), 0, 1)
        parts = passed * np.diff(self.model.cumulative, prepend=0.0)
        return parts / np.maximum(parts.sum(axis=1, keepdims=True), np.finfo(float).tiny)

    def survival_interval(self, x: Floats, times: Floats) -> tuple[Floats, Floats]:
        terms, shares = len(self.model.coefficients), self.cell_shares(times)
        spread = log_hazard_spread(
            x - self.model.centre,
            self.covariance[:terms, :terms],
            shares @ self.covariance[terms:, :terms],
            np.sum(shares @ self.covariance[terms:, terms:] * shares, axis=1),
        )
        return survival_bounds(self.model.cumulative_hazard(x, times), self.z * spread)


def log_hazard_spread(
    centred: Floats, covariance: Floats, cross: Floats, baseline_variance: Floats
) -> Floats:
    """The standard error of log H(t | x), times × patients, by the delta method."""
    own = np.einsum("ij,ij->i", centred @ covariance, centred)
    return np.sqrt(np.maximum(own + 2 * cross @ centred.T + baseline_variance[:, None], 0.0))


def survival_bounds(cumulative_hazard: Floats, reach: Floats) -> tuple[Floats, Floats]:
    factor = np.exp(np.minimum(reach, LARGEST_SCORE))
    return np.exp(-cumulative_hazard * factor), np.exp(-cumulative_hazard / factor)


def incidence_from_hazards(own: Floats, competing: Floats) -> Floats:
    """Cumulative incidence from two causes' cumulative hazards (times first), each level between times."""
    both = own + competing
    leaving = -np.diff(np.exp(-both), axis=0, prepend=1.0)
    share = np.diff(own, axis=0, prepend=0.0) / np.maximum(np.diff(both, axis=0, prepend=0.0), 1e-300)
    return np.cumsum(leaving * np.clip(share, 0, 1), axis=0)

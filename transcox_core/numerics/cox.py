"""The Cox model on arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from transcox_core.numerics.arrays import Flags, Floats
from transcox_core.numerics.hazards import Z_95, HazardModel, log_hazard_spread, survival_bounds
from transcox_core.numerics.likelihoods import PartialLikelihood, stratified
from transcox_core.numerics.scaling import standardize
from transcox_core.numerics.solver import minimize
from transcox_core.numerics.timeline import Timeline, read_timeline

# Too weak to move an estimate that exists (by 1e-8 or so), and enough to keep one that does not finite.
FAINT_RIDGE = 1e-7
# A standard error this large, per standard deviation of a covariate, means an infinite or undefined estimate.
UNBOUNDED_ERROR = 50.0


@dataclass(frozen=True)
class CoxFit:
    model: HazardModel  # the baseline is that of the first stratum
    covariance: Floats
    log_likelihood: float
    constant: Flags  # terms that do not vary; their coefficients are 0
    unbounded: Flags  # terms that separate the events or duplicate others
    scale: Floats
    timeline: Timeline
    likelihood: PartialLikelihood

    def survival_interval(self, x: Floats, times: Floats) -> tuple[Floats, Floats]:
        """The usual 95% interval, on the log(−log) scale."""
        reached = np.searchsorted(self.model.times, times, side="right" if self.model.steps else "left")
        cell = np.clip(reached - self.model.steps, 0, len(self.model.times) - 1)
        own, means = self._baseline_errors
        cross = -means[cell] @ self.covariance
        variance = own[cell] - np.sum(cross * means[cell], axis=1)
        spread = log_hazard_spread(x - self.model.centre, self.covariance, cross, variance)
        return survival_bounds(self.model.cumulative_hazard(x, times), Z_95 * spread)

    @property
    def event_centre(self) -> Floats:
        """The mean covariates of those with an event, where baseline and coefficients err independently."""
        return (
            self.model.centre + self.scale * self.likelihood.event_total / self.likelihood.risk.events.sum()
        )

    @cached_property
    def _baseline_errors(self) -> tuple[Floats, Floats]:
        totals, means = self.likelihood.exposure(self.model.coefficients * self.scale)
        hazards = self.likelihood.risk.events / totals
        cumulative = np.maximum(self.model.cumulative, 1e-100)
        own = np.cumsum(hazards / totals) / cumulative**2
        return own, np.cumsum(means * hazards[:, None], axis=0) / cumulative[:, None] * self.scale


def fit_cox(
    time: Floats,
    event: Flags,
    x: Floats,
    second_stratum: Flags | None = None,
    ridge: Floats | float = FAINT_RIDGE,
    as_recorded: bool = False,
) -> CoxFit:
    """Breslow's fit, or the grouped-time one where times are coarse. `ridge` is on the standardised scale."""
    standard = standardize(x)
    strata: list[slice | Flags] = (
        [slice(None)] if second_stratum is None else [~second_stratum, second_stratum]
    )
    timelines = [read_timeline(time[rows], event[rows], standard.x[rows], as_recorded) for rows in strata]
    likelihoods = [
        PartialLikelihood(timeline.risk_sets(), standard.x[rows])
        for timeline, rows in zip(timelines, strata, strict=True)
    ]
    loss = likelihoods[0] if second_stratum is None else stratified(likelihoods)
    ridges = ridge + np.zeros(x.shape[1])
    solution = minimize(loss, np.zeros(x.shape[1]), ridge=ridges)
    covariance = np.linalg.inv(solution.last.hessian + np.diag(ridges))
    unbounded = standard.varies & ~(np.abs(covariance.diagonal()) < UNBOUNDED_ERROR**2)
    covariance *= np.outer(standard.varies, standard.varies) / np.outer(standard.scale, standard.scale)
    first, timeline = likelihoods[0], timelines[0]
    model = HazardModel(
        solution.point / standard.scale,
        standard.centre,
        first.risk.ends,
        first.hazards(solution.point).cumsum(),
        steps=timeline.intervals is None,
    )
    return CoxFit(
        model, covariance, -solution.last.value, ~standard.varies, unbounded, standard.scale, timeline, first
    )

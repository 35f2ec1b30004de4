"""The automatic estimate: every hypothesis about what differs, weighted by how well it explains the target.

The unknowns are the standardised coefficients, then the log hazard of each cell at the target's centre.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from transcox_core.numerics import hypotheses
from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.gaussian import Evidence, Normal, apply, mixture, normalized, posterior
from transcox_core.numerics.likelihoods import PartialLikelihood
from transcox_core.numerics.solver import MAX_STEPS, Evaluation, NotConvergedError, minimize

# The likelihood is expanded again while the risk scores move by more than this standard deviation.
TRUSTED_MOVE = 0.25
MOST_EXPANSIONS = 20
FIRST_RIDGE_SIZE = 0.5
FREE_LEVEL_VARIANCE = 25.0


class Expansion(NamedTuple):
    """The target's likelihood near some coefficients: Cox's, times Poisson's for each cell's count."""

    cox: Evaluation
    events: Floats
    exposure: Floats
    design: Floats  # cells × unknowns: how each cell's expected count moves


class Chances(NamedTuple):
    term_differs: Floats
    level_differs: float
    shape_differs: float
    effects_related: float
    all_effects_differ: float


class Opinion:
    """What the target says, if one source is the right one to start from."""

    def __init__(
        self, source: Normal, target: Expansion, shapes: Floats, directions: Floats, free: Floats
    ) -> None:
        terms = len(target.cox.point)
        self._source, self._terms, self._directions = source, terms, directions
        self._spread = np.repeat(source.covariance[None], len(shapes), axis=0)
        self._spread[:, terms:, terms:] += shapes
        self._given_shape = _evidence(source.mean, self._spread[:, terms:, terms:], target).widened(
            self._spread
        )

        # What remains to be weighed moves only the coefficients and the baseline's level.
        self._axes = axes = np.eye(len(source.mean), terms + 1)
        axes[terms:, terms] = 1.0
        log_weight, score, information = self._given_shape
        reduced = Evidence(
            log_weight[:, None], (score @ axes)[:, None], (axes.T @ information @ axes)[:, None]
        )
        self._gap = _gaps(reduced, terms)
        self._options = options = hypotheses.departures(
            source.mean[:terms], np.abs(self._gap.mean) / np.sqrt(self._gap.covariance), directions, free
        )
        self._given_both = both = reduced.shifted(options.mean).widened(options.covariance)

        pull = both.score @ directions.T
        stiffness = np.sum(both.information @ directions.T * directions.T, axis=-2)
        variance = 1 / (hypotheses.FEW_SIZE**-2 + stiffness)
        self._single = Normal(variance * pull, variance)
        gain = (pull * self._single.mean + np.log(variance / hypotheses.FEW_SIZE**2)) / 2
        log_weights = options.log_prior + both.log_weight[..., None] + gain
        self._direction_weights, log_weights = normalized(log_weights)
        self._hypothesis_weights, self.log_weights = normalized(log_weights)

    @cached_property
    def by_shape(self) -> Normal:
        """The posterior under each hypothesis about the baseline's shape."""
        weights, directions = self._direction_weights, self._directions
        mean = (weights * self._single.mean) @ directions
        second = weights * (self._single.mean**2 + self._single.covariance)
        single = Normal(
            mean, (directions.T * second[..., None, :]) @ directions - mean[..., :, None] * mean[..., None, :]
        )
        each = posterior(self._options.covariance, self._given_both, single)
        return self._lifted(
            mixture(self._hypothesis_weights, Normal(each.mean + self._options.mean, each.covariance))
        )

    @property
    def sceptical(self) -> Normal:
        """The posterior when all may differ widely: nearly the target alone, but always finite."""
        _, score, information = self._given_both
        spread = self._options.covariance[-1]
        free = Normal(score[:, -1] @ spread, spread - spread @ information[:, -1] @ spread)
        mean, covariance = self._lifted(free)
        return Normal(mean[-1], covariance[-1])

    def chances(self, shape_weights: Floats) -> Chances:
        """This opinion's part in each chance, given its part in each shape's weight."""
        options, weights = self._options, shape_weights[:, None] * self._hypothesis_weights
        overall = weights.sum(axis=0)
        one_more = np.tensordot(weights, self._direction_weights) @ self._directions[:, : self._terms]
        # "All differ" is a shorthand that singles out no term, so there each term is judged on its own gap.
        gap, variance = self._gap
        wider = variance + hypotheses.FEW_SIZE**2
        against = np.sqrt(wider / variance) * np.exp(-(gap**2) * (1 / variance - 1 / wider) / 2)
        terms = overall @ options.singled_out + one_more + overall @ options.broad / (1 + against)
        return Chances(
            terms,
            overall @ options.level_differs,
            shape_weights[1:].sum(),
            overall @ options.related,
            overall @ options.broad,
        )

    def _lifted(self, further: Normal) -> Normal:
        total = posterior(self._spread, self._given_shape, further, self._axes)
        return Normal(self._source.mean + total.mean, total.covariance)


@dataclass(frozen=True)
class Average:
    estimate: Normal
    opinions: Sequence[Opinion]
    weights: Floats  # opinions × shapes

    @cached_property
    def chances(self) -> list[Chances]:
        return [
            opinion.chances(weights) for opinion, weights in zip(self.opinions, self.weights, strict=True)
        ]

    @property
    def local_departures(self) -> float:
        """The chance that the baseline departs from the source's in ways that no smooth drift follows."""
        return float(self.weights.sum(axis=0) @ (hypotheses.SHAPES[:, 2] > 0))

    @property
    def best(self) -> int:
        return int(self.weights.sum(axis=1).argmax())


def average(likelihood: PartialLikelihood, edges: Floats, sources: Sequence[Normal]) -> Average:
    terms = len(likelihood.x)
    shapes = hypotheses.shape_covariances((edges[1:] + edges[:-1]) / 2)
    directions = hypotheses.single_directions(likelihood.x.T)
    free = hypotheses.free_sizes(likelihood.x.T, likelihood.risk.events.sum())
    cox = _first_fit(likelihood, [source.mean[:terms] for source in sources])
    for expansion in range(MOST_EXPANSIONS):
        exposure, means = likelihood.exposure(cox.point)
        target = Expansion(
            cox, likelihood.risk.events, exposure * np.diff(edges), np.hstack((means, np.eye(len(means))))
        )
        opinions = [Opinion(source, target, shapes, directions, free) for source in sources]
        weights, _ = normalized(np.concatenate([opinion.log_weights for opinion in opinions]))
        parts = Normal(*map(np.concatenate, zip(*(opinion.by_shape for opinion in opinions), strict=True)))
        estimate = mixture(weights, parts)
        if not np.isfinite(estimate.covariance).all():
            raise NotConvergedError
        if np.std((estimate.mean[:terms] - cox.point) @ likelihood.x) < TRUSTED_MOVE:
            break
        # Shorter moves each time, so that a very small cohort cannot swing between two answers.
        cox = likelihood(cox.point + (estimate.mean[:terms] - cox.point) / (1 + expansion / 2))
    else:
        raise NotConvergedError
    # Hazards are mixed as they are: a mean of their logarithms would be too low.
    with np.errstate(divide="ignore"):
        estimate.mean[terms:] = normalized((parts.mean[:, terms:] + np.log(weights)[:, None]).T)[1]
    return Average(estimate, opinions, weights.reshape(len(sources), -1))


def compatible(sources: Sequence[Normal], terms: int) -> bool:
    """Whether the sources' effects are close enough for pooling them to be worth trying."""
    for one, other in combinations(sources, 2):
        gap = (one.mean - other.mean)[:terms]
        if gap @ np.linalg.solve((one.covariance + other.covariance)[:terms, :terms], gap) > 2 * terms + 6:
            return False
    return True


def pooled(sources: Sequence[Normal]) -> Normal:
    """The sources as one, each counted by its precision."""
    precisions = [np.linalg.inv(source.covariance + 1e-10 * np.eye(len(source.mean))) for source in sources]
    covariance = np.linalg.inv(np.sum(precisions, axis=0))
    origin = sources[0].mean
    pull = sum(
        precision @ (source.mean - origin) for precision, source in zip(precisions, sources, strict=True)
    )
    return Normal(origin + covariance @ pull, covariance)


def _first_fit(likelihood: PartialLikelihood, sources: Sequence[Floats]) -> Evaluation:
    """A ridge fit towards whichever source, or none, explains the target best: where to expand first."""
    with np.errstate(all="ignore"):
        anchor = min(
            [np.zeros(len(likelihood.x)), *sources],
            key=lambda b: np.nan_to_num(likelihood.value(b), nan=np.inf, neginf=np.inf),
        )

    def loss(departure: Floats) -> Evaluation:
        return likelihood(anchor + departure)._replace(point=departure)

    last = minimize(loss, np.zeros(len(anchor)), ridge=len(anchor) / FIRST_RIDGE_SIZE**2, tolerance=0.05).last
    return last._replace(point=anchor + last.point)


def _evidence(centre: Floats, spreads: Floats, target: Expansion) -> Evidence:
    """The log-likelihood of a departure from `centre`, expanded where each shape puts the cells."""
    cox, events, exposure, design = target
    terms = len(cox.point)
    rates = _likeliest_rates(centre[terms:], spreads + FREE_LEVEL_VARIANCE, events, exposure)
    expected = exposure * np.exp(rates)
    information = (design.T * expected[:, None, :]) @ design
    information[:, :terms, :terms] += cox.hessian
    score = (events - expected) @ design
    score[:, :terms] -= cox.gradient
    expanded_at = np.hstack((np.broadcast_to(cox.point, (len(rates), terms)), rates))
    return Evidence(rates @ events - expected.sum(axis=1), score, information).shifted(centre - expanded_at)


def _likeliest_rates(centre: Floats, spreads: Floats, events: Floats, exposure: Floats) -> Floats:
    """Each hypothesis's posterior mode of the cells' log hazards, by Newton steps taken together."""
    centre = centre + np.log(events.sum() / (exposure @ np.exp(centre)))
    rates, identity = np.repeat(centre[None], len(spreads), axis=0), np.eye(len(centre))
    for _ in range(MAX_STEPS):
        expected = exposure * np.exp(rates)
        pull = events - expected + expected * (rates - centre)
        step = (
            centre
            + apply(
                spreads, np.linalg.solve(identity + expected[..., None] * spreads, pull[..., None])[..., 0]
            )
            - rates
        )
        longest = np.abs(step).max(axis=1, keepdims=True)
        rates += step / np.maximum(1.0, longest / 1.5)
        if longest.max() < 0.3:
            return rates
    raise NotConvergedError


def _gaps(reduced: Evidence, terms: int) -> Normal:
    """Each term's estimated difference from the source, and its variance, when all else is free too."""
    covariance = np.linalg.inv(reduced.information[-1, 0] + np.eye(terms + 1))
    return Normal((covariance @ reduced.score[-1, 0])[:terms], covariance.diagonal()[:terms])

"""The default Trans-Cox fit: sources become priors, and the average over hypotheses becomes a model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from transcox_core.models.alignment import Lender
from transcox_core.models.standard_target import StandardTarget
from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.averaging import average, compatible, pooled
from transcox_core.numerics.gaussian import Normal
from transcox_core.numerics.hazards import Z_95, HazardModel, Uncertainty
from transcox_core.numerics.hypotheses import drift_basis
from transcox_core.numerics.likelihoods import PartialLikelihood
from transcox_core.numerics.risk_sets import RiskSets

FEWEST_CELLS, MOST_CELLS, EVENTS_PER_CELL = 10, 28, 5
MOST_FINE_CELLS, EVENTS_PER_FINE_CELL = 90, 3
# Shrinkage errs towards the source, so an interval also spans the sceptical fit by this many of its standard
# errors. The first keeps coverage above 90% at the least favourable difference. It grows to the second as the
# chance that all effects differ goes through DOUBT.
SCEPTICAL_REACH, DOUBT = (1.35, 1.6), (0.15, 0.5)
# The spread of an effect that no source speaks for, per standard deviation of its covariate.
LOCAL_SIZE = 0.5
# Where no source has a baseline: the spread of the log hazard at first, and of its change from cell to cell.
UNKNOWN_LEVEL_SIZE, UNKNOWN_STEP_SIZE = 1.0, 0.2
LARGEST_GAP = 4.0


@dataclass(frozen=True)
class Differences:
    """The chances, given the data, that the target differs from what it borrowed."""

    terms: Floats  # NaN for a term that no source speaks for, or that is constant in the target
    level: float  # NaN where no source has a baseline
    shape: float
    source_weights: Floats  # what is left of 1 is the chance that no source's effects apply


class AutomaticFit:
    def __init__(self, target: StandardTarget, follow_bumps: bool = True) -> None:
        self.target, events = target, target.timeline.event_counts.sum()
        self._fit(int(np.clip(events // EVENTS_PER_CELL, FEWEST_CELLS, MOST_CELLS)))
        finer = int(min(events // EVENTS_PER_FINE_CELL, MOST_FINE_CELLS))
        if follow_bumps and self._average.local_departures > 0.5 and finer > len(self.edges):
            self._fit(finer)

    def _fit(self, cells: int) -> None:
        target, timeline = self.target, self.target.timeline
        self.edges = timeline.grid(cells)
        self.likelihood = PartialLikelihood(
            RiskSets.between(self.edges, timeline.time, timeline.event), target.x
        )
        self._person_time = self.likelihood.risk.at_risk(np.ones(len(target.x))) * np.diff(self.edges)
        self._priors = priors = [self._prior(lender) for lender in target.lenders]
        # Each source is tried alone, and all together. `_shares` is what each try owes to each source.
        self._shares = np.eye(len(priors))
        if len(priors) > 1 and compatible(priors, len(target.scale)):
            events = np.array([max(lender.effects.events, 1) for lender in target.lenders])
            self._shares = np.vstack((self._shares, events / events.sum()))
            priors.append(pooled(priors))
        self._average = average(self.likelihood, self.edges, priors)
        self.hazards = self._model(self._average.estimate.mean)

    @cached_property
    def uncertainties(self) -> tuple[Uncertainty, Uncertainty]:
        doubt = sum(chances.all_effects_differ for chances in self._average.chances)
        reach = float(np.interp(doubt, DOUBT, SCEPTICAL_REACH))
        return self._uncertainty(self._average.estimate, Z_95), self.sceptical(reach)

    def sceptical(self, z: float) -> Uncertainty:
        return self._uncertainty(self._average.opinions[self._average.best].sceptical, z)

    @cached_property
    def source(self) -> HazardModel:
        """What was borrowed from: the source, or the sources weighted by how well each suits."""
        return self._model(
            self._average.weights.sum(axis=1) @ np.array([prior.mean for prior in self._priors])
        )

    @cached_property
    def differences(self) -> Differences:
        lenders = self.target.lenders
        terms, level, shape, related, _ = map(np.array, zip(*self._average.chances, strict=True))
        compared = self.target.varies & ~np.all([lender.local for lender in lenders], axis=0)
        baseline = 1.0 if any(lender.effects.baseline for lender in lenders) else np.nan
        terms = np.where(compared, np.minimum(terms.sum(axis=0), 1.0), np.nan)
        return Differences(terms, baseline * level.sum(), baseline * shape.sum(), related @ self._shares)

    @property
    def theta(self) -> Floats:
        """The smooth drift that comes closest to the fitted baseline's departure from the source's."""
        own, lent = (np.diff(model.cumulative, prepend=0.0) for model in (self.hazards, self.source))
        return np.log(np.maximum(own, 1e-300) / np.maximum(lent, 1e-300)) @ self._drift_basis / len(own)

    @property
    def xi(self) -> Floats:
        """Each cell's hazard, less the source's after that drift."""
        own, lent = (np.diff(model.cumulative, prepend=0.0) for model in (self.hazards, self.source))
        return own - lent * np.exp(self._drift_basis @ self.theta)

    @property
    def negative_log_likelihood(self) -> float:
        coefficients, rates = np.split(self._average.estimate.mean, [len(self.target.scale)])
        expected = self.likelihood.exposure(coefficients)[0] * np.diff(self.edges) @ np.exp(rates)
        return float(
            expected - self.likelihood.risk.events @ rates - self.likelihood.event_total @ coefficients
        )

    @property
    def _drift_basis(self) -> Floats:
        return drift_basis((self.edges[1:] + self.edges[:-1]) / 2)

    def _prior(self, lender: Lender) -> Normal:
        """What a lender expects of the target if nothing differs, with its own sampling error."""
        target, effects, terms = self.target, lender.effects, len(lender.local)
        rates, rate_covariance = self._lent_rates(lender)
        covariance = np.zeros((terms + len(rates),) * 2)
        own = effects.covariance * np.outer(target.scale, target.scale) + np.diag(
            lender.local * LOCAL_SIZE**2
        )
        # Moving the baseline from the source's typical patient to ours carries the coefficients' errors.
        moved = np.zeros(terms)
        if effects.baseline is not None and effects.baseline.at_centre:
            moved = (target.centre - effects.baseline.at) / target.scale
        covariance[:terms, :terms] = own
        covariance[terms:, :terms] = own @ moved
        covariance[:terms, terms:] = covariance[terms:, :terms].T
        covariance[terms:, terms:] = rate_covariance + moved @ own @ moved
        return Normal(np.concatenate((effects.coefficients * target.scale, rates)), covariance)

    def _lent_rates(self, lender: Lender) -> Normal:
        """Each cell's log hazard. Where the source has none, the last one goes on with a wide allowance."""
        edges, baseline = self.edges, self.target.lent_baseline(lender)
        timeline, cells = self.target.timeline, len(self.edges) - 1
        rates = np.full(cells, np.log(timeline.event_counts.sum() / timeline.time.sum()))
        covariance, known = np.zeros((cells, cells)), 0
        if baseline is not None and lender.effects.baseline is not None:
            covered = np.minimum(edges, baseline.times[-1])
            known = int(np.count_nonzero(np.diff(covered) > 1e-6 * np.diff(edges)))
            covered, pooled = covered[: known + 1], lender.effects.baseline.pooled
            if known:
                rates[:known] = np.log(
                    np.maximum(np.diff(baseline.baseline(covered)), 1e-290) / np.diff(covered)
                )
                rates[known:] = rates[known - 1]
                counted = np.diff(
                    np.interp(covered, np.append(0, pooled.times), np.append(0, pooled.cumulative_events))
                )
                covariance[range(known), range(known)] = 1 / np.maximum(counted, 0.5)
        # A level that is absurdly far off says no more than one that is merely far off.
        gap = (
            np.log(timeline.event_counts.sum() / (self._person_time @ np.exp(rates - rates.max())))
            - rates.max()
        )
        rates += gap - np.clip(gap, -LARGEST_GAP, LARGEST_GAP)
        steps = np.arange(cells - known)
        covariance[known:, known:] = UNKNOWN_LEVEL_SIZE**2 + UNKNOWN_STEP_SIZE**2 * np.minimum.outer(
            steps, steps
        )
        return Normal(rates, covariance)

    def _model(self, unknowns: Floats) -> HazardModel:
        target, terms = self.target, len(self.target.scale)
        cumulative = np.cumsum(np.exp(unknowns[terms:]) * np.diff(self.edges))
        return HazardModel(unknowns[:terms] / target.scale, target.centre, self.edges[1:], cumulative)

    def _uncertainty(self, normal: Normal, z: float) -> Uncertainty:
        scale = np.append(self.target.scale, np.ones(len(self.edges) - 1))
        symmetric = (normal.covariance + normal.covariance.T) / 2
        return Uncertainty(self._model(normal.mean), symmetric / np.outer(scale, scale), z)

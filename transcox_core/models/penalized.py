"""One Trans-Cox fit at given penalties: equation 6 as published, or with the baseline drift."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from transcox_core.data.errors import InputError
from transcox_core.models.alignment import Lender
from transcox_core.models.standard_target import StandardTarget
from transcox_core.numerics.arrays import Flags, Floats
from transcox_core.numerics.hazards import HazardModel
from transcox_core.numerics.hypotheses import drift_basis
from transcox_core.numerics.likelihoods import Jumps, TransferLikelihood
from transcox_core.numerics.risk_sets import RiskSets
from transcox_core.numerics.solver import minimize

# Keeps η and θ finite in a sample whose events a covariate separates.
RIDGE = 0.1
PREDICTION_CELLS = 80
LADDER_RUNGS = 14
PUBLISHED_LADDER = [0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0]


class Penalties(NamedTuple):
    eta: float
    xi: float
    drift: float


@dataclass(frozen=True)
class SingleFit:
    problem: "Problem"
    penalties: Penalties
    point: Floats  # (η, θ) on the problem's own scale
    objective: float

    @property
    def eta(self) -> Floats:
        return self.point[: len(self.problem.scale)] / self.problem.scale

    @property
    def theta(self) -> Floats:
        return self.point[len(self.problem.scale) :]

    @cached_property
    def jumps(self) -> Jumps:
        return self.problem.likelihood_at(self.penalties).jumps(
            self.point, self.problem.xi_penalties(self.penalties)
        )

    @property
    def xi(self) -> Floats:
        """At `problem.times`."""
        return (self.jumps.hazards - self.jumps.drifted)[: len(self.problem.times)]

    @property
    def drift(self) -> Floats:
        """The factor on the source's hazard, at `problem.times`."""
        return np.exp(self.problem.likelihood.drift @ self.theta)[: len(self.problem.times)]

    @cached_property
    def hazards(self) -> HazardModel:
        return self.problem.hazard_model(self)

    @cached_property
    def criterion(self) -> float:
        return self.problem.criterion(self)


class Problem(ABC):
    criterion_name: str
    lender: Lender
    likelihood: TransferLikelihood
    times: Floats  # where each ξ stands
    scale: Floats
    ridge: float

    def solve(self, penalties: Penalties, near: SingleFit | None = None) -> SingleFit:
        likelihood, drift_terms = self.likelihood_at(penalties), self.likelihood.drift.shape[1]
        l1 = np.concatenate(
            (np.where(self.lender.local, 0.0, penalties.eta), np.full(drift_terms, penalties.drift))
        )
        start = np.zeros(len(l1)) if near is None else np.where(np.isinf(l1), 0.0, near.point)
        # The objective's rounding error grows with the events, and steps smaller than it can go in circles.
        tolerance = 1e-10 * likelihood.risk.events.sum()
        solution = minimize(likelihood.loss(self.xi_penalties(penalties)), start, l1, self.ridge, tolerance)
        return SingleFit(self, penalties, solution.point, solution.objective)

    def likelihood_at(self, penalties: Penalties) -> TransferLikelihood:
        return self.likelihood

    @abstractmethod
    def xi_penalties(self, penalties: Penalties) -> Floats: ...

    @abstractmethod
    def hazard_model(self, fit: SingleFit) -> HazardModel: ...

    @abstractmethod
    def criterion(self, fit: SingleFit) -> float:
        """What tuning minimises."""

    @property
    @abstractmethod
    def ladders(self) -> dict[str, list[float]]:
        """For each penalty, the increasing values worth trying."""


class PublishedProblem(Problem):
    """Covariates as given, and the source's baseline at all covariates zero."""

    criterion_name, ridge = "BIC", 0.0

    def __init__(self, time: Floats, event: Flags, x: Floats, lender: Lender) -> None:
        if (source := lender.effects.model()) is None:
            raise InputError("The published method needs the source's baseline. The default method does not.")
        risk, terms = RiskSets.at_event_times(time, event), x.shape[1]
        reference = np.diff(source.cumulative_hazard(np.zeros((1, terms)), risk.ends)[:, 0], prepend=0.0)
        self.likelihood = TransferLikelihood(
            risk, x, source.coefficients, reference, np.zeros((len(reference), 0))
        )
        self.lender, self.times, self.scale, self.patients = lender, risk.ends, np.ones(terms), len(time)

    def xi_penalties(self, penalties: Penalties) -> Floats:
        return np.full(len(self.times), penalties.xi)

    def hazard_model(self, fit: SingleFit) -> HazardModel:
        coefficients = self.likelihood.source + fit.eta
        return HazardModel(
            coefficients, np.zeros(len(coefficients)), self.times, fit.jumps.hazards.cumsum(), steps=True
        )

    def criterion(self, fit: SingleFit) -> float:
        jumps, likelihood = fit.jumps, self.likelihood
        log_likelihood = likelihood.risk.events @ np.log(jumps.hazards) - jumps.hazards @ jumps.totals
        log_likelihood += likelihood.event_total @ (likelihood.source + fit.eta)
        return float(
            (np.count_nonzero(fit.eta) + np.count_nonzero(fit.xi)) * np.log(self.patients)
            - 2 * log_likelihood
        )

    @property
    def ladders(self) -> dict[str, list[float]]:
        return {"eta": PUBLISHED_LADDER, "xi": PUBLISHED_LADDER, "drift": [np.inf]}


class DriftProblem(Problem):
    """Standardised covariates, a smoothed source, the drift θ, and all time at risk counted.

    Time runs on the source's cumulative hazard, so a curve follows the source's shape between events.
    """

    criterion_name, ridge = "AIC", RIDGE

    def __init__(self, target: StandardTarget, lender: Lender) -> None:
        self.target, self.lender, self.scale, timeline = target, lender, target.scale, target.timeline
        self.baseline = target.lent_baseline(lender)
        self.times = timeline.event_times if timeline.intervals is None else timeline.intervals[1:]
        self.edges = np.union1d(np.append(0.0, self.times), [max(timeline.follow_up, self.times[-1])])
        middles = (self.edges[1:] + self.edges[:-1]) / 2
        self.borrowed = middles <= (0.0 if self.baseline is None else self.baseline.times[-1])
        clock = self._clock(self.edges)
        risk = RiskSets.between(clock, self._clock(timeline.time), timeline.event)
        drift = drift_basis(middles, min(3, len(timeline.event_times)))
        self.likelihood = TransferLikelihood(
            risk, target.x, lender.effects.coefficients * self.scale, np.diff(clock), drift
        )

    def likelihood_at(self, penalties: Penalties) -> TransferLikelihood:
        return self.likelihood if self._follows_source(penalties) else self._unshaped

    def xi_penalties(self, penalties: Penalties) -> Floats:
        if not self._follows_source(penalties):
            return np.zeros(len(self.times))
        # After the last event there is no jump to depart with. Past the source's follow-up, none to borrow.
        each = np.where(np.arange(len(self.borrowed)) < len(self.times), penalties.xi, np.inf)
        return np.where(self.borrowed, each, 0.0)

    def hazard_model(self, fit: SingleFit) -> HazardModel:
        coefficients, timeline = self.lender.effects.coefficients + fit.eta, self.target.timeline
        grid, cumulative = timeline.grid(PREDICTION_CELLS)[1:], fit.jumps.hazards.cumsum()
        if self._follows_source(fit.penalties):
            on_grid = np.interp(self._clock(grid), self._clock(self.edges), np.append(0.0, cumulative))
        else:
            on_grid = np.append(0.0, cumulative)[np.searchsorted(self.times, grid, side="right")]
        return HazardModel(coefficients, self.target.centre, grid, on_grid)

    def criterion(self, fit: SingleFit) -> float:
        """Akaike's, with events pooled into periods: jump by jump, free ξ would only be fitting noise."""
        likelihood, cells = self.likelihood, len(self.borrowed)
        penalties = (
            np.zeros(cells) if fit.penalties.xi == 0 else np.resize(self.xi_penalties(fit.penalties), cells)
        )
        jumps = likelihood.jumps(fit.point, penalties)
        period = np.arange(cells) * int(np.sqrt(cells)) // cells
        observed, expected, referred, freed, size = (
            np.bincount(period, values)
            for values in (
                likelihood.risk.events,
                jumps.hazards * jumps.totals,
                likelihood.reference * jumps.totals,
                jumps.hazards != jumps.drifted,
                None,
            )
        )
        log_likelihood = observed @ np.log(np.maximum(expected / referred, 1e-300)) - expected.sum()
        log_likelihood += likelihood.event_total @ (likelihood.source + fit.eta * self.scale)
        return float(2 * (np.count_nonzero(fit.point) + np.sum(freed / size) - log_likelihood))

    @cached_property
    def ladders(self) -> dict[str, list[float]]:
        terms, patients = len(self.scale), len(self.target.x)
        held = Penalties(np.inf, np.inf, np.inf)
        origin = np.zeros(terms + self.likelihood.drift.shape[1])
        pull = np.abs(self.likelihood_at(held).loss(self.xi_penalties(held))(origin).gradient)
        noise = np.sqrt(self.likelihood.risk.events.sum())
        spans = {
            "eta": (noise / 20, np.clip(pull[:terms].max(), 3 * noise, 3 * noise**2)),
            "xi": (patients / 100, patients * 10),
            "drift": (noise / 20, np.clip(pull[terms:].max(), 3 * noise, 3 * noise**2)),
        }
        return {
            name: [0.0, *(float(f"{value:.2g}") for value in np.geomspace(low, high, LADDER_RUNGS)), np.inf]
            for name, (low, high) in spans.items()
        }

    def _follows_source(self, penalties: Penalties) -> bool:
        return penalties.xi > 0 and bool(self.borrowed.any())

    @cached_property
    def _unshaped(self) -> TransferLikelihood:
        """With no baseline borrowed, the risk sets are the target's own, as in its Cox model."""
        cells, shaped = len(self.times), self.likelihood
        risk = self.target.timeline.risk_sets()
        return TransferLikelihood(
            risk, self.target.x, shaped.source, shaped.reference[:cells], shaped.drift[:cells]
        )

    def _clock(self, times: Floats) -> Floats:
        """The source's cumulative hazard, carried on at its average rate past its follow-up."""
        if (baseline := self.baseline) is None:
            return times / self.edges[-1]
        end, total = baseline.times[-1], baseline.cumulative[-1]
        return baseline.baseline(times) + total * np.maximum(times / end - 1, 0.0)

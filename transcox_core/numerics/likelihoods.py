"""Negative log-likelihoods of the proportional hazards model, with their derivatives."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.risk_sets import RiskSets
from transcox_core.numerics.solver import HUGE_PENALTY, Evaluation, Loss


class CohortSums:
    """A cohort's covariates on its risk sets: the sums from which every likelihood here is built."""

    def __init__(self, risk: RiskSets, x: Floats) -> None:
        self.risk = risk
        self.x = risk.columns(x)
        self.event_total = self.x @ risk.event

    def derivatives(self, weights: Floats, hazards: Floats) -> tuple[Floats, Floats, Floats]:
        """Gradient and Hessian in β with the cells' hazards held fixed, and each cell's Σ weight·x."""
        weighted = self.x * weights
        moments = self.risk.at_risk(weighted)
        weighted *= self.risk.accumulated(hazards)
        return moments @ hazards - self.event_total, weighted @ self.x.T, moments


class PartialLikelihood(CohortSums):
    """Cox's partial likelihood, with Breslow's handling of ties."""

    def __call__(self, coefficients: Floats) -> Evaluation:
        value, weights, totals = self._weigh(coefficients)
        hazards = self.risk.events / totals
        gradient, hessian, moments = self.derivatives(weights, hazards)
        return Evaluation(coefficients, value, gradient, hessian - (moments * (hazards / totals)) @ moments.T)

    def value(self, coefficients: Floats) -> float:
        return self._weigh(coefficients)[0]

    def hazards(self, coefficients: Floats) -> Floats:
        """Breslow's hazard in each cell, for a patient at x = 0."""
        return self.risk.events / self.risk.at_risk(np.exp(coefficients @ self.x))

    def exposure(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """Each cell's risk-weighted exposure, and the mean covariates (cells × terms) of those exposed."""
        weights = np.exp(coefficients @ self.x)
        totals = self.risk.at_risk(weights)
        return totals, (self.risk.at_risk(self.x * weights) / totals).T

    def _weigh(self, coefficients: Floats) -> tuple[float, Floats, Floats]:
        scores = coefficients @ self.x
        top = scores.max()
        weights = np.exp(scores - top)
        totals = self.risk.at_risk(weights)
        return (
            float(self.risk.events @ (np.log(totals) + top) - self.event_total @ coefficients),
            weights,
            totals,
        )


def stratified(strata: Sequence[Loss]) -> Loss:
    """Shared coefficients, with a baseline of its own in each stratum."""

    def loss(coefficients: Floats) -> Evaluation:
        _, values, gradients, hessians = zip(*(stratum(coefficients) for stratum in strata), strict=True)
        return Evaluation(coefficients, sum(values), np.sum(gradients, axis=0), np.sum(hessians, axis=0))

    return loss


class Jumps(NamedTuple):
    weights: Floats  # each patient's relative hazard
    totals: Floats  # their sum over each risk set
    drifted: Floats  # the source's jumps after the drift
    hazards: Floats  # the best jumps; ξ is their difference from `drifted`


class TransferLikelihood(CohortSums):
    """The Trans-Cox objective in (η, θ), with ξ and its penalty minimised out in closed form.

    Coefficients are source + η, and a cell's hazard is reference·exp(drift·θ) + ξ. With no drift
    columns this is the paper's equation 6.
    """

    def __init__(self, risk: RiskSets, x: Floats, source: Floats, reference: Floats, drift: Floats) -> None:
        super().__init__(risk, x)
        self.source, self.reference, self.drift = source, reference, drift

    def jumps(self, point: Floats, lambda_xi: Floats) -> Jumps:
        terms, events = len(self.source), self.risk.events
        weights = np.exp((self.source + point[:terms]) @ self.x)
        totals = self.risk.at_risk(weights)
        drifted = self.reference * np.exp(self.drift @ point[terms:])
        slack = totals - lambda_xi
        highest = np.divide(events, slack, out=np.full(len(slack), np.inf), where=slack > 0)
        hazards = np.minimum(np.maximum(drifted, events / (totals + lambda_xi)), highest)
        return Jumps(weights, totals, drifted, hazards)

    def loss(self, lambda_xi: Floats) -> Loss:
        """The objective for a penalty on each cell's ξ."""
        lambda_xi = np.minimum(lambda_xi, HUGE_PENALTY)
        terms, events = len(self.source), self.risk.events
        no_event = events == 0

        def evaluate(point: Floats) -> Evaluation:
            weights, totals, drifted, hazards = self.jumps(point, lambda_xi)
            xi = hazards - drifted
            value = hazards @ totals - events @ np.log(hazards + no_event) + lambda_xi @ np.abs(xi)
            value -= self.event_total @ (self.source + point[:terms])
            gradient, curvature, moments = self.derivatives(weights, hazards)
            borrowed = xi == 0
            pull = -lambda_xi * np.sign(xi) * drifted
            expected = np.where(borrowed, drifted * totals, pull)
            hessian = np.empty((len(point), len(point)))
            hessian[:terms, :terms] = (
                curvature - (moments * (~borrowed * hazards**2 / (events + no_event))) @ moments.T
            )
            hessian[:terms, terms:] = (moments * (borrowed * drifted)) @ self.drift
            hessian[terms:, :terms] = hessian[:terms, terms:].T
            hessian[terms:, terms:] = (self.drift.T * expected) @ self.drift
            drift_gradient = (expected - borrowed * events) @ self.drift
            return Evaluation(point, float(value), np.concatenate((gradient, drift_gradient)), hessian)

        return evaluate

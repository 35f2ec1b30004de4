"""Cumulative incidence under two proportional hazards models, with its slopes for the delta method.

Both baselines are level between the knots of their joint grid, so the integral is exact.
"""

from collections.abc import Sequence

import numpy as np

from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.hazards import HazardModel, Uncertainty, survival_bounds

TINY = 1e-300
# Nobody survives this much hazard, and the slopes lose their digits beyond it.
LARGEST_HAZARD = 1e8


class Incidence:
    """The first model's event by each of `times`, among patients who are free of both at `start`.

    `models` holds one model, or two that compete. `scores` are relative hazards, causes × patients.
    """

    def __init__(self, models: Sequence[HazardModel], times: Floats, start: float = 0.0) -> None:
        knots = np.unique(np.concatenate([times, *(model.times for model in models)]))
        self.knots = knots[knots <= times.max()]
        self._positions, self._models = np.searchsorted(self.knots, times), models
        self._rises = np.zeros((2, len(self.knots)))
        for rises, model in zip(self._rises, models, strict=False):
            before = model.baseline(np.array(start)) if start > 0 else 0.0
            rises[:] = np.diff(model.baseline(np.maximum(self.knots, start)), prepend=before).clip(0)

    def risk(self, scores: Floats) -> Floats:
        """Times × patients."""
        _, _, share, _, leaving = self._flows(scores)
        return (share * leaving).cumsum(axis=0)[self._positions].clip(0, 1)

    def slopes(self, scores: Floats) -> tuple[Floats, list[Floats]]:
        """The risk, and for each cause its slopes in each cell's log hazard: times × cells × patients."""
        scores, both, share, free, leaving = self._flows(scores)
        gained = share * leaving
        so_far = gained.cumsum(axis=0)
        risk = so_far[self._positions]
        # More hazard between two knots changes what is gained there, and leaves fewer patients for later.
        crowding = share * (both * free - leaving)
        direct = (gained + share * crowding, crowding - share * crowding)
        slopes = []
        for model, rises, score, own in zip(self._models, self._rises, scores, direct, strict=False):
            member = self._membership(model)
            near = member.reshape(-1, len(rises)) @ (own + np.outer(rises, score) * so_far)
            later = (member @ rises)[:, :, None] * (risk * score)[:, None, :]
            slopes.append(near.reshape(later.shape) - later)
        return risk.clip(0, 1), slopes

    def _flows(self, scores: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        """Between knots: all hazard, the event's share of it, who is free at the end, and who leaves."""
        rises = self._rises[: len(scores)]
        scores = np.minimum(scores, LARGEST_HAZARD / (rises.sum(axis=1, keepdims=True) + 1e-290))
        both = rises.T @ scores
        free = np.exp(-rises.cumsum(axis=1).T @ scores)
        leaving = -np.expm1(-both)
        leaving[1:] *= free[:-1]
        return scores, both, np.outer(rises[0], scores[0]) / (both + TINY), free, leaving

    def _membership(self, model: HazardModel) -> Floats:
        """Times × cells × knots: 1 where the stretch that ends at a knot lies in a cell, before a time."""
        cell = np.searchsorted(model.times, self.knots)
        reached = np.arange(len(self.knots)) <= self._positions[:, None, None]
        return (reached & (cell == np.arange(len(model.times))[:, None])).astype(float)


def patient_variances(uncertainty: Uncertainty, x: Floats, slopes: Floats) -> Floats:
    """Times × patients: what one cause's uncertainty adds to the variance of each risk."""
    centred, covariance, terms = (x - uncertainty.model.centre).T, uncertainty.covariance, x.shape[1]
    level = slopes.sum(axis=1)
    by_terms = np.sum(covariance[:terms, :terms] @ centred * centred, axis=0)
    across = np.einsum("tcn,cn->tn", slopes, covariance[terms:, :terms] @ centred)
    by_cells = np.einsum("tcn,tcn->tn", covariance[terms:, terms:] @ slopes, slopes)
    return np.maximum(level**2 * by_terms + 2 * level * across + by_cells, 0.0)


def mean_gradient(model: HazardModel, x: Floats, weights: Floats, slopes: Floats) -> Floats:
    """Times × (coefficients, then cells): the gradient of the patients' weighted mean risk."""
    return np.hstack(((slopes.sum(axis=1) * weights) @ (x - model.centre), slopes @ weights))


def risk_bounds(risk: Floats, reach: Floats) -> tuple[Floats, Floats]:
    """`reach` to each side of a risk, taken on the scale of log(−log(1 − risk)) so as to stay in 0 to 1."""
    risk = np.minimum(risk, 1 - 1e-15)
    hazard = -np.log1p(-risk)
    lowest, highest = survival_bounds(hazard, reach / np.maximum((1 - risk) * hazard, 1e-100))
    return 1 - highest, 1 - lowest

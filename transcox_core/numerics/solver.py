"""The one optimiser: proximal Newton for a smooth loss with L1 and ridge penalties."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from transcox_core.numerics.arrays import Floats

MAX_STEPS = 200
MAX_HALVINGS = 60
# Stands in for an infinite penalty, whose product with an exact zero would be undefined.
HUGE_PENALTY = 1e100


class NotConvergedError(ArithmeticError):
    """No minimum was reached, so there is no result."""


class Evaluation(NamedTuple):
    """A loss with its first two derivatives at a point."""

    point: Floats
    value: float
    gradient: Floats
    hessian: Floats


class Solution(NamedTuple):
    point: Floats
    objective: float
    last: Evaluation  # within tolerance of `point`: a free start for the next fit on a path


Loss = Callable[[Floats], Evaluation]


def minimize(
    loss: Loss,
    start: Floats | Evaluation,
    l1: Floats | float = 0.0,
    ridge: Floats | float = 0.0,
    tolerance: float = 1e-12,
) -> Solution:
    """Minimise loss(b) + Σ l1·|b| + ½ Σ ridge·b².

    Stops when a Newton step would gain less than `tolerance`, which holds only where the optimality
    conditions do, whatever the units of b.
    """
    with np.errstate(all="ignore"):  # a trial step may overflow; the line search then refuses it
        current = start if isinstance(start, Evaluation) else loss(start)
        zeros = np.zeros(len(current.point))
        weights, ridges = np.minimum(l1, HUGE_PENALTY) + zeros, ridge + zeros

        def objective(at: Evaluation) -> float:
            return at.value + float(np.abs(at.point) @ weights + 0.5 * at.point**2 @ ridges)

        value = objective(current)
        for _ in range(MAX_STEPS):
            if not np.isfinite(value + current.hessian.sum()):
                break
            gradient = current.gradient + ridges * current.point
            curvature = _positive_definite(current.hessian + np.diag(ridges))
            proposal = _quadratic_lasso(
                curvature, curvature @ current.point - gradient, weights, current.point
            )
            step = proposal - current.point
            gain = float((np.abs(current.point) - np.abs(proposal)) @ weights - gradient @ step)
            if gain < tolerance:
                return Solution(proposal, value, current)
            rounding = 1e-13 * (1 + abs(value))
            for _ in range(MAX_HALVINGS):
                trial = loss(proposal)
                trial_value = objective(trial)
                if np.isfinite(trial_value) and trial_value <= value - 1e-4 * gain + rounding:
                    break
                step, gain = step / 2, gain / 2
                proposal = current.point + step
            else:
                break
            current, value = trial, trial_value
    raise NotConvergedError


def _positive_definite(hessian: Floats) -> Floats:
    """The Hessian itself where the loss is convex; elsewhere one that still points downhill."""
    try:
        pivots = np.linalg.cholesky(hessian).diagonal()
        if (pivots**2 > 1e-11 * hessian.diagonal()).all():
            return hessian
    except np.linalg.LinAlgError:
        pass
    scale = np.sqrt(np.abs(hessian.diagonal()))
    scale[scale < 1e-8] = 1.0
    scales = np.outer(scale, scale)
    values, vectors = np.linalg.eigh(hessian / scales)
    return (vectors * np.maximum(np.abs(values), 1e-8)) @ vectors.T * scales


def _quadratic_lasso(curvature: Floats, linear: Floats, weights: Floats, start: Floats) -> Floats:
    """The exact minimum of ½ bᵀ·curvature·b − linearᵀb + Σ weights·|b|, by an active-set search."""
    free = weights == 0
    if free.all():
        return np.linalg.solve(curvature, linear)
    point, signs = start, np.where(free, 0.0, np.sign(start))
    for _ in range(50 + 20 * len(point)):
        active = np.flatnonzero(free | (signs != 0))
        aim = np.zeros(len(point))
        aim[active] = np.linalg.solve(curvature[active[:, None], active], (linear - weights * signs)[active])
        crossing = np.flatnonzero(aim * signs < 0)
        if len(crossing):
            shares = point[crossing] / (point[crossing] - aim[crossing])
            reach = shares.min()
            first = crossing[shares == reach]
            point = point + reach * (aim - point)
            point[first] = signs[first] = 0.0
            continue
        point = aim
        pull = linear - curvature @ point
        entering = np.abs(pull) > weights * (1 + 1e-10)
        entering[active] = False
        if not entering.any():
            return point
        signs[entering] = np.sign(pull[entering])
    raise NotConvergedError

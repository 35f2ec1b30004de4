"""The ways in which a target may differ from its source, and how likely each is beforehand.

Sizes are standard deviations of a log hazard ratio: for effects, per standard deviation of the covariate.
"""

from math import comb
from typing import NamedTuple

import numpy as np

from transcox_core.numerics.arrays import Flags, Floats

# A few effects differ: the priors of 0, 1, 2... of them, and the size of each difference.
FEW_PRIORS = (0.34, 0.46, 0.015, 0.004, 0.001)
FEW_SIZE = 0.17


class Broad(NamedTuple):
    """Each effect is `kept` times the source's, give or take a common `factor` and its own `size`."""

    prior: float
    kept: float
    factor: float
    size: float


BROAD = (
    Broad(0.020, kept=1.0, factor=0.0, size=0.05),
    Broad(0.070, kept=0.75, factor=0.0, size=0.1),  # effects that were estimated elsewhere tend to weaken
    Broad(0.050, kept=0.75, factor=0.0, size=0.22),
    Broad(0.015, kept=1.0, factor=0.4, size=0.03),
    Broad(0.015, kept=0.0, factor=0.0, size=0.13),  # the source's effects say nothing
    Broad(0.007, kept=0.0, factor=0.0, size=0.35),
    Broad(0.003, kept=1.0, factor=0.0, size=1.0),  # nearly free: free_sizes replaces this size
)
FREE_SIZES = (0.35, 1.5)
# Differences this large are about as large as effects are, so little is left to borrow.
UNRELATED_SIZE = 0.2

# The baseline's shape: the sizes of its (tilt, bend, local departures). The last is nearly free.
SHAPES = np.array([(0, 0, 0), (0.15, 0.07, 0), (0.6, 0.25, 0), (0.3, 0.15, 0.45), (1.0, 0.5, 1.5)])
LOCAL_DEPARTURE_CELLS = 2.5
# Their priors where at most a few effects differ, and where all do.
SHAPE_PRIORS = np.array([(0.91, 0.02, 0.025, 0.025, 0.02), (0.25, 0.5, 0.12, 0.08, 0.05)])
# The baseline's level: its sizes, and their priors where little else differs, and where much does.
LEVEL_SIZES = np.array([0.0, 0.7, 3.0])
LEVEL_PRIORS = np.array([(0.6, 0.38, 0.02), (0.02, 0.88, 0.1)])


def drift_basis(times: Floats, terms: int = 3) -> Floats:
    """A level, a tilt and a bend in log time (cells × terms), uncorrelated and each of mean square 1."""
    position = np.log(times / times[-1] + 0.01)
    powers = np.vander(position - position.mean(), min(terms, len(times)), increasing=True)
    basis, triangle = np.linalg.qr(powers)
    return basis * np.sign(triangle.diagonal()) * np.sqrt(len(times))


def shape_covariances(midpoints: Floats) -> Floats:
    """For each row of SHAPES, the covariance of the cells' departures in log hazard."""
    smooth = drift_basis(midpoints)[:, 1:]
    sizes = SHAPES[:, : smooth.shape[1]]
    cells = np.arange(len(midpoints))
    local = np.exp(-np.abs(cells[:, None] - cells) / LOCAL_DEPARTURE_CELLS)
    return (smooth * sizes[:, None, :] ** 2) @ smooth.T + SHAPES[:, 2, None, None] ** 2 * local


def single_directions(x: Floats) -> Floats:
    """The ways for one more term to differ, as rows over (coefficients, level). The first row is none.

    A two-valued term may also differ for one of its groups alone, leaving the other as in the source.
    """
    terms = x.shape[1]
    low, high = x.min(axis=0), x.max(axis=0)
    two_valued = np.flatnonzero(((x == low) | (x == high)).all(axis=0) & (high > low))
    own = np.concatenate((np.arange(terms), two_valued, two_valued))
    directions = np.zeros((1 + len(own), terms + 1))
    directions[1 + np.arange(len(own)), own] = 1.0
    directions[1 + terms :, terms] = -np.concatenate((low[two_valued], high[two_valued]))
    return directions


class Departures(NamedTuple):
    """Normal hypotheses about (coefficients, level), each open to one more direction. The last is widest."""

    mean: Floats
    covariance: Floats
    log_prior: Floats  # shapes × hypotheses × directions
    singled_out: Flags  # hypotheses × terms
    broad: Flags
    related: Flags
    level_differs: Flags


def free_sizes(x: Floats, events: float) -> Floats:
    """Each effect's room in the widest hypothesis: as much as the target has events to make use of."""
    return np.where(x.any(axis=0), np.clip(np.sqrt(events / x.shape[1]) / 2, *FREE_SIZES), FREE_SIZES[0])


def departures(source: Floats, surprise: Floats, directions: Floats, free: Floats) -> Departures:
    """All patterns of differing terms are too many: these are the most surprising k terms plus any other."""
    terms = len(source)
    few = min(len(FEW_PRIORS) - 1, terms)
    # One row for each hypothesis about effects: first those that single terms out, then BROAD.
    prior, kept, factor, size = np.array([Broad(0, 1, 0, 0)] * few + list(BROAD)).T
    broad = np.arange(len(prior)) >= few
    singled_out = (np.argsort(np.argsort(-surprise)) < np.arange(len(prior))[:, None]) & ~broad[:, None]
    related = (kept > 0) & (size < UNRELATED_SIZE)
    # Many terms together differ by little more than five would.
    size *= min(1.0, (5 / terms) ** 0.25)
    spread = (singled_out * FEW_SIZE**2 + size[:, None] ** 2)[:, None, :] * np.eye(terms)
    spread[-1] = np.diag(free**2)
    spread += factor[:, None, None] ** 2 * np.outer(source, source)

    moves = directions[:, :terms]
    patterns = [FEW_PRIORS[k + 1] / comb(terms, k + 1) for k in range(few)] + [0.0] * len(BROAD)
    # Each direction is as likely as any other, and a term cannot be singled out twice.
    of_effects = np.outer(patterns, moves.sum(axis=1) * terms / moves.sum()) * (1 - singled_out @ moves.T)
    of_effects[:, 0] = prior
    of_effects[0, 0] = FEW_PRIORS[0]

    level, effect = np.divmod(np.arange(len(LEVEL_SIZES) * len(prior)), len(prior))
    mean, covariance = np.zeros((len(level), terms + 1)), np.zeros((len(level), terms + 1, terms + 1))
    mean[:, :terms], covariance[:, :terms, :terms] = np.outer(kept[effect] - 1, source), spread[effect]
    covariance[:, terms, terms] = LEVEL_SIZES[level] ** 2
    much_differs = (np.arange(len(SHAPES))[:, None] > 0) | broad[effect]
    of_baseline = SHAPE_PRIORS[broad[effect].astype(int)].T * LEVEL_PRIORS[much_differs.astype(int), level]
    with np.errstate(divide="ignore"):
        log_prior = np.log(of_baseline)[..., None] + np.log(of_effects)[effect]
    return Departures(
        mean, covariance, log_prior, singled_out[effect], broad[effect], related[effect], level > 0
    )

"""Forward, backward and best-subset selection of covariates, with their number chosen by cross-validation."""

from itertools import combinations

import numpy as np
import pandas as pd

from transcox_core.data.errors import InputError, quoted
from transcox_core.models.folds import tuning_folds
from transcox_core.models.learners.paths import PathFitter, PathProblem, Sample
from transcox_core.models.study import Study
from transcox_core.numerics.arrays import Flags, Floats
from transcox_core.numerics.solver import Evaluation, Solution, minimize

METHODS = ("forward", "backward", "best_subset")
MOST_FOR_BEST_SUBSET = 15
# Every subset is ranked by the Wald approximation to its likelihood; this many of each size are then fitted.
FINALISTS = 4
# Keeps a covariate that separates the events finite, and moves other estimates by about 1e-5.
RIDGE = 1e-3


class SelectionCoxFitter(PathFitter):
    """Cox on some of the covariates. A covariate's levels enter and leave together.

    `forward` adds the most significant by the score test, `backward` drops the least significant by Wald's,
    and `best_subset` takes the likeliest subset of each size. Left out, `size` is cross-validated.
    """

    def __init__(
        self, method: str = "forward", size: int | None = None, folds: int = 10, seed: int = 0
    ) -> None:
        if method not in METHODS:
            raise InputError(f"method must be one of {quoted(METHODS)}.")
        self.method, self.size, self.folds, self.seed = method, size, folds, seed

    def _fit(self, study: Study) -> None:
        slices = {name: part for name, part in self.encoding_.slices.items() if part.stop > part.start}
        if self.method == "best_subset" and len(slices) > MOST_FOR_BEST_SUBSET:
            raise InputError(
                f"Best-subset selection takes up to {MOST_FOR_BEST_SUBSET} covariates, and there are "
                f"{len(slices)}. Use forward or backward selection."
            )
        if self.size is not None and self.size not in range(len(slices) + 1):
            raise InputError(f"size must be a whole number from 0 to {len(slices)}.")
        blocks = np.zeros((len(slices), len(self.encoding_.terms)), dtype=bool)
        for block, part in zip(blocks, slices.values(), strict=True):
            block[part] = True
        search = {"forward": _forward, "backward": _backward, "best_subset": _best_subsets}[self.method]
        problem = PathProblem(study.target)
        if self.size is None:
            folds = tuning_folds(study.target, self.folds, self.seed)
            deviance = problem.deviance(lambda sample: search(sample, blocks), folds)
            self.cross_validation_ = deviance.rename_axis("size")
        self.size_ = int(self.cross_validation_["deviance"].idxmin() if self.size is None else self.size)
        path = search(problem.whole, blocks)
        sizes = pd.RangeIndex(len(path), name="size")
        self.path_ = pd.DataFrame(path / problem.standard.scale, sizes, self.encoding_.terms)
        self.selected_ = [name for name, part in slices.items() if path[self.size_, part].any()]
        self.hazards_ = problem.model(path[self.size_])


def _fit_terms(sample: Sample, terms: Flags, start: Floats | Evaluation) -> Solution:
    return minimize(sample.likelihood, start, np.where(terms, 0.0, np.inf), RIDGE, tolerance=1e-4)


def _information(fit: Solution) -> Floats:
    return fit.last.hessian + RIDGE * np.eye(len(fit.point))


def _significance(estimate: Floats, covariance: Floats, block: Flags) -> float:
    """A χ² statistic as a normal deviate (Wilson and Hilferty), so that blocks of any size compare."""
    statistic = estimate[block] @ np.linalg.solve(covariance[np.ix_(block, block)], estimate[block])
    spread = 2 / (9 * block.sum())
    return float((np.cbrt(statistic / block.sum()) - 1 + spread) / np.sqrt(spread))


def _forward(sample: Sample, blocks: Flags) -> Floats:
    terms, waiting = np.zeros(blocks.shape[1], dtype=bool), list(blocks)
    fit = _fit_terms(sample, terms, np.zeros(len(terms)))
    path = [fit.point]
    while waiting:
        information = _information(fit)
        explained = np.linalg.solve(information[np.ix_(terms, terms)], information[terms])
        score = fit.last.gradient - fit.last.gradient[terms] @ explained
        variance = information - information[:, terms] @ explained
        strongest = np.argmax([_significance(score, variance, block) for block in waiting])
        terms = terms | waiting.pop(int(strongest))
        fit = _fit_terms(sample, terms, fit.last)
        path.append(fit.point)
    return np.array(path)


def _backward(sample: Sample, blocks: Flags) -> Floats:
    terms, kept = np.ones(blocks.shape[1], dtype=bool), list(blocks)
    fit = _fit_terms(sample, terms, np.zeros(len(terms)))
    path = [fit.point]
    while kept:
        covariance = np.linalg.inv(np.where(np.outer(terms, terms), _information(fit), np.eye(len(terms))))
        weakest = np.argmin([_significance(fit.point, covariance, block) for block in kept])
        terms = terms & ~kept.pop(int(weakest))
        fit = _fit_terms(sample, terms, fit.point * terms)
        path.append(fit.point)
    return np.array(path[::-1])


def _best_subsets(sample: Sample, blocks: Flags) -> Floats:
    count, width = blocks.shape
    full = _fit_terms(sample, np.ones(width, dtype=bool), np.zeros(width))
    information = _information(full)
    pull = information @ full.point
    path: list[Floats] = [np.zeros(width)]
    for size in range(1, count + 1):
        subsets = blocks[np.array(list(combinations(range(count), size)))].any(axis=1)
        parts = np.array_split(subsets, 1 + len(subsets) * width**2 // 2_000_000)
        guesses = np.vstack([_wald_guesses(information, pull, part) for part in parts])
        # Where the full model is near separation the approximation is poor, so rank on both.
        finalists = np.union1d(np.argsort(-guesses @ pull)[:FINALISTS], sample.losses(guesses).argmin())
        fits = [_fit_terms(sample, subsets[at], path[-1] * subsets[at]) for at in finalists]
        path.append(min(fits, key=lambda fit: fit.objective).point)
    return np.array(path)


def _wald_guesses(information: Floats, pull: Floats, subsets: Flags) -> Floats:
    """For each subset of terms, the best coefficients under the full model's quadratic approximation."""
    blocks = np.where(subsets[:, :, None] & subsets[:, None, :], information, np.eye(len(pull)))
    return np.linalg.solve(blocks, (subsets * pull)[..., None])[..., 0]

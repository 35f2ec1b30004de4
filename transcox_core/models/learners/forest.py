"""Bagged survival trees and the random forest."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from transcox_core.models.arguments import check_count
from transcox_core.models.base import Fitter
from transcox_core.models.learners.leaves import TreeData, node_rates, poisson_deviance
from transcox_core.models.study import Study
from transcox_core.numerics.arrays import Floats


class RandomSurvivalForestFitter(Fitter):
    """The mean of the leaves' Kaplan–Meier curves, over unpruned trees grown on bootstrap samples.

    Each split chooses among `terms_per_split` random terms: by default the square root of their number.
    """

    def __init__(
        self, trees: int = 200, min_leaf: int = 10, terms_per_split: int | None = None, seed: int = 0
    ) -> None:
        check_count("trees", trees)
        check_count("min_leaf", min_leaf)
        check_count("terms_per_split", 1 if terms_per_split is None else terms_per_split)
        self.trees, self.min_leaf, self.terms_per_split, self.seed = trees, min_leaf, terms_per_split, seed

    def _terms_tried(self, terms: int) -> int:
        return min(terms, self.terms_per_split or int(np.ceil(np.sqrt(terms))))

    def _fit(self, study: Study) -> None:
        self.data_ = data = TreeData(study.target)
        tried = self._terms_tried(data.x.shape[1])
        self.trees_: list[Any] = [
            data.grow(
                self._copies(number), self.min_leaf, max_features=tried, random_state=self.seed + number
            )
            for number in range(self.trees)
        ]

    def _copies(self, number: int) -> np.ndarray:
        """How often each patient is in one tree's sample. Drawn again when needed, to save the memory."""
        rng, rows = np.random.default_rng([self.seed, number]), self.data_.by_time
        while True:
            copies = np.bincount(rng.choice(rows, len(rows)), minlength=len(rows))
            if copies[self.data_.event].any():
                return copies

    def survival(self, x: Floats, times: Floats) -> Floats:
        scaled, total = self.data_.scaled(x), np.zeros((len(times), len(x)))
        for number, tree in enumerate(self.trees_):
            total += self.data_.leaf_survival(tree, self._copies(number), scaled, times)
        return total / len(self.trees_)

    @cached_property
    def importance_(self) -> pd.Series:
        """For each covariate, the share by which out-of-bag deviance rises when its values are shuffled."""
        data, slices = self.data_, self.encoding_.slices
        rng = np.random.default_rng(self.seed)
        deviance = np.zeros(1 + len(slices))
        for number, tree in enumerate(self.trees_):
            unseen, rates = self._copies(number) == 0, node_rates(tree)
            for position, part in enumerate([slice(0), *slices.values()]):
                x = data.x[unseen]
                x[:, part] = rng.permutation(x[:, part])
                rate = rates[tree.tree_.apply(x)]
                deviance[position] += poisson_deviance(data.event[unseen], data.exposure[unseen], rate).sum()
        rise = (deviance[1:] - deviance[0]) / (deviance[0] or 1.0)
        return pd.Series(rise, list(slices), name="importance").sort_values(ascending=False)


class BaggedTreesFitter(RandomSurvivalForestFitter):
    """The forest in which every split may use every term."""

    def __init__(self, trees: int = 200, min_leaf: int = 10, seed: int = 0) -> None:
        super().__init__(trees, min_leaf, None, seed)

    def _terms_tried(self, terms: int) -> int:
        return terms

"""A survival tree, pruned by cross-validated cost-complexity."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from transcox_core.data.encoding import Covariate
from transcox_core.models.arguments import check_amount, check_count
from transcox_core.models.base import Fitter
from transcox_core.models.folds import tuning_folds
from transcox_core.models.learners.leaves import TreeData, children, node_rates, node_totals, poisson_deviance
from transcox_core.models.learners.paths import fold_summary
from transcox_core.models.study import Study
from transcox_core.numerics.arrays import Floats, Indices

MOST_LEAVES = 256


@dataclass(frozen=True, eq=False)
class Node:
    """The patients who meet every condition in `rule`. A leaf has no `branches`."""

    rule: tuple[str, ...]
    rows: Indices
    events: int
    branches: tuple["Node", ...]

    @property
    def leaves(self) -> list["Node"]:
        return [leaf for branch in self.branches for leaf in branch.leaves] or [self]


class SurvivalTreeFitter(Fitter):
    """Splits patients by deviance, and predicts the Kaplan–Meier curve of a patient's leaf.

    As in rpart, a split must gain `cp` of the root's deviance. Left out, `cp` is cross-validated.
    """

    def __init__(self, cp: float | None = None, min_leaf: int = 10, folds: int = 10, seed: int = 0) -> None:
        check_amount("cp", cp or 0)
        check_count("min_leaf", min_leaf)
        self.cp, self.min_leaf, self.folds, self.seed = cp, min_leaf, folds, seed

    def _fit(self, study: Study) -> None:
        self.data_ = data = TreeData(study.target)
        everyone = np.ones(len(data.time))
        if self.cp is None:
            self.cross_validation_ = self._cross_validate()
        self.cp_ = float(self.cross_validation_["deviance"].idxmin() if self.cp is None else self.cp)
        root = poisson_deviance(data.event, data.exposure, data.event.sum() / data.exposure.sum()).sum()
        self.tree_ = self._grow(everyone, ccp_alpha=max(self.cp_ * root / (2 * data.exposure.sum()), 0.0))

    def survival(self, x: Floats, times: Floats) -> Floats:
        data = self.data_
        return data.leaf_survival(self.tree_, np.ones(len(data.time)), data.scaled(x), times)

    @property
    def root_(self) -> Node:
        return self._node(0, (), np.arange(len(self.data_.time)))

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each leaf."""
        rows = [
            (" and ".join(leaf.rule) or "Everyone", len(leaf.rows), leaf.events) for leaf in self.root_.leaves
        ]
        return pd.DataFrame(rows, columns=["rule", "patients", "events"])

    def _grow(self, copies: np.ndarray, **options: Any) -> Any:
        # Only a large cohort needs the cap, and there it saves growing thousands of leaves to cut them off.
        most = MOST_LEAVES if self.cp is None else None
        return self.data_.grow(copies, self.min_leaf, max_leaf_nodes=most, random_state=self.seed, **options)

    def _cross_validate(self) -> pd.DataFrame:
        """Each nested subtree's leaves and held-out deviance per patient, by a cp that gives it."""
        data, folds = self.data_, tuning_folds(self.study_.target, self.folds, self.seed)
        everyone = np.ones(len(data.time))
        grown = self._grow(everyone)
        pruning = grown.cost_complexity_pruning_path(data.x, data.event / data.exposure, data.exposure)
        shares = np.maximum(pruning.ccp_alphas / max(grown.tree_.impurity[0], 1e-12), 0)
        limits = np.union1d(shares, [0, 1])[::-1]
        cps = np.sqrt(limits[:-1] * limits[1:])
        totals = []
        for fold in folds:
            tree, event, exposure = self._grow(~fold), data.event[fold], data.exposure[fold]
            events, exposures, constant = node_totals(
                tree, data.x[fold], np.column_stack((event, exposure, event * (1 + np.log(exposure))))
            ).T
            rates = node_rates(tree)
            totals.append(
                _total_over_leaves(tree, cps, 2 * (exposures * rates - events * np.log(rates) - constant))
            )
        table = fold_summary(np.array(totals), np.sum(folds, axis=1))
        table["leaves"] = _total_over_leaves(grown, cps, np.ones(grown.tree_.node_count)).astype(int)
        return table.set_axis(pd.Index(cps, name="cp"))

    def _node(self, node: int, rule: tuple[str, ...], rows: Indices) -> Node:
        data, branches = self.data_, []
        if len(below := children(self.tree_, node)):
            term, threshold = self.tree_.tree_.feature[node], self.tree_.tree_.threshold[node]
            low = data.x[rows, term] <= threshold
            name, part = next(
                (name, part) for name, part in self.encoding_.slices.items() if term < part.stop
            )
            column = self.study_.target.x[:, term]
            cut = threshold * data.scale[term] + data.origin[term]
            sides = _conditions(self.encoding_[name], term - part.start, cut, np.unique(column))
            for child, side, members in zip(below, sides, (rows[low], rows[~low]), strict=True):
                branches.append(self._node(child, (*rule, side), members))
        return Node(rule, rows, int(data.event[rows].sum()), tuple(branches))


def _total_over_leaves(tree: Any, cps: Floats, values: Floats) -> Floats:
    """For each cp, the sum of the nodes' `values` over the leaves of the tree pruned to it."""
    deviance = tree.tree_.impurity * tree.tree_.weighted_n_node_samples
    cost = deviance[:, None] + cps * deviance[0]
    total = np.repeat(values[:, None], len(cps), axis=1)
    for node in np.flatnonzero(tree.tree_.children_left >= 0)[::-1]:
        below = children(tree, node)
        cost_below, total_below = cost[below].sum(axis=0), total[below].sum(axis=0)
        split = cost_below < cost[node]
        cost[node, split], total[node, split] = cost_below[split], total_below[split]
    return total[0]


def _conditions(covariate: Covariate, term: int, cut: float, seen: Floats) -> tuple[str, str]:
    """The two sides of a split, in the covariate's raw values."""
    label, levels, unit = covariate.label, covariate.levels, f" {covariate.unit}".rstrip()
    if levels:
        other = levels[0] if len(levels) == 2 else f"not {levels[term + 1]}"
        return f"{label}: {other}{unit}", f"{label}: {levels[term + 1]}{unit}"
    cut, seen = covariate.raw_number(cut), covariate.raw_number(seen)
    if len(seen) == 2:
        return f"{label} = {seen[0]:g}{unit}", f"{label} = {seen[1]:g}{unit}"
    # The fewest digits that part the same patients, and that no patient has exactly.
    below, above = seen[seen < cut].max(), seen[seen >= cut].min()
    short = (round(float(cut), digits) for digits in range(16))
    shown = next((value for value in short if below + 1e-9 < value < above - 1e-9), round(float(cut), 6))
    return f"{label} ≤ {shown:.15g}{unit}", f"{label} > {shown:.15g}{unit}"

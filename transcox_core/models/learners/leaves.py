"""What survival trees share: growing one with scikit-learn, and the Kaplan–Meier curves of its leaves."""

from typing import Any

import numpy as np

from transcox_core.data.cohort import Cohort
from transcox_core.models.exit_times import time_at_risk
from transcox_core.numerics.arrays import Flags, Floats, Indices
from transcox_core.numerics.curves import nelson_aalen

# Of a patient who left at time zero, in expected events: a Poisson rate needs some.
LEAST_EXPOSURE = 1e-4


class TreeData:
    """A cohort as a Poisson problem: events over the events expected from follow-up alone (as rpart does)."""

    def __init__(self, cohort: Cohort) -> None:
        self.time, self.event = time_at_risk(cohort), cohort.event
        hazard = nelson_aalen(self.time, self.event)
        knots = np.append(hazard.times[:-1], self.time.max())
        totals = np.interp(self.time, np.append(0, knots), np.append(0, hazard.values))
        self.exposure = np.maximum(totals, LEAST_EXPOSURE)
        # Single precision is all that scikit-learn's trees take; a far origin would use it up.
        self.origin, span = cohort.x.min(axis=0), np.ptp(cohort.x, axis=0)
        self.scale = np.where(span > 0, span, 1.0) / 1000
        self.x = self.scaled(cohort.x)
        self.by_time = np.lexsort((*self.x.T, ~self.event, self.time))

    def scaled(self, x: Floats) -> np.ndarray:
        # Rounding sends a value that lies midway between two seen ones the same way in any units.
        return np.ascontiguousarray(
            np.clip((x - self.origin) / self.scale, -1, 1001).round(6), dtype=np.float32
        )

    def grow(self, copies: np.ndarray, min_leaf: int, **options: Any) -> Any:
        """A tree of the patients, each counted `copies` times."""
        from sklearn.tree import DecisionTreeRegressor

        tree = DecisionTreeRegressor(criterion="poisson", min_samples_leaf=min_leaf, **options)
        return tree.fit(self.x, self.event / self.exposure, copies * self.exposure, check_input=False)

    def leaf_survival(self, tree: Any, copies: np.ndarray, x: np.ndarray, times: Floats) -> Floats:
        """Times × rows of the scaled `x`: the Kaplan–Meier curve of each row's leaf, all leaves at once."""
        rows = self.by_time[copies[self.by_time] > 0]
        leaves, leaf = np.unique(tree.tree_.apply(self.x[rows]), return_inverse=True)
        order = np.argsort(leaf, kind="stable")
        rows, leaf = rows[order], leaf[order]
        counted = copies[rows].astype(float)
        at_risk = np.cumsum(np.bincount(leaf, counted))[leaf] - np.cumsum(counted) + counted
        steps, step = np.unique(times, return_inverse=True)
        cell = leaf * (len(steps) + 1) + np.searchsorted(steps, self.time[rows])
        factors = np.ones((len(leaves), len(steps) + 1))
        np.multiply.at(factors.ravel(), cell, 1 - counted * self.event[rows] / at_risk)
        return factors.cumprod(axis=1).T[step][:, np.searchsorted(leaves, tree.tree_.apply(x))]


def node_rates(tree: Any) -> Floats:
    """Each node's relative hazard, with one event at the average rate added so that none is zero."""
    exposure, rate = tree.tree_.weighted_n_node_samples, tree.tree_.value[:, 0, 0]
    return (exposure * rate + 1) / (exposure + 1 / rate[0])


def poisson_deviance(event: Flags, exposure: Floats, rate: Floats) -> Floats:
    expected = exposure * rate
    return 2 * (expected - event * (1 + np.log(expected)))


def node_totals(tree: Any, x: np.ndarray, values: Floats) -> Floats:
    """For each node, the sum of `values` over the rows that pass through it."""
    return tree.decision_path(x, check_input=False).T @ values


def children(tree: Any, node: int) -> Indices:
    """The two nodes below, or none for a leaf."""
    both = np.array([tree.tree_.children_left[node], tree.tree_.children_right[node]])
    return both[both >= 0]

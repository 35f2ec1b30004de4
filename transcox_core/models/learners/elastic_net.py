"""Lasso, ridge and elastic-net Cox models, on glmnet's scale."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from transcox_core.data.errors import InputError, quoted
from transcox_core.models.arguments import check_amount
from transcox_core.models.folds import tuning_folds
from transcox_core.models.learners.paths import PathFitter, PathProblem, Sample
from transcox_core.models.study import Study
from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.cox import FAINT_RIDGE
from transcox_core.numerics.solver import Evaluation, minimize

PATH_LENGTH = 50
# In log-likelihood. A Newton step that gains less is accepted unchecked; its own error is far smaller.
PATH_TOLERANCE = 0.1
# Steadies the first fit, from which the adaptive lasso takes its weights.
PILOT_RIDGE = 1.0


class ElasticNetCoxFitter(PathFitter):
    """Minimises −log partial likelihood / n + penalty · Σ w·(l1_ratio·|b| + (1 − l1_ratio)·b²/2).

    b is a coefficient per standard deviation. `l1_ratio` is 1 for the lasso and 0 for ridge. Left out,
    `penalty` is the one with the lowest cross-validated deviance. `penalty_weights` maps covariates or
    terms to w (others have 1; 0 leaves one unpenalised), rescaled to a mean of 1 as in glmnet. `adaptive`
    divides w by the size of a first fit's coefficient, afresh in each fold.
    """

    def __init__(
        self,
        penalty: float | None = None,
        l1_ratio: float = 1.0,
        penalty_weights: Mapping[str, float] | None = None,
        adaptive: bool = False,
        folds: int = 10,
        seed: int = 0,
    ) -> None:
        check_amount("penalty", penalty or 0)
        check_amount("l1_ratio", l1_ratio, 1)
        self.penalty, self.l1_ratio, self.penalty_weights = penalty, l1_ratio, penalty_weights
        self.adaptive, self.folds, self.seed = adaptive, folds, seed

    def _fit(self, study: Study) -> None:
        self.problem_, self.weights_ = PathProblem(study.target), self._given_weights()
        if self.penalty is None:
            self.penalty_ = float(self.cross_validation_["deviance"].idxmin())
        else:
            self.penalty_ = float(self.penalty)
        point = self.solve_path(self.problem_.whole, np.array([self.penalty_]), tolerance=1e-12)[0]
        self.hazards_ = self.problem_.model(point)

    @cached_property
    def penalties_(self) -> Floats:
        """From the smallest penalty that removes every term (for ridge: nearly) down to almost none."""
        sample = self.problem_.whole
        weights = self._weights(sample)[0]
        penalised = weights > 0
        zeros = np.zeros(len(weights))
        empty = minimize(sample.likelihood, zeros, np.where(penalised, np.inf, 0), FAINT_RIDGE)
        entry = np.abs(empty.last.gradient[penalised]) / weights[penalised] / len(sample.x)
        first = max(float(entry.max(initial=0)) * (1 + 1e-6), 1e-6)
        depth = 0.001 if self.adaptive else 0.005
        if self.study_.target.events <= len(weights):
            depth = 0.05
        return np.geomspace(first / max(self.l1_ratio, 0.001), first * depth, PATH_LENGTH)

    @cached_property
    def path_(self) -> pd.DataFrame:
        """Coefficients in the user's units, with a row for each penalty."""
        path = self.solve_path(self.problem_.whole, self.penalties_, tolerance=1e-6)
        path /= self.problem_.standard.scale
        return pd.DataFrame(path, pd.Index(self.penalties_, name="penalty"), self.encoding_.terms)

    @cached_property
    def cross_validation_(self) -> pd.DataFrame:
        """Partial-likelihood deviance per event and its standard error, with a row for each penalty."""
        folds = tuning_folds(self.study_.target, self.folds, self.seed)
        table = self.problem_.deviance(
            lambda sample: self.solve_path(sample, self.penalties_, PATH_TOLERANCE), folds
        )
        return table.set_axis(pd.Index(self.penalties_, name="penalty"))

    def solve_path(self, sample: Sample, penalties: Floats, tolerance: float) -> Floats:
        """Coefficients on the standard scale, a row for each penalty; each fit starts from the last."""
        weights, spread = self._weights(sample)
        l1 = len(sample.x) * self.l1_ratio * weights
        ridge = len(sample.x) * (1 - self.l1_ratio) * weights * spread
        start: Floats | Evaluation = np.zeros(len(weights))
        path = np.empty((len(penalties), len(weights)))
        for step, penalty in enumerate(penalties):
            path[step], _, start = minimize(
                sample.likelihood, start, penalty * l1, penalty * ridge + FAINT_RIDGE, tolerance
            )
        return path

    def _weights(self, sample: Sample) -> tuple[Floats, Floats]:
        """Each term's weight on the whole cohort's scale, and its standard deviation in this sample."""
        spread = sample.x.std(axis=0)
        spread[spread < 1e-9] = 1.0
        if not self.adaptive:
            return self.weights_ * spread, spread
        pilot = minimize(sample.likelihood, np.zeros(len(spread)), ridge=PILOT_RIDGE * spread**2).point
        return self.weights_ / np.maximum(np.abs(pilot), 1e-8), spread

    def _given_weights(self) -> Floats:
        terms, weights = self.encoding_.terms, np.ones(len(self.encoding_.terms))
        if self.penalty_weights is None:
            return weights
        if not isinstance(self.penalty_weights, Mapping | pd.Series):
            raise InputError("Give penalty_weights by name, such as {'age': 0, 'nodes': 2}.")
        places = {term: slice(at, at + 1) for at, term in enumerate(terms)} | self.encoding_.slices
        for name, weight in self.penalty_weights.items():
            if name not in places:
                raise InputError(f"penalty_weights names '{name}', which is not one of {quoted(places, 20)}.")
            check_amount(f"The penalty weight of '{name}'", weight)
            weights[places[name]] = weight
        return weights / (weights.mean() or 1.0)

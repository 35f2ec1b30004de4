"""What the penalised and the stepwise Cox models share: a path of fits, and its cross-validated deviance."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from transcox_core.data.cohort import Cohort
from transcox_core.data.errors import InputError
from transcox_core.models.cox import ProportionalHazardsFitter
from transcox_core.numerics.arrays import Flags, Floats
from transcox_core.numerics.hazards import HazardModel
from transcox_core.numerics.likelihoods import PartialLikelihood
from transcox_core.numerics.scaling import standardize
from transcox_core.numerics.timeline import read_timeline

MOST_SCORES_AT_ONCE = 2_000_000


class Sample(NamedTuple):
    """Patients to fit to, with their covariates on the whole cohort's standard scale."""

    likelihood: PartialLikelihood
    x: Floats
    exact_times: bool

    @classmethod
    def of(cls, time: Floats, event: Flags, x: Floats) -> "Sample":
        if not time.any():
            raise InputError("Too few patients have a follow-up time above zero to fit this model.")
        timeline = read_timeline(time, event, x)
        return cls(PartialLikelihood(timeline.risk_sets(), x), x, timeline.intervals is None)

    def losses(self, path: Floats) -> Floats:
        """The negative log partial likelihood at each row of `path`."""
        likelihood, parts = self.likelihood, []
        pieces = min(len(path), 1 + len(path) * len(self.x) // MOST_SCORES_AT_ONCE)
        for points in np.array_split(path, pieces):
            scores = points @ likelihood.x
            top = scores.max(axis=1, keepdims=True)
            totals = np.maximum(likelihood.risk.at_risk(np.exp(scores - top)), np.finfo(float).tiny)
            parts.append((np.log(totals) + top) @ likelihood.risk.events - points @ likelihood.event_total)
        return np.concatenate(parts)


class PathProblem:
    """A cohort on the standard scale, along whose path of fits one is to be chosen."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort, self.standard = cohort, standardize(cohort.x)
        self.whole = Sample.of(cohort.time, cohort.event, self.standard.x)

    def deviance(self, fit_path: Callable[[Sample], Floats], held_out: list[Flags]) -> pd.DataFrame:
        """Per event, with its standard error. A fold counts for what it adds to the others' likelihood."""
        added, events = [], np.array([self.cohort.event[fold].sum() for fold in held_out])
        for fold in held_out:
            training = Sample.of(self.cohort.time[~fold], self.cohort.event[~fold], self.standard.x[~fold])
            path = fit_path(training)
            added.append(2 * (self.whole.losses(path) - training.losses(path)))
        return fold_summary(np.array(added), events)

    def model(self, point: Floats) -> HazardModel:
        likelihood = self.whole.likelihood
        return HazardModel(
            point / self.standard.scale,
            self.standard.centre,
            likelihood.risk.ends,
            likelihood.hazards(point).cumsum(),
            steps=self.whole.exact_times,
        )


def fold_summary(totals: Floats, sizes: Floats) -> pd.DataFrame:
    """Mean deviance and its standard error, from each fold's (rows) total for each candidate (columns)."""
    mean = totals.sum(axis=0) / sizes.sum()
    variance = np.average((totals / sizes[:, None] - mean) ** 2, axis=0, weights=sizes)
    return pd.DataFrame({"deviance": mean, "se": np.sqrt(variance / (len(sizes) - 1))})


class PathFitter(ProportionalHazardsFitter):
    """A Cox model chosen from a path. It has no standard errors: the usual ones ignore the choosing."""

    @property
    def summary(self) -> pd.DataFrame:
        coefficients = self.hazards_.coefficients
        with np.errstate(over="ignore"):
            columns = {"coef": coefficients, "exp(coef)": np.exp(coefficients)}
        return pd.DataFrame(columns, pd.Index(self.encoding_.terms, name="covariate"))

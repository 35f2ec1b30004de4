"""The plain Cox models that Trans-Cox is compared with."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from transcox_core.data.cohort import Cohort
from transcox_core.data.errors import InputError, quoted
from transcox_core.models.alignment import Lender, align
from transcox_core.models.base import Fitter, IntervalFitter, coefficient_table, competing_study
from transcox_core.models.study import Study
from transcox_core.numerics.arrays import Flags, Floats
from transcox_core.numerics.cox import CoxFit, fit_cox
from transcox_core.numerics.hazards import Z_95, HazardModel

NO_SOURCE = "A source is needed, and it must mark competing deaths if the target does."


class ProportionalHazardsFitter(Fitter):
    """A model with one coefficient for each term. A term that it could not estimate has NaN."""

    hazards_: HazardModel
    errors_: Floats

    @property
    def params_(self) -> pd.Series:
        return self.summary["coef"]

    @property
    def summary(self) -> pd.DataFrame:
        coefficients = np.where(np.isnan(self.errors_), np.nan, self.hazards_.coefficients)
        return coefficient_table(
            self.encoding_.terms, coefficients, self.errors_, *self.coefficient_interval()
        )

    def coefficient_interval(self) -> tuple[Floats, Floats]:
        return (
            self.hazards_.coefficients - Z_95 * self.errors_,
            self.hazards_.coefficients + Z_95 * self.errors_,
        )

    def survival(self, x: Floats, times: Floats) -> Floats:
        return self.hazards_.survival(x, np.asarray(times, dtype=float))


class CoxFitter(ProportionalHazardsFitter, IntervalFitter):
    """Cox on the target alone: Breslow's fit, or the grouped-time one where times are coarse.

    `as_recorded` keeps Breslow's method for coarse times too. `strict=False` is for resampling: where an
    estimate is infinite or undefined it gives the limiting predictions, as R does, instead of refusing.
    """

    fit_: CoxFit

    def __init__(self, strict: bool = True, as_recorded: bool = False) -> None:
        self.strict, self.as_recorded = strict, as_recorded

    def _fit(self, study: Study) -> None:
        self._estimate(study.target.time, study.target.event, study.target.x)

    def _estimate(self, time: Floats, event: Flags, x: Floats, second_stratum: Flags | None = None) -> None:
        if self.strict and (shortage := shortage_of_events(event, x)):
            raise InputError(shortage)
        self.fit_ = fit = fit_cox(time, event, x, second_stratum, as_recorded=self.as_recorded)
        if self.strict and fit.unbounded.any():
            raise InputError(
                f"A Cox model cannot be estimated: {self._labels(fit.unbounded)} has no finite effect. "
                "A level has no events, a value separates the events, or terms repeat each other."
            )
        self.hazards_, self.log_likelihood_ = fit.model, fit.log_likelihood
        self.errors_ = np.where(
            fit.constant | fit.unbounded, np.nan, np.sqrt(np.abs(fit.covariance.diagonal()))
        )

    def survival(self, x: Floats, times: Floats) -> Floats:
        if (
            self.strict
            and (unseen := self.fit_.constant & ~np.isclose(x, self.hazards_.centre).all(axis=0)).any()
        ):
            raise InputError(
                f"A Cox model cannot be estimated for {self._labels(unseen)}: the cohort has no such patient."
            )
        return super().survival(x, times)

    def survival_interval(self, x: Floats, times: Floats) -> tuple[Floats, Floats]:
        self.survival(x, times[:1])
        return self.fit_.survival_interval(x, times)

    def _labels(self, terms: Flags) -> str:
        return quoted(np.array(self.encoding_.term_labels)[terms])


class PooledCoxFitter(CoxFitter):
    """One Cox model of the target's and the sources' rows together."""

    def _fit(self, study: Study) -> None:
        self._estimate(*_stacked(study))


class StratifiedCoxFitter(CoxFitter):
    """Coefficients from all rows, with a baseline for the target and another for the sources."""

    def _fit(self, study: Study) -> None:
        time, event, x = _stacked(study)
        self._estimate(time, event, x, np.arange(len(time)) >= len(study.target))


class OneSourceFitter(ProportionalHazardsFitter):
    """A model that starts from the source at position `source`."""

    def __init__(self, source: int = 0) -> None:
        self.source = source

    @cached_property
    def competing_(self) -> Self | None:
        if not self.study_.target.has_competing:
            return None
        own = replace(self.study_, sources=(self.study_.sources[self.source],))
        return type(self)().fit_study(competing_study(own))

    def _lender(self, study: Study) -> Lender:
        if self.source >= len(study.sources):
            raise InputError(NO_SOURCE)
        source = study.sources[self.source]
        return align(source, source.effects, study.target)


class SourceCoxFitter(OneSourceFitter):
    """A source's own model, unchanged. It ignores terms that it lacks."""

    def _fit(self, study: Study) -> None:
        lender = self._lender(study)
        effects, terms = lender.effects, len(lender.local)
        self.hazards_ = effects.model() or HazardModel(
            effects.coefficients, np.zeros(terms), np.ones(1), np.zeros(1)
        )
        self.errors_ = np.where(lender.local, np.nan, np.sqrt(effects.covariance.diagonal()))
        self.source_follow_up_ = effects.baseline.follow_up if effects.baseline else None

    def survival(self, x: Floats, times: Floats) -> Floats:
        if self.source_follow_up_ is None:
            raise InputError("The source has no baseline, so it cannot give a risk alone.")
        if np.max(times) > self.source_follow_up_ * (1 + 1e-9):
            raise InputError(f"The source's follow-up ends at {self.source_follow_up_:g}, before this time.")
        return super().survival(x, times)


class RecalibratedCoxFitter(OneSourceFitter):
    """A source's risk score, with its slope and the baseline estimated in the target."""

    def _fit(self, study: Study) -> None:
        lender, target = self._lender(study), study.target
        borrowed = lender.effects.coefficients
        fit = fit_cox(target.time, target.event, (target.x @ borrowed)[:, None])
        if fit.unbounded.any():
            raise InputError("The source's model cannot be recalibrated: the target has too few events.")
        self.slope_ = float(fit.model.coefficients[0])
        self.hazards_ = replace(fit.model, coefficients=self.slope_ * borrowed, centre=target.x.mean(axis=0))
        variance = fit.covariance[0, 0] * borrowed**2 + self.slope_**2 * lender.effects.covariance.diagonal()
        self.errors_ = np.where(lender.local, np.nan, np.sqrt(variance))


def shortage_of_events(event: Flags, x: Floats) -> str:
    """Why these events are too few for any Cox model of `x`; empty if they are not."""
    events, terms = int(event.sum()), int((x != x[0]).any(axis=0).sum())
    if events > terms:
        return ""
    return f"A Cox model cannot be estimated from {events} events with {terms} terms."


def _stacked(study: Study) -> tuple[Floats, Flags, Floats]:
    if not study.sources:
        raise InputError(NO_SOURCE)
    if not study.source_cohorts:
        raise InputError("The source's rows are needed, and there is only a summary.")
    cohorts: list[Cohort] = [study.target, *study.source_cohorts]
    x = np.vstack([cohort.x for cohort in cohorts])
    if (lacking := np.isnan(x).any(axis=0)).any():
        names = quoted(np.array(study.target.encoding.term_labels)[lacking])
        raise InputError(f"Every covariate is needed in both cohorts, and the source lacks {names}.")
    return np.concatenate([c.time for c in cohorts]), np.concatenate([c.event for c in cohorts]), x

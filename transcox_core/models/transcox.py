"""Trans-Cox: a Cox model for a small target cohort that borrows from a source."""

import warnings
from collections.abc import Callable
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from transcox_core.data.cohort import Cohort
from transcox_core.data.encoding import Patients
from transcox_core.data.errors import DataWarning, InputError, quoted
from transcox_core.data.tables import file_content
from transcox_core.models.alignment import Lender, align
from transcox_core.models.base import IntervalFitter, coefficient_table, refusing_failed_fits, two_sided_p
from transcox_core.models.bedside.batch import score_patients
from transcox_core.models.bedside.causes import Causes, event_risk
from transcox_core.models.bedside.prognosis import Prognosis
from transcox_core.models.bedside.setting import Setting
from transcox_core.models.bedside.shareable import Shareable, shareable
from transcox_core.models.bootstrap import resampled_coefficients
from transcox_core.models.penalized import Penalties
from transcox_core.models.risk_model import CauseModel
from transcox_core.models.study import Study
from transcox_core.models.summary import CoxSummary
from transcox_core.models.transfer import Transfer
from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.hazards import Z_95, HazardModel
from transcox_core.numerics.solver import NotConvergedError

MOST_RESAMPLES = 100_000
# Below this total weight, the sources' effects are said to be of no use.
OF_NO_USE = 0.25
# A log hazard ratio for one standard deviation that no real covariate has.
ABSURD_EFFECT = 5.0
NO_ROWS = "This needs the target's rows, which a saved or unfitted model does not hold: fit the model first."


class TransCoxFitter(IntervalFitter):
    """With no arguments, the automatic fit: an average over what may differ between target and source.

    With penalties, one fit at those. `lambda_eta` holds the coefficients to the source's, `lambda_xi` its
    baseline's jumps, and `lambda_drift` (by default the same as `lambda_eta`) the baseline's smooth drift.
    0 frees a part, `inf` borrows it unchanged, and one that is left out is tuned.
    `as_published=True` is the paper's equation 6 exactly, tuned by its BIC.
    """

    hazards_: HazardModel

    def __init__(
        self,
        lambda_eta: float | None = None,
        lambda_xi: float | None = None,
        lambda_drift: float | None = None,
        as_published: bool = False,
    ) -> None:
        for name, value in (
            ("lambda_eta", lambda_eta),
            ("lambda_xi", lambda_xi),
            ("lambda_drift", lambda_drift),
        ):
            if value is not None and not (isinstance(value, Real) and value >= 0):
                raise InputError(f"{name} must be a number, zero or more.")
        if as_published and lambda_drift is not None:
            raise InputError("The published method has no drift, so it takes no lambda_drift.")
        self.lambda_eta, self.lambda_xi, self.lambda_drift = lambda_eta, lambda_xi, lambda_drift
        self.as_published = as_published

    def fit(
        self,
        target: pd.DataFrame,
        duration_col: Any = None,
        event_col: str | None = None,
        source: Any = None,
        **options: Any,
    ) -> Self:
        if not options.get("split") and (source is None or (isinstance(source, list | tuple) and not source)):
            raise InputError("Trans-Cox needs a source: a table, a SourceSummary, or a list of them.")
        return super().fit(target, duration_col, event_col, source, **options)

    def _fit(self, study: Study) -> None:
        target = study.target
        if self.as_published and len(study.sources) > 1:
            raise InputError("The published method takes one source. The default method takes several.")
        lenders = [
            align(source, (self.as_published and source.effects.ungrouped) or source.effects, target)
            for source in study.sources
        ]
        drift = self.lambda_eta if self.lambda_drift is None else self.lambda_drift
        values = zip(
            Penalties._fields,
            (self.lambda_eta, self.lambda_xi, np.inf if self.as_published else drift),
            strict=True,
        )
        given = {name: float(value) for name, value in values if value is not None}
        if lenders:
            self.transfer_ = Transfer(target.time, target.event, target.x, lenders, given, self.as_published)
        else:  # competing deaths that no source records
            self.transfer_ = Transfer(
                target.time, target.event, target.x, [_no_source(target.x.shape[1])], {}
            )
        try:
            self.hazards_ = self.transfer_.hazards
        except (NotConvergedError, np.linalg.LinAlgError):
            _refuse_other_scales(target, lenders)
            raise

    def survival(self, x: Floats, times: Floats) -> Floats:
        return self.hazards_.survival(x, np.asarray(times, dtype=float))

    def survival_interval(self, x: Floats, times: Floats) -> tuple[Floats, Floats]:
        return self.cause_.survival_interval(x, times)

    def coefficient_interval(self) -> tuple[Floats, Floats]:
        return self.cause_.coefficient_interval()

    def risk(self, x: Floats, times: Floats) -> Floats:
        fits = [self] if self.competing_ is None else [self, self.competing_]
        return event_risk([fit.hazards_ for fit in fits], x, np.asarray(times, dtype=float))

    def score_patients(self, patients: Patients, times: ArrayLike) -> pd.DataFrame:
        """Each patient's risks with their 95% intervals, or the reason why the row cannot be scored."""
        return score_patients(self, patients, times)

    def prognosis(self, patient: Patients) -> Prognosis:
        """One patient's outlook. A covariate that is None is averaged over its likely values."""
        return Prognosis(self, patient)

    def save(self, path: str | Path) -> None:
        """Write the model as JSON, with no patient's row or event time."""
        from transcox_core.models.bedside.model_file import write_model  # which imports this module

        Path(path).write_text(write_model(self), encoding="utf-8")
        if note := self.shareable_.note:
            warnings.warn(note, DataWarning, stacklevel=2)

    @staticmethod
    def load(path: str | Path) -> "TransCoxFitter":
        from transcox_core.models.bedside.model_file import read_model

        return read_model(file_content(path)[0])

    # Fitting sets these two, so their code runs only for a model that has no rows.
    @cached_property
    def study_(self) -> Study:  # type: ignore[override]
        raise InputError(NO_ROWS)

    @cached_property
    def transfer_(self) -> Transfer:
        raise InputError(NO_ROWS)

    @cached_property
    def setting_(self) -> Setting:
        return Setting.of(self.study_, self.causes_)

    @cached_property
    def shareable_(self) -> Shareable:
        return shareable(self)

    @cached_property
    def causes_(self) -> Causes:
        return Causes(tuple(fit.cause_ for fit in (self, self.competing_) if fit is not None))

    @cached_property
    def cause_(self) -> CauseModel:
        with refusing_failed_fits():
            return self.transfer_.cause

    @cached_property
    def source_params_(self) -> pd.Series:
        """The coefficients borrowed from; with several sources, their weighted mean."""
        return self._by_term(self.transfer_.source_coefficients, "source")

    @property
    def params_(self) -> pd.Series:
        """Log hazard ratios, in the covariates' own units."""
        return self._by_term(self.hazards_.coefficients, "coef")

    @property
    def eta_(self) -> pd.Series:
        """How far each coefficient is from the source's."""
        return (self.params_ - self.source_params_).rename("eta")

    @cached_property
    def xi_(self) -> pd.Series:
        """The baseline's jumps less the source's drifted ones, by time; in the automatic fit, by cell."""
        transfer = self.transfer_
        if transfer.is_automatic:
            return pd.Series(transfer.automatic.xi, pd.Index(self.hazards_.times, name="time"), name="xi")
        return pd.Series(transfer.single.xi, pd.Index(transfer.problem.times, name="time"), name="xi")

    @property
    def theta_(self) -> pd.Series:
        """The drift of the log baseline hazard from the source's."""
        theta = self.transfer_.automatic.theta if self.transfer_.is_automatic else self.transfer_.single.theta
        return pd.Series(theta, ["level", "tilt", "bend"][: len(theta)], name="theta")

    @cached_property
    def objective_(self) -> float:
        """The negative log-likelihood plus the penalties, of which the automatic fit has none."""
        transfer = self.transfer_
        return (
            transfer.automatic.negative_log_likelihood if transfer.is_automatic else transfer.single.objective
        )

    @cached_property
    def penalties_(self) -> Penalties | None:
        """Those given or tuned; None for the automatic fit."""
        return None if self.transfer_.is_automatic else self.transfer_.single.penalties

    @cached_property
    def differs_(self) -> pd.Series:
        """The chance that each effect differs here from the source's; NaN where one cohort lacks it."""
        return self._by_term(self.transfer_.automatic.differences.terms, "differs")

    @cached_property
    def source_weights_(self) -> pd.Series:
        """How well each source's effects suit the target. What is left of 1 goes to the target alone."""
        weights = self.transfer_.automatic.differences.source_weights
        return pd.Series(weights, [lender.name for lender in self.transfer_.lenders], name="weight")

    @property
    def source_was_useful_(self) -> bool:
        return bool(self.source_weights_.sum() >= OF_NO_USE)

    @property
    def summary(self) -> pd.DataFrame:
        """Coefficients with the model's own intervals, and the errors and p-values that those imply."""
        coefficients, (lower, upper) = self.hazards_.coefficients, self.coefficient_interval()
        towards_zero = np.maximum(
            np.where(coefficients > 0, coefficients - lower, upper - coefficients), 1e-300
        )
        p_values = two_sided_p(Z_95 * coefficients / towards_zero)
        table = coefficient_table(
            self.encoding_.terms, coefficients, (upper - lower) / (2 * Z_95), lower, upper, p_values
        )
        return table.assign(
            **{"source coef": self.source_params_, "eta": self.eta_, "P(differs)": self.differs_}
        )

    def bootstrap(
        self,
        resamples: int = 1000,
        seed: int = 0,
        n_jobs: int = 1,
        progress: Callable[[float], None] | None = None,
    ) -> pd.DataFrame:
        """The paper's standard errors, intervals and p-values, with the counts of resamples used and failed.

        Each resample redraws the target's patients and the source's estimates, and repeats the tuning.
        These intervals leave out the bias of shrinkage, which those in `summary` allow for.
        """
        if not isinstance(resamples, int | np.integer) or not 2 <= resamples <= MOST_RESAMPLES:
            raise InputError(f"The number of resamples must be a whole number from 2 to {MOST_RESAMPLES:,}.")
        draws = resampled_coefficients(self.transfer_, resamples, seed, n_jobs, progress)
        draws = draws[~np.isnan(draws).any(axis=1)]
        if len(draws) < max(2, resamples / 2):
            raise InputError(
                f"{resamples - len(draws)} of {resamples} resamples failed: there are too few events."
            )
        coefficients, errors = self.hazards_.coefficients, draws.std(axis=0, ddof=1)
        table = coefficient_table(
            self.encoding_.terms,
            coefficients,
            errors,
            coefficients - Z_95 * errors,
            coefficients + Z_95 * errors,
        )
        return table.assign(resamples=len(draws), failed=resamples - len(draws))

    def _by_term(self, values: Floats, name: str) -> pd.Series:
        return pd.Series(values, pd.Index(self.encoding_.terms, name="covariate"), name=name, copy=True)


def _refuse_other_scales(target: Cohort, lenders: list[Lender]) -> None:
    for lender in lenders:
        absurd = np.abs(lender.effects.coefficients) * target.x.std(axis=0) > ABSURD_EFFECT
        if absurd.any():
            names = quoted(np.array(target.encoding.term_labels)[absurd])
            raise InputError(
                f"{names} seems to be on another scale in {lender.name}. Check its unit."
            ) from None


def _no_source(terms: int) -> Lender:
    return Lender(
        "None", CoxSummary(np.zeros(terms), np.zeros((terms, terms)), 0, None), np.ones(terms, dtype=bool)
    )

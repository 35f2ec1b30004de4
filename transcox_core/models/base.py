"""The interface that every model shares."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from math import erfc, sqrt
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from transcox_core.data.cohort import Cohort
from transcox_core.data.encoding import Encoding, Patients, as_table
from transcox_core.data.errors import InputError
from transcox_core.models.study import Study, prepare_study
from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.hazards import incidence_from_hazards
from transcox_core.numerics.solver import NotConvergedError

# Where deaths compete, the two causes are played against each other over this many steps.
INCIDENCE_STEPS = 200


class Fitter(ABC):
    """Fit with `fit`; attributes that end in an underscore then hold the results."""

    study_: Study
    encoding_: Encoding
    follow_up_: float
    time_unit_: str | None

    def fit(
        self,
        target: pd.DataFrame,
        duration_col: str | None = None,
        event_col: str | None = None,
        source: Any = None,
        **options: Any,
    ) -> Self:
        """Fit to the target cohort. `source` and `options` are those of `prepare_study`."""
        return self.fit_study(prepare_study(target, duration_col, event_col, source=source, **options))

    def fit_study(self, study: Study) -> Self:
        self._forget()
        target = study.target
        if not target.event.any():
            raise InputError(f"{target.name} has no events, so there is nothing to fit.")
        if not target.time.any():
            raise InputError(f"Every follow-up time in {target.name} is 0.")
        self.study_, self.encoding_, self.time_unit_ = study, target.encoding, target.time_unit
        self.follow_up_ = float(target.time.max())
        try:
            with refusing_failed_fits():
                self._fit(study)
        except InputError:
            self._forget()
            raise
        return self

    @abstractmethod
    def _fit(self, study: Study) -> None: ...

    @abstractmethod
    def survival(self, x: Floats, times: Floats) -> Floats:
        """Times × patients, from encoded rows, as if no competing event existed."""

    def risk(self, x: Floats, times: Floats) -> Floats:
        """The chance of the event by each time; where other deaths compete, its cumulative incidence."""
        if (competing := self.competing_) is None:
            return 1 - self.survival(x, times)
        knots = np.union1d(np.linspace(0, self.follow_up_, INCIDENCE_STEPS + 1), times)
        knots = knots[knots <= np.max(times)]
        parts = []
        for rows in np.array_split(x, 1 + len(x) // 1000):
            own, other = (-np.log(np.maximum(m.survival(rows, knots), 1e-300)) for m in (self, competing))
            parts.append(incidence_from_hazards(own, other)[np.searchsorted(knots, times)])
        return np.hstack(parts)

    @cached_property
    def competing_(self) -> Self | None:
        """The same model of the competing deaths, where the target marks any."""
        if not self.study_.target.has_competing:
            return None
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        try:
            return twin.fit_study(competing_study(self.study_))
        except InputError as error:
            raise InputError(f"For the competing deaths: {error}") from None

    def predict_survival_function(self, patients: Patients, times: ArrayLike | None = None) -> pd.DataFrame:
        """Survival, with a row for each time and a column for each patient."""
        x, horizons, columns = self._read_request(patients, times)
        return pd.DataFrame(self.survival(x, horizons), horizons, columns)

    def predict_risk(self, patients: Patients, times: ArrayLike | None = None) -> pd.DataFrame:
        """The chance of the event, allowing for competing deaths where the data marks them."""
        x, horizons, columns = self._read_request(patients, times)
        return pd.DataFrame(self.risk(x, horizons), horizons, columns)

    def _read_request(self, patients: Patients, times: ArrayLike | None) -> tuple[Floats, Floats, pd.Index]:
        if not hasattr(self, "encoding_"):
            raise InputError("The model has not been fitted: call fit first.")
        table = as_table(patients)
        horizons = np.linspace(0, self.follow_up_, 101) if times is None else times
        return (
            self.encoding_.transform(table),
            checked_times(horizons, self.follow_up_, self.time_unit_),
            table.index,
        )

    def _forget(self) -> None:
        for name in [name for name in vars(self) if name.endswith("_")]:
            del vars(self)[name]


class IntervalFitter(Fitter):
    """A model that knows its uncertainty."""

    @abstractmethod
    def survival_interval(self, x: Floats, times: Floats) -> tuple[Floats, Floats]: ...

    def predict_survival_interval(
        self, patients: Patients, times: ArrayLike | None = None
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The lower and upper ends of the 95% interval, each shaped like `predict_survival_function`."""
        x, horizons, columns = self._read_request(patients, times)
        lower, upper = self.survival_interval(x, horizons)
        return pd.DataFrame(lower, horizons, columns), pd.DataFrame(upper, horizons, columns)


@contextmanager
def refusing_failed_fits() -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):  # an overflow ends as a failure, which is reported once
            yield
    except (NotConvergedError, np.linalg.LinAlgError):
        raise InputError("The fit did not converge, so there is no result. Try fewer covariates.") from None


def checked_times(times: ArrayLike, follow_up: float, unit: str | None) -> Floats:
    try:
        horizons = np.asarray(times, dtype=float).reshape(-1)
    except (TypeError, ValueError):
        raise InputError("The times must be numbers.") from None
    if not len(horizons) or not (horizons >= 0).all():
        raise InputError("Give one or more times, each zero or more.")
    if horizons.max() > follow_up * (1 + 1e-9):
        limit = f"{follow_up:g} {unit or ''}".strip()
        raise InputError(
            f"The time {horizons.max():g} is past the target's follow-up, which ends at {limit}."
        )
    return np.minimum(horizons, follow_up) if horizons.max() > follow_up else horizons


def competing_study(study: Study) -> Study:
    """The study with the competing deaths as its event. Sources that do not mark them are left out."""

    def swapped(cohort: Cohort) -> Cohort:
        assert cohort.competing is not None
        return replace(cohort, event=cohort.competing, competing=None)

    return replace(
        study,
        target=swapped(study.target),
        sources=tuple(replace(s, effects=s.competing, competing=None) for s in study.sources if s.competing),
        source_cohorts=tuple(swapped(cohort) for cohort in study.source_cohorts if cohort.has_competing),
    )


def coefficient_table(
    terms: Sequence[str],
    coefficients: Floats,
    errors: Floats,
    lower: Floats,
    upper: Floats,
    p_values: Floats | None = None,
) -> pd.DataFrame:
    """The columns of a lifelines summary. P-values are Wald's unless given."""
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        columns = {
            "coef": coefficients,
            "exp(coef)": np.exp(coefficients),
            "se(coef)": errors,
            "coef lower 95%": lower,
            "coef upper 95%": upper,
            "exp(coef) lower 95%": np.exp(lower),
            "exp(coef) upper 95%": np.exp(upper),
            "p": two_sided_p(coefficients / errors) if p_values is None else p_values,
        }
    return pd.DataFrame(columns, pd.Index(terms, name="covariate"))


def two_sided_p(z: Floats) -> Floats:
    return np.array([erfc(abs(value) / sqrt(2)) for value in z])

"""A source summary from published tables, and from the answers to what no table states."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

from transcox_core.data.cohort import Cohort
from transcox_core.data.encoding import Encoding
from transcox_core.data.errors import InputError, Question, quoted
from transcox_core.data.options import setting_for
from transcox_core.data.units import standard_unit
from transcox_core.models.published.baseline import Curve, read_curve
from transcox_core.models.published.effects import read_effects
from transcox_core.models.published.matching import TargetColumns, Term
from transcox_core.models.published.notation import Table, as_frame
from transcox_core.models.published.terms import Matches, build_encoding, match_rows
from transcox_core.models.stand_in import StandIn
from transcox_core.models.summary import Baseline, CoxSummary, SourceSummary
from transcox_core.numerics.arrays import Floats

SAME_UNIT = "same"


def summary_from_tables(
    effects: Table,
    baseline: Table | None = None,
    *,
    target: pd.DataFrame | Cohort | None = None,
    baseline_at: str | float | Mapping[str, float] | None = None,
    time_unit: str | None = None,
    events: int | None = None,
    patients: int | None = None,
    terms: Mapping[str, str | Term | None] | None = None,
    reference_levels: Mapping[str, Any] | None = None,
    estimates: str | None = None,
    estimate_column: str | None = None,
    baseline_kind: str | None = None,
    decimal: str | None = None,
    name: str = "Published model",
) -> SourceSummary:
    """A summary from a table of coefficients or hazard ratios and, if there is one, a table of the baseline.

    The rows are matched to the columns and levels of `target`; without it, each row is a numeric column
    of that name. `baseline_at` is "zero", a linear predictor, or each term's value. Whatever else the
    tables leave open raises a Question that names its keyword. docs/summaries.md explains them all.
    """
    rows = read_effects(as_frame(effects, "name", decimal), estimates, estimate_column)
    columns = None if target is None else TargetColumns(target)
    matches = match_rows(rows, columns, terms or {})
    encoding = build_encoding(matches, rows, columns, reference_levels or {})
    per = np.array([term.per for _, term in matches])
    coefficients = np.array([effect.coefficient for effect, _ in matches]) / per
    errors = np.array([effect.standard_error for effect, _ in matches]) / per
    stand_in = StandIn.of(encoding, columns.table if columns else None)
    curve = None if baseline is None else read_curve(as_frame(baseline, "time", decimal), baseline_kind)
    _check_counts(events, patients)
    events = int(events or _implied_events(errors, stand_in, curve))
    covariance = _covariance(errors, stand_in, events)
    lent, unit = None, None
    if curve is not None:
        at = _baseline_position(baseline_at, matches, encoding, coefficients, covariance, stand_in)
        # A linear predictor is placed near the target's mean patient, so it needs that patient.
        at_centre = (
            stand_in.known.all() if isinstance(baseline_at, Real) else not isinstance(baseline_at, str)
        )
        to_typical = (stand_in.mean - at)[stand_in.known] @ coefficients[stand_in.known]
        lent, unit = _baseline(curve, events, at, bool(at_centre), to_typical), _time_unit(time_unit, curve)
    cause = CoxSummary(coefficients, covariance, events, lent)
    return SourceSummary(name, encoding, cause, patients=int(patients) if patients else None, time_unit=unit)


def _check_counts(events: int | None, patients: int | None) -> None:
    for what, count in (("events", events), ("patients", patients)):
        if count is not None and not (isinstance(count, Real) and 1 <= count < 1e12):
            raise InputError(f"The number of {what} must be a whole number from 1.")
    if events and patients and events > patients:
        raise InputError("The source cannot have more events than patients.")


def _implied_events(errors: Floats, stand_in: StandIn, curve: Curve | None) -> int:
    """The number of events, as far as the tables show it; 0 where they do not and nothing depends on it."""
    if np.isnan(errors).any():
        problem = "Not every row has a standard error or an interval. How many events did the source have?"
        raise Question(problem, "events", 1000)
    jumps = int(curve.events_at_steps.sum()) if curve and curve.steps else 0
    if stand_in.known.any():
        implied = np.median((stand_in.covariance_per_event.diagonal() / errors**2)[stand_in.known])
        # The jumps give the exact count, unless times are so coarse that no event stands alone.
        return jumps if jumps / 3 < implied < 1.5 * jumps else max(round(min(implied, 1e9)), 1)
    if curve and not jumps:
        raise Question(
            "How far to trust the baseline depends on its events. How many were there?", "events", 1000
        )
    return jumps


def _covariance(errors: Floats, stand_in: StandIn, events: int) -> Floats:
    if np.isnan(errors).any():
        if not stand_in.known.any():
            raise Question(
                "Standard errors are estimated from the spread of the target's covariates.", "target"
            )
        errors = np.where(np.isnan(errors), stand_in.errors_per_event / math.sqrt(events), errors)
    return stand_in.covariance(errors)


def _baseline_position(
    stated: object,
    matches: Matches,
    encoding: Encoding,
    coefficients: Floats,
    covariance: Floats,
    stand_in: StandIn,
) -> Floats:
    if isinstance(stated, str) and stated == "zero":
        return np.zeros(len(matches))
    if _is_number(stated):
        # Any patient with that linear predictor gives the same model. This one is nearest the target's mean.
        direction = (
            np.where(stand_in.known.all() | ~stand_in.known, covariance.diagonal() ** -1, 0.0) * coefficients
        )
        direction = direction if direction.any() else coefficients / covariance.diagonal()
        shortfall = float(stated) - stand_in.mean @ coefficients
        return stand_in.mean + direction * shortfall / (direction @ coefficients or np.inf)
    if not isinstance(stated, Mapping | pd.Series):
        raise Question(
            "For which patient does the baseline hold? Give 'zero' if all covariates are zero, or the mean "
            "linear predictor, or each term's value. By default R uses the means with 0/1 columns at zero "
            "(fit$means), and lifelines the mean of every column.",
            "baseline_at",
            dict.fromkeys(encoding.terms[:3], ...),
        )
    given = dict(stated)
    at = [
        setting_for(given, name, setting_for(given, effect.name))
        for name, (effect, _) in zip(encoding.terms, matches, strict=True)
    ]
    if lacking := [name for name, value in zip(encoding.terms, at, strict=True) if not _is_number(value)]:
        problem = f"Where does the baseline stand for {quoted(lacking)}? Give each a number, even 0."
        raise Question(problem, "baseline_at", dict.fromkeys(lacking[:3], ...))
    for name, value, (_, term) in zip(encoding.terms, at, matches, strict=True):
        if term.level is not None and not 0 <= value <= 1:
            raise InputError(f"The baseline's value for '{name}' is a share of patients, from 0 to 1.")
    return np.array(at, dtype=float)


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, Real) and abs(float(value)) < 1e30


def _time_unit(stated: str | None, curve: Curve) -> str | None:
    if stated is None and curve.unit is None:
        problem = f"In which time unit is the baseline? Its last time is {curve.times[-1]:g}."
        raise Question(
            f"{problem} Give days, weeks, months, years, or '{SAME_UNIT}' as the target's.",
            "time_unit",
            "days",
        )
    if stated == SAME_UNIT:
        return None
    return standard_unit(stated) if stated else curve.unit


def _baseline(curve: Curve, events: int, at: Floats, at_centre: bool, to_typical: float) -> Baseline:
    """`to_typical` is the linear predictor of the target's mean patient, counted from `at`."""
    steps = curve.steps
    curve = curve if steps else curve.filled_in()
    hazard = curve.cumulative_hazard
    if steps:
        passed = curve.events_at_steps.cumsum()
    else:
        typical = np.clip(np.log(hazard[-1]) + to_typical, -5, 1)
        passed = -np.expm1(-hazard / hazard[-1] * np.exp(typical))
    return Baseline(curve.times, hazard, events * passed / passed[-1], at, curve.times[-1], steps, at_centre)

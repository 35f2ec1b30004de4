"""Whether the target's Cox model has proportional hazards and straight-line effects."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from transcox_core.data.cohort import Cohort
from transcox_core.data.errors import InputError
from transcox_core.models.base import refusing_failed_fits
from transcox_core.models.cox import CoxFitter
from transcox_core.models.study import Study
from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.cox import CoxFit, fit_cox
from transcox_core.numerics.curves import kaplan_meier
from transcox_core.numerics.hazards import Z_95

LEVEL = 0.05
KNOTS = (0.05, 0.35, 0.65, 0.95)  # Harrell's quantiles
FEWEST_VALUES = 5


class Assumptions(NamedTuple):
    """Tables have a row for each covariate. `fails` allows for the number of tests, by Holm's method."""

    proportional: pd.DataFrame  # `trend` is +1 if a one-term effect rises with time, -1 if it falls
    overall_p: float  # of proportional hazards in all covariates together
    linear: pd.DataFrame
    shapes: dict[str, pd.DataFrame]  # log hazard ratio against the median patient, by raw value


def check_assumptions(cohort: Cohort) -> Assumptions:
    """Terms with no finite estimate, such as a level without events, are not tested."""
    fit = CoxFitter(strict=False).fit_study(Study(cohort)).fit_
    if cohort.events <= (~fit.constant).sum() or (fit.constant | fit.unbounded).all():
        raise InputError(
            f"With {cohort.events} events, the target has too few to check this model's assumptions."
        )
    return Assumptions(*_proportional_hazards(cohort, fit), *_linearity(cohort, fit))


def _proportional_hazards(cohort: Cohort, fit: CoxFit) -> tuple[pd.DataFrame, float]:
    """Score tests for effects that change with the Kaplan–Meier curve, as in R's cox.zph."""
    from scipy.special import chdtrc

    likelihood, risk = fit.likelihood, fit.likelihood.risk
    clock = 1 - kaplan_meier(fit.timeline.time, cohort.event).before(risk.ends)
    clock -= np.average(clock, weights=risk.events)
    weights = np.exp(fit.model.coefficients * fit.scale @ likelihood.x)
    totals = risk.at_risk(weights)

    def information(factor: Floats) -> Floats:
        _, curvature, moments = likelihood.derivatives(weights, factor * risk.events / totals)
        return curvature - (moments * (factor * risk.events / totals**2)) @ moments.T

    means = risk.at_risk(likelihood.x * weights) / totals
    score = likelihood.x @ (risk.event * clock[risk.cell]) - means @ (clock * risk.events)
    cross = information(clock)
    variance = information(clock**2) - cross @ np.linalg.pinv(information(clock**0)) @ cross

    def test(terms: np.ndarray) -> tuple[float, int, float]:
        statistic = score[terms] @ np.linalg.pinv(variance[np.ix_(terms, terms)]) @ score[terms]
        return statistic, len(terms), float(chdtrc(len(terms), max(statistic, 0)))

    varying = np.flatnonzero(~fit.constant & ~fit.unbounded)
    rows = {}
    for name, part in cohort.encoding.slices.items():
        if len(terms := varying[(varying >= part.start) & (varying < part.stop)]):
            rows[name] = (*test(terms), np.sign(score[terms[0]]) if len(terms) == 1 else 0.0)
    return _with_failures(rows, "trend"), test(varying)[2]


def _linearity(cohort: Cohort, fit: CoxFit) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """Wald tests of a restricted cubic spline against the straight line."""
    from scipy.special import chdtrc

    rows, shapes, width = {}, {}, cohort.x.shape[1]
    for covariate in cohort.encoding.covariates:
        if covariate.levels:
            continue
        term = cohort.encoding.slices[covariate.name].start
        values = cohort.x[:, term]
        knots = np.unique(np.quantile(values, KNOTS))
        if len(knots) < 3 or len(np.unique(values)) < FEWEST_VALUES:
            continue
        x = np.hstack((cohort.x, _bends(values, knots)))
        try:
            with refusing_failed_fits():
                curved = fit_cox(cohort.time, cohort.event, x)
        except InputError:
            continue  # Too few events for a curve.
        terms = [term, *range(width, x.shape[1])]
        if (curved.unbounded | curved.constant)[terms].any():
            continue
        coefficients, covariance = curved.model.coefficients[terms], curved.covariance[np.ix_(terms, terms)]
        statistic = coefficients[1:] @ np.linalg.solve(covariance[1:, 1:], coefficients[1:])
        rows[covariate.name] = (statistic, len(terms) - 1, float(chdtrc(len(terms) - 1, statistic)))
        low, median, high = np.quantile(values, [0.02, 0.5, 0.98])
        grid = np.append(np.linspace(low, high, 60), median)
        basis = np.column_stack((grid, _bends(grid, knots)))
        basis = basis[:-1] - basis[-1]
        spline = basis @ coefficients
        reach = Z_95 * np.sqrt(np.abs(np.sum(basis @ covariance * basis, axis=1)))
        shapes[covariate.name] = pd.DataFrame(
            {
                "line": basis[:, 0] * fit.model.coefficients[term],
                "spline": spline,
                "lower": spline - reach,
                "upper": spline + reach,
            },
            covariate.raw_number(grid[:-1]),
        )
    return _with_failures(rows), shapes


def _bends(values: Floats, knots: Floats) -> Floats:
    """The terms that a natural cubic spline adds to a straight line."""
    cubes = np.maximum((values[:, None] - knots) / np.ptp(knots), 0) ** 3
    slopes = (cubes[:, :-1] - cubes[:, -1:]) * np.ptp(knots) / (knots[-1] - knots[:-1])
    return slopes[:, :-1] - slopes[:, -1:]


def _with_failures(rows: dict, *more: str) -> pd.DataFrame:
    table = pd.DataFrame(list(rows.values()), list(rows), ["chi_squared", "df", "p", *more], dtype=float)
    ordered = table["p"].sort_values()
    return table.assign(fails=(ordered * np.arange(len(ordered), 0, -1)).cummax() < LEVEL)

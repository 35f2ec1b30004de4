"""The table, curves and sentence that set two cohorts side by side."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from transcox_core.data.cohort import Cohort
from transcox_core.data.errors import quoted
from transcox_core.evaluation.cohort_comparison import Characteristic, CohortComparison
from transcox_core.evaluation.source_check import SourceCheck
from transcox_core.models.summary import SourceSummary
from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.hazards import Z_95
from transcox_core.reporting.bedside.outcome_phrases import survival_title
from transcox_core.reporting.text import MISSING, format_interval, format_number, format_p, format_percent
from transcox_core.reporting.theme import (
    TimeAxis,
    add_numbers_at_risk,
    kaplan_meier_line,
    model_line,
    survival_figure,
)


def comparison_sentence(comparison: CohortComparison) -> str:
    labels = [row.covariate.label for row in comparison.notable]
    mix = f"The cohorts differ most in {quoted(labels[:4])}." if labels else "No covariate differs clearly."
    p = format_p(comparison.log_rank_p)
    test = f"log-rank p {p}" if p.startswith("<") else f"log-rank p = {p}"
    if not comparison.log_rank_p < 0.05:
        return f"{mix} Their rates of {comparison.target.outcome.name} do not differ clearly ({test})."
    direction = "higher" if comparison.log_rank_z > 0 else "lower"
    return f"{mix} Your cohort has a {direction} rate of {comparison.target.outcome.name} ({test})."


def characteristics_table(comparison: CohortComparison) -> pd.DataFrame:
    """As a paper's first table: median (quartiles) for numbers, count (share) for levels."""
    cohorts = comparison.target, comparison.source
    rows = [
        ["Patients", *(f"{len(cohort):,}" for cohort in cohorts)],
        ["Events", *(_count(cohort.events, len(cohort)) for cohort in cohorts)],
    ]
    for characteristic in comparison.characteristics:
        rows += _rows(characteristic)
    columns = ["Characteristic", "Your cohort", "Source", "Standardised difference", "p-value", "Test"]
    return pd.DataFrame([row + [""] * (len(columns) - len(row)) for row in rows], columns=columns)


def _rows(row: Characteristic) -> list[list[str]]:
    covariate = row.covariate
    title = f"{covariate.label} ({covariate.unit})" if covariate.unit else covariate.label
    difference = f"{row.difference:.2f}" if np.isfinite(row.difference) else MISSING
    tested = [difference, format_p(row.p), row.test]
    if not row.levels:
        return [[f"{title}, median (quartiles)", _quartiles(row.target), _quartiles(row.source), *tested]]
    shown = range(len(row.levels)) if covariate.levels else [1]
    signed_row = 1 if len(row.levels) == 2 else 0
    return [
        [f"{title}: {row.levels[i]}", _level(row.target, i), _level(row.source, i)]
        + (tested if i == signed_row else [])
        for i in shown
    ]


def _quartiles(quartiles: Floats | None) -> str:
    if quartiles is None:
        return "Not recorded"
    lower, median, upper = map(format_number, quartiles)
    return f"{median} ({lower} to {upper})"


def _level(counts: Floats | None, position: int) -> str:
    return "Not recorded" if counts is None else _count(counts[position], counts.sum())


def _count(count: float, total: float) -> str:
    return f"{count:,.0f} ({format_percent(count / total)})"


def cohort_curves(comparison: CohortComparison) -> go.Figure:
    """Kaplan–Meier curves with numbers at risk; cumulative incidence where both cohorts mark other deaths."""
    target, source = comparison.target, comparison.source
    axis = TimeAxis.of(target.time_unit, max(target.time.max(), source.time.max()))
    risk = target.competing is not None and source.competing is not None
    figure = survival_figure(axis, f"Risk of {target.outcome.name}" if risk else survival_title(target))
    for model, name, cohort in (("target", "Your cohort", target), ("source", "Source", source)):
        figure.add_trace(
            kaplan_meier_line(cohort.time, cohort.event, axis, model, name, risk, cohort.competing)
        )
    add_numbers_at_risk(figure, {"your cohort": target.time, "source": source.time}, axis)
    return figure


def source_check_figure(check: SourceCheck, target: Cohort) -> go.Figure:
    """The source's prediction for the target's patients, over their Kaplan–Meier curve."""
    axis = TimeAxis.of(target.time_unit, target.time.max())
    figure = survival_figure(axis, survival_title(target), height=360)
    figure.add_trace(kaplan_meier_line(target.time, target.event, axis))
    name = "Predicted for your patients by the source"
    figure.add_trace(model_line("source", axis.shown(check.times), check.survival, name))
    add_numbers_at_risk(figure, {"your cohort": target.time}, axis)
    return figure


def source_effects_table(summary: SourceSummary) -> pd.DataFrame:
    effects = summary.effects
    reach = Z_95 * np.sqrt(effects.covariance.diagonal())
    with np.errstate(over="ignore"):
        ratios = np.exp(effects.coefficients + np.array([[0], [-1], [1]]) * reach).T
    shown = [format_interval(ratio, lower, upper, decimals=3) for ratio, lower, upper in ratios]
    return pd.DataFrame({"Term": summary.encoding.term_labels, "Hazard ratio (95% interval)": shown})

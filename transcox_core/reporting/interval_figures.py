"""Estimates drawn with their intervals, and the guide lines that they are read against."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from transcox_core.data.cohort import Cohort
from transcox_core.reporting.text import chart_text, format_number
from transcox_core.reporting.theme import GREY, Style, base_figure, ratio_axis, row_axis
from transcox_core.reporting.validation_text import model_style

GUIDE = {"color": GREY, "width": 1}


def error_bars(estimate: ArrayLike, lower: ArrayLike, upper: ArrayLike, style: Style) -> dict[str, Any]:
    above, below = np.subtract(upper, estimate), np.subtract(estimate, lower)
    return {"array": above, "arrayminus": below, "color": style.colour, "thickness": 1.5, "width": 0}


def add_guide(figure: go.Figure, axis: str, at: float) -> go.Figure:
    """A thin line across the whole figure, at that value of the axis 'x' or 'y'."""
    other = "y" if axis == "x" else "x"
    ends = {f"{axis}0": at, f"{axis}1": at, f"{other}0": 0, f"{other}1": 1, f"{other}ref": "paper"}
    return figure.add_shape(type="line", line=GUIDE, layer="below", **ends)


def interval_rows(rows: dict[str, dict[str, ArrayLike]], title: str, guide: float, legend: bool) -> go.Figure:
    """Points with intervals: `rows` maps each row's label to each model's (estimate, lower, upper)."""
    models = list(dict.fromkeys(model for row in rows.values() for model in row))
    crowd = max(map(len, rows.values()), default=1)
    figure = base_figure(title, height=110 + 30 * legend + len(rows) * (20 + 14 * crowd))
    for number, model in enumerate(models):
        style = model_style(model)
        places = np.array([at for at, row in enumerate(rows.values()) if model in row])
        estimate, lower, upper = np.array(
            [row[model] for row in rows.values() if model in row], dtype=float
        ).T
        figure.add_scatter(
            x=estimate,
            y=places + (crowd > 1) * 0.7 * (number - (len(models) - 1) / 2) / len(models),
            customdata=np.column_stack((lower, upper)),
            hovertemplate="%{x:.3~r} (%{customdata[0]:.3~r} to %{customdata[1]:.3~r})",
            mode="markers",
            marker=style.point,
            error_x=error_bars(estimate, lower, upper, style),
            name=chart_text(style.label),
            showlegend=legend,
        )
    return add_guide(figure.update_yaxes(row_axis(rows)), "x", guide)


def forest_figure(summaries: dict[str, pd.DataFrame], cohort: Cohort) -> go.Figure:
    """Hazard ratios by method. A number's is for a round step near its spread, so that it can be seen."""
    rows: dict[str, dict[str, ArrayLike]] = {}
    for covariate in cohort.encoding.covariates:
        values, step, suffix = cohort.x[:, cohort.encoding.slices[covariate.name]], 1.0, ""
        if not covariate.levels and not covariate.log and len(np.unique(values)) > 2:
            steps = 10 ** np.floor(np.log10(values.std())) * np.array([1, 2, 5, 10])
            step = float(steps[np.abs(np.log(steps / values.std())).argmin()])
            suffix = f", per {format_number(step)}" if step != 1 else ""
        for term, label in zip(covariate.terms, covariate.term_labels, strict=True):
            rows[label + suffix] = {
                method: np.exp(
                    np.clip(step * summary.loc[term, ["coef", "coef lower 95%", "coef upper 95%"]], -9, 9)
                )
                for method, summary in summaries.items()
            }
    figure = interval_rows(rows, "Hazard ratio, with its 95% interval", 1, legend=True)
    # One vast interval would squeeze all the others, so it runs off the edge instead.
    estimates, *ends = np.array([values for row in rows.values() for values in row.values()], dtype=float).T
    return figure.update_xaxes(ratio_axis(np.append(estimates.clip(0.01, 100), np.clip(ends, 0.1, 10))))

"""Figures of how well models predict."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from transcox_core.evaluation.decision_curves import ACT_ON_ALL
from transcox_core.evaluation.measures import MEASURES
from transcox_core.reporting.interval_figures import GUIDE, add_guide, error_bars, interval_rows
from transcox_core.reporting.theme import (
    GREY,
    Style,
    TimeAxis,
    base_figure,
    model_band,
    model_line,
    ratio_axis,
)
from transcox_core.reporting.validation_text import model_style


def _differences(scores: pd.DataFrame) -> dict[str, ArrayLike]:
    return {str(model): row.to_numpy() for model, row in scores.filter(like="difference").dropna().iterrows()}


def _difference_title(measure: str) -> str:
    """Errors have no landmark, and rankings have chance. A calibration measure has no better side."""
    sides = {None: "← better · {} · worse →", 0.5: "← worse · {} · better →"}
    about = MEASURES[measure]
    return sides.get(about.landmark, "{}").format(f"{about.label} minus the target alone's")


def difference_figure(scores: pd.DataFrame, measure: str) -> go.Figure:
    """Each model's paired difference from Cox on the target alone, from `Comparison.table`."""
    rows = {model_style(model).label: {model: values} for model, values in _differences(scores).items()}
    return interval_rows(rows, _difference_title(measure), 0, legend=False)


def subgroup_figure(scores: dict[str, pd.DataFrame], measure: str) -> go.Figure:
    rows = {group: _differences(table) for group, table in scores.items()}
    return interval_rows(rows, _difference_title(measure), 0, legend=True)


def over_time_figure(
    scores: pd.DataFrame, measure: str, axis: TimeAxis, horizon: float | None = None
) -> go.Figure:
    figure = base_figure(axis.title, MEASURES[measure].label).update_layout(hovermode="x unified")
    for model in scores:
        figure.add_trace(model_line(model_style(str(model)), axis.shown(scores.index), scores[model]))
    if (landmark := MEASURES[measure].landmark) is not None:
        add_guide(figure, "y", landmark)
    if horizon is not None:
        add_guide(figure, "x", horizon / axis.scale)
    return figure.update_xaxes(rangemode="tozero")


def calibration_figure(groups: pd.DataFrame, horizon_words: str) -> go.Figure:
    figure = base_figure(f"Predicted risk by {horizon_words}", "Observed risk", percent=True, height=480)
    top = min(1.0, 1.05 * np.nanmax(groups[["predicted", "upper"]].to_numpy(float), initial=0.05))
    figure.add_scatter(x=[0, top], y=[0, top], mode="lines", line=GUIDE, name="Perfect", hoverinfo="skip")
    for model, rows in groups.groupby("model", sort=False):
        style = model_style(str(model))
        bars = error_bars(rows["observed"], rows["lower"], rows["upper"], style)
        figure.add_trace(
            model_line(style, rows["predicted"], rows["observed"], mode="lines+markers", error_y=bars)
        )
    return figure.update_layout(xaxis_range=[0, top], xaxis_tickformat=".0%", yaxis_range=[0, top])


def decision_figure(curves: pd.DataFrame, horizon_words: str) -> go.Figure:
    figure = base_figure(
        f"Act when the risk by {horizon_words} is at least", "Net benefit per 100 patients", height=440
    )
    everyone = Style("Act on everyone", GREY, "longdash", "circle", 1)
    for name in curves:
        style = everyone if name == ACT_ON_ALL else model_style(str(name))
        figure.add_trace(model_line(style, curves.index, 100 * curves[name]))
    figure.add_scatter(x=[0, curves.index[-1]], y=[0, 0], mode="lines", line=GUIDE, name="Act on no one")
    top = 100 * np.nanmax(curves.to_numpy(), initial=0.01)
    return figure.update_layout(
        hovermode="x unified", xaxis_tickformat=".0%", yaxis_range=[-0.15 * top, 1.05 * top]
    )


def learning_figure(curve: pd.DataFrame) -> go.Figure:
    figure = base_figure(
        "Local patients that the model learned from", "Integrated Brier score (lower is better)"
    )
    for model, rows in curve.groupby("model", sort=False):
        figure.add_trace(model_line(str(model), rows["patients"], rows["estimate"], mode="lines+markers"))
    return figure.update_layout(hovermode="x unified", xaxis_rangemode="tozero")


def shape_figure(shape: pd.DataFrame, label: str) -> go.Figure:
    """A number's effect as the model has it, against a spline that is free to bend."""
    figure = base_figure(label, "Hazard ratio against the median", height=340)
    spline, ratios = Style("Free to bend", GREY, "solid", "circle"), np.exp(shape.clip(-9, 9))
    figure.add_trace(model_band(spline, shape.index, ratios["lower"], ratios["upper"]))
    figure.add_trace(model_line(spline, shape.index, ratios["spline"]))
    figure.add_trace(
        model_line("target", shape.index, ratios["line"], name="As Cox on the target alone has it")
    )
    return figure.update_yaxes(ratio_axis(ratios.clip(0.01, 100)))

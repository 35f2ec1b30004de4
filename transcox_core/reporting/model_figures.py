"""Figures of what a Trans-Cox fit borrowed, and of how that changes with the penalties."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from transcox_core.data.cohort import Cohort
from transcox_core.models.base import IntervalFitter
from transcox_core.models.penalized import SingleFit
from transcox_core.models.transcox import TransCoxFitter
from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.hazards import HazardModel
from transcox_core.reporting.bedside.outcome_phrases import survival_title
from transcox_core.reporting.interval_figures import add_guide
from transcox_core.reporting.model_text import PROBABLY_DIFFERS, penalty_value
from transcox_core.reporting.text import format_percent
from transcox_core.reporting.theme import (
    GREY,
    MOST_POINTS,
    STYLES,
    TimeAxis,
    add_numbers_at_risk,
    base_figure,
    kaplan_meier_line,
    model_band,
    model_line,
    ratio_axis,
    row_axis,
    series_style,
    survival_figure,
)

AVERAGE = "Trans-Cox (automatic average)"
MOST_PATIENTS_AVERAGED = 1000
MOST_PATHS_NAMED = 12
_ZERO = {"symbol": "x-thin", "size": 9, "line": {"color": GREY, "width": 2}}
_ETA_TITLE = "η: log hazard ratio here minus the source's"


def cohort_curves_figure(target: Cohort, models: Mapping[str, HazardModel], axis: TimeAxis) -> go.Figure:
    """Each model's survival, averaged over the target's patients, over their Kaplan–Meier curve."""
    figure = survival_figure(axis, survival_title(target))
    times = np.linspace(0, target.time.max(), 150)
    figure.add_trace(kaplan_meier_line(target.time, target.event, axis))
    for name, model in models.items():
        hazards = model.relative_hazard(target.x)
        if len(hazards) > MOST_PATIENTS_AVERAGED:
            hazards = np.quantile(hazards, (np.arange(MOST_PATIENTS_AVERAGED) + 0.5) / MOST_PATIENTS_AVERAGED)
        figure.add_trace(
            model_line(
                name, axis.shown(times), np.exp(-np.outer(model.baseline(times), hazards)).mean(axis=1)
            )
        )
    add_numbers_at_risk(figure, {"your cohort": target.time}, axis)
    return figure


def precision_figure(model: TransCoxFitter, alone: IntervalFitter, horizon: float) -> go.Figure:
    """A typical patient's survival and its 95% interval, with and without borrowing."""
    axis = TimeAxis.of(model.time_unit_, model.follow_up_)
    x, times = model.setting_.case_mix.typical_row[None], np.linspace(0, horizon, 100)
    figure = survival_figure(axis, survival_title(model.study_.target), height=340)
    for name, fit in (("target", alone), ("transcox", model)):
        lower, upper = fit.survival_interval(x, times)
        figure.add_trace(model_band(name, axis.shown(times), lower[:, 0], upper[:, 0]))
        figure.add_trace(model_line(name, axis.shown(times), fit.survival(x, times)[:, 0]))
    return figure


def evidence_figure(model: TransCoxFitter) -> go.Figure:
    """The chance that the baseline's level and course, and each effect, differ from the source's."""
    found = model.transfer_.automatic.differences
    labels = ["Baseline risk: its level", "Baseline risk: its course", *model.encoding_.term_labels]
    chances = np.append([found.level, found.shape], found.terms)
    figure = _by_row(labels, "Chance that it differs here", height=min(140 + 62 * len(found.terms), 700))
    differs = chances >= PROBABLY_DIFFERS
    figure.add_bar(
        x=np.nan_to_num(chances),
        y=np.arange(len(labels)),
        orientation="h",
        text=["not compared" if np.isnan(chance) else format_percent(chance) for chance in chances],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
        marker_color=np.where(differs, STYLES["transcox"].colour, STYLES["transcox"].tint(0.35)),
    )
    figure.update_layout(bargap=0.45).update_xaxes(range=[0, 1.12], tickformat=".0%", dtick=0.25, tickangle=0)
    return add_guide(figure, "x", PROBABLY_DIFFERS)


def eta_figure(model: TransCoxFitter, fit: SingleFit, style: str) -> go.Figure:
    steps, rows = _steps(model), np.arange(len(fit.eta))
    eta, zero = fit.eta * steps, fit.eta == 0
    # Against the single fit's own source, which with several sources is the best one.
    average = (model.hazards_.coefficients - fit.problem.lender.effects.coefficients) * steps
    figure = _by_row(model.encoding_.term_labels, _ETA_TITLE, height=456)
    figure.add_traces(
        [
            _points(eta[~zero], rows[~zero] - 0.15, STYLES[style].label, STYLES[style].point | {"size": 12}),
            _points(eta[zero], rows[zero] - 0.15, f"Exactly zero ({zero.sum()})", _ZERO),
            _points(average, rows + 0.15, AVERAGE, STYLES["transcox"].point),
        ]
    )
    reach = 1.15 * max(0.1, np.abs(eta).max(), np.abs(average).max())
    return add_guide(figure.update_xaxes(range=[-reach, reach]), "x", 0)


def xi_figure(fit: SingleFit, style: str, axis: TimeAxis) -> go.Figure:
    shown = slice(None, None, 1 + len(fit.xi) // (3 * MOST_POINTS))
    times, xi = axis.shown(fit.problem.times)[shown], fit.xi[shown]
    zero = xi == 0
    figure = base_figure(axis.title, "ξ: extra hazard at an event time", height=340)
    figure.add_traces(
        [
            _points(
                times[~zero],
                xi[~zero],
                f"{STYLES[style].label} ({np.count_nonzero(fit.xi):,})",
                {"color": STYLES[style].colour, "size": 6},
            ),
            _points(
                times[zero],
                xi[zero],
                f"Exactly zero ({np.sum(fit.xi == 0):,})",
                _ZERO | {"size": 6, "line": {"color": GREY, "width": 1}},
            ),
        ]
    )
    reach = 1.1 * (np.abs(xi).max() or 0.01)
    return figure.update_layout(xaxis_rangemode="tozero", yaxis_range=[-reach, reach])


def drift_figure(model: TransCoxFitter, fit: SingleFit, style: str, axis: TimeAxis) -> go.Figure:
    """The baseline hazard here, as a multiple of the source's."""
    automatic = model.transfer_.automatic
    own, lent = (np.diff(each.cumulative, prepend=0.0) for each in (automatic.hazards, automatic.source))
    middles = (automatic.edges[1:] + automatic.edges[:-1]) / 2
    known = middles <= max(
        lender.effects.baseline.follow_up if lender.effects.baseline else 0
        for lender in model.transfer_.lenders
    )
    figure = base_figure(axis.title, "Hazard here, times the source's", height=340)
    borrowed = fit.problem.times <= middles[known].max(initial=0) * 1.05
    figure.add_traces(
        [
            model_line(style, axis.shown(fit.problem.times[borrowed]), fit.drift[borrowed]),
            model_line("transcox", axis.shown(middles[known]), (own / lent)[known], name=AVERAGE),
        ]
    )
    figure.update_yaxes(ratio_axis(np.append(fit.drift[borrowed], (own / lent)[known])))
    return add_guide(figure.update_xaxes(rangemode="tozero"), "y", 1)


def paths_figure(model: TransCoxFitter, path: Sequence[SingleFit], at: float) -> go.Figure:
    """Each coefficient along λη, from the target's own to the source's."""
    ladder, labels = [fit.penalties.eta for fit in path], model.encoding_.term_labels
    figure = _along_ladder(
        ladder, at, "λη: how firmly effects are held to the source's", "Log hazard ratio", 440
    )
    coefficients = np.array([fit.problem.lender.effects.coefficients + fit.eta for fit in path]) * _steps(
        model
    )
    named = np.argsort(-np.ptp(coefficients, axis=0))[:MOST_PATHS_NAMED]
    figure.add_traces(
        [
            model_line(
                series_style(term, label),
                np.arange(len(path)),
                coefficients[:, term],
                showlegend=bool(term in named),
            )
            for term, label in enumerate(labels)
        ]
    )
    return figure.update_layout(legend={"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top"})


def criterion_figure(
    path: Sequence[SingleFit], name: str, title: str, fit: SingleFit, best: SingleFit
) -> go.Figure:
    """The tuning criterion along one penalty, above that of the best single fit."""
    ladder, at = [getattr(each.penalties, name) for each in path], getattr(fit.penalties, name)
    figure = _along_ladder(ladder, at, title, f"{fit.problem.criterion_name} above the best", 300)
    excess = np.array([each.criterion for each in path]) - best.criterion
    here = {"color": STYLES["chosen"].colour, "symbol": "diamond", "size": 13}
    figure.add_traces(
        [
            model_line("single", np.arange(len(path)), excess, showlegend=False, name="Criterion"),
            _points([ladder.index(at)], [fit.criterion - best.criterion], "Your position", here),
        ]
    )
    return figure


def _steps(model: TransCoxFitter) -> Floats:
    """Puts terms on one scale: a standard deviation of a number, or the change from one level to another."""
    x = model.study_.target.x
    return np.where(((x == 0) | (x == 1)).all(axis=0), 1.0, model.transfer_.standard.scale)


def _points(x: Any, y: Any, name: str, marker: dict[str, Any]) -> go.Scatter:
    return go.Scatter(x=x, y=y, name=name, marker=marker, mode="markers", showlegend=True)


def _by_row(labels: Sequence[str], title: str, height: int = 0) -> go.Figure:
    return base_figure(title, height=max(height, 110 + 34 * len(labels))).update_yaxes(row_axis(labels))


def _along_ladder(ladder: Sequence[float], at: float, x_title: str, y_title: str, height: int) -> go.Figure:
    rungs = list(range(len(ladder) - 1, -1, -5))
    figure = base_figure(x_title, y_title, height=height)
    figure.update_xaxes(tickangle=0, tickvals=rungs, ticktext=[penalty_value(ladder[rung]) for rung in rungs])
    return add_guide(figure, "x", ladder.index(at))

"""The paper's simulation figures: each method's estimates against a truth that is known."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from transcox_core.numerics.arrays import Floats
from transcox_core.reporting.interval_figures import add_guide
from transcox_core.reporting.theme import (
    STYLES,
    TimeAxis,
    base_figure,
    model_band,
    model_line,
    survival_figure,
)
from transcox_core.simulation.replicates import (
    Replicates,
    Score,
    curve_times,
    true_curve,
    true_restricted_mean,
)
from transcox_core.simulation.scenarios import Scenario

_YEARS = TimeAxis("years")
MOST_TERMS_SHOWN = 5


def draw_curves_figure(scenario: Scenario, scores: Mapping[str, Score]) -> go.Figure:
    figure = _truth_figure(scenario, 420)
    return figure.add_traces(
        [model_line(name, curve_times(scenario), score.curve) for name, score in scores.items()]
    )


def draw_coefficients_figure(scenario: Scenario, scores: Mapping[str, Score]) -> go.Figure:
    terms = _terms(scenario)
    places = np.arange(len(terms))
    figure = base_figure("Covariate", "Log hazard ratio", height=420)
    truth = np.repeat(scenario.target.coefficients[: len(terms)], 3)
    figure.add_trace(
        model_line("truth", (places[:, None] + [-0.42, 0.42, np.nan]).ravel(), truth, opacity=0.6)
    )
    return _add_points(
        figure, {name: score.coefficients[: len(terms)] for name, score in scores.items()}, terms
    )


def band_figure(result: Replicates, method: str) -> go.Figure:
    """A method's mean curve for the profile patient, with the middle 95% of its draws."""
    times, curves = curve_times(result.scenario), result.scores[method].curve
    lower, upper = np.nanquantile(curves, [0.025, 0.975], axis=0)
    figure = _truth_figure(result.scenario, 280)
    return figure.add_traces(
        [model_band(method, times, lower, upper), model_line(method, times, np.nanmean(curves, axis=0))]
    )


def coefficient_bias_figure(result: Replicates) -> go.Figure:
    truth = np.array(result.scenario.target.coefficients)
    return _boxes(
        result, "coefficients", truth, _terms(result.scenario), "Estimated minus true log hazard ratio"
    )


def baseline_bias_figure(result: Replicates) -> go.Figure:
    truth = result.scenario.target.baseline(np.array(result.scenario.horizons, dtype=float))
    return _boxes(
        result, "baseline", truth, _horizons(result.scenario), "Estimated minus true cumulative hazard"
    )


def error_figure(result: Replicates) -> go.Figure:
    return _boxes(
        result, "error", 0.0, _horizons(result.scenario), "Mean absolute error of survival"
    ).update_yaxes(tickformat=".0%")


def restricted_mean_figure(result: Replicates) -> go.Figure:
    label = f"Over the first {_YEARS.words(max(result.scenario.horizons))}"
    return _boxes(
        result,
        "restricted_mean",
        true_restricted_mean(result.scenario),
        [label],
        "Estimated minus true (years)",
    )


def coverage_figure(result: Replicates) -> go.Figure:
    terms = _terms(result.scenario)
    labels = [*terms, *(f"Survival<br>{words.lower()}" for words in _horizons(result.scenario))]
    covered = {
        name: np.hstack((s.coefficient_covered[:, : len(terms)], s.survival_covered))
        for name, s in result.scores.items()
    }
    return add_guide(_means(covered, labels, "95% intervals that hold the truth"), "y", 0.95)


def sparsity_figure(result: Replicates) -> go.Figure:
    terms = _terms(result.scenario)
    shown = [*range(len(terms)), -1]
    borrowed = {name: score.borrowed[:, shown] for name, score in result.scores.items()}
    return _means(
        borrowed, [*(f"Effect of {term} (η)" for term in terms), "Baseline (ξ)"], "Borrowed unchanged"
    )


def _truth_figure(scenario: Scenario, height: int) -> go.Figure:
    figure = survival_figure(_YEARS, "Survival", height)
    return figure.add_trace(model_line("truth", curve_times(scenario), true_curve(scenario), opacity=0.6))


def _boxes(
    result: Replicates, measure: str, truth: Floats | float, labels: Sequence[str], title: str
) -> go.Figure:
    """Quartiles, with whiskers to the middle 95% of draws, and each method's own marker at the median."""
    figure, medians = base_figure("", title), {}
    for (name, score), x in zip(result.scores.items(), _places(len(result.scores), labels), strict=True):
        gaps = (getattr(score, measure) - truth)[:, : len(labels)]
        low, q1, medians[name], q3, high = np.nanquantile(gaps, [0.025, 0.25, 0.5, 0.75, 0.975], axis=0)
        style = STYLES[name]
        figure.add_box(
            x=x,
            q1=q1,
            median=medians[name],
            q3=q3,
            lowerfence=low,
            upperfence=high,
            line={"color": style.colour, "width": 1},
            fillcolor=style.tint(),
            name=style.label,
            legendgroup=style.label,
            showlegend=False,
            hoverinfo="y",
        )
    return add_guide(_add_points(figure, medians, labels), "y", 0)


def _means(values: Mapping[str, Floats], labels: Sequence[str], title: str) -> go.Figure:
    known = {name: np.ma.masked_invalid(draws).mean(axis=0).filled(np.nan) for name, draws in values.items()}
    known = {name: means for name, means in known.items() if not np.isnan(means).all()}
    lowest = min([0.8, *map(np.nanmin, known.values())])
    figure = base_figure("", title, percent=True).update_yaxes(range=[lowest - 0.04, 1.03])
    return _add_points(figure, known, labels)


def _add_points(figure: go.Figure, values: Mapping[str, Floats], labels: Sequence[str]) -> go.Figure:
    for (name, y), x in zip(values.items(), _places(len(values), labels), strict=True):
        figure.add_trace(model_line(name, x, y, mode="markers", hoverinfo="y+name"))
    return figure.update_xaxes(
        tickvals=list(range(len(labels))), ticktext=labels, tickangle=0, range=[-0.5, len(labels) - 0.5]
    )


def _places(methods: int, labels: Sequence[str]) -> Floats:
    """Where each method (a row) stands around each label."""
    return 0.8 * ((np.arange(methods)[:, None] + 0.5) / methods - 0.5) + np.arange(len(labels))


def _terms(scenario: Scenario) -> list[str]:
    return scenario.target.encoding.terms[:MOST_TERMS_SHOWN]


def _horizons(scenario: Scenario) -> list[str]:
    return [f"At {_YEARS.words(horizon)}" for horizon in scenario.horizons]

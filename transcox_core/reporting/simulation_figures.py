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
    truth = {"symbol": "line-ew", "size": 60, "line": {"color": STYLES["truth"].colour, "width": 3}}
    figure.add_scatter(
        x=places, y=scenario.target.coefficients[: len(terms)], mode="markers", marker=truth, name="Truth"
    )
    for number, (name, score) in enumerate(scores.items()):
        offset = 0.6 * (number - (len(scores) - 1) / 2) / len(scores)
        figure.add_trace(model_line(name, places + offset, score.coefficients[: len(terms)], mode="markers"))
    return figure.update_xaxes(tickvals=places, ticktext=terms)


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
        result, "coefficients", truth, _terms(result.scenario), "Estimated less true log hazard ratio"
    )


def baseline_bias_figure(result: Replicates) -> go.Figure:
    truth = result.scenario.target.baseline(np.array(result.scenario.horizons, dtype=float))
    return _boxes(
        result, "baseline", truth, _horizons(result.scenario), "Estimated less true cumulative hazard"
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
        "Estimated less true (years)",
    )


def coverage_figure(result: Replicates) -> go.Figure:
    terms = _terms(result.scenario)
    labels = [*terms, *(f"Survival {words.lower()}" for words in _horizons(result.scenario))]
    covered = {
        name: np.hstack((s.coefficient_covered[:, : len(terms)], s.survival_covered))
        for name, s in result.scores.items()
    }
    return add_guide(_means(covered, labels, "95% intervals that hold the truth"), "y", 0.95)


def sparsity_figure(result: Replicates) -> go.Figure:
    terms = _terms(result.scenario)
    shown = [*range(len(terms)), -1]
    borrowed = {name: score.borrowed[:, shown] for name, score in result.scores.items()}
    return _means(borrowed, [*(f"{term} (η)" for term in terms), "Baseline (ξ)"], "Borrowed unchanged")


def _truth_figure(scenario: Scenario, height: int) -> go.Figure:
    figure = survival_figure(_YEARS, "Survival", height)
    return figure.add_trace(model_line("truth", curve_times(scenario), true_curve(scenario), opacity=0.6))


def _boxes(
    result: Replicates, measure: str, truth: Floats | float, labels: Sequence[str], title: str
) -> go.Figure:
    """Quartiles, with whiskers to the middle 95% of draws. Methods keep the legend's order within a group."""
    figure = base_figure("", title).update_layout(boxmode="group")
    for name, score in result.scores.items():
        gaps = (getattr(score, measure) - truth)[:, : len(labels)]
        low, q1, median, q3, high = np.nanquantile(gaps, [0.025, 0.25, 0.5, 0.75, 0.975], axis=0)
        style = STYLES[name]
        figure.add_box(
            x=labels,
            q1=q1,
            median=median,
            q3=q3,
            lowerfence=low,
            upperfence=high,
            name=style.label,
            marker_color=style.colour,
        )
    return add_guide(figure, "y", 0)


def _means(values: Mapping[str, Floats], labels: Sequence[str], title: str) -> go.Figure:
    figure, places = base_figure("", title, percent=True), np.arange(len(labels))
    known = {name: np.ma.masked_invalid(draws).mean(axis=0).filled(np.nan) for name, draws in values.items()}
    known = {name: means for name, means in known.items() if not np.isnan(means).all()}
    for number, (name, means) in enumerate(known.items()):
        figure.add_trace(
            model_line(name, places + 0.1 * (number - (len(known) - 1) / 2), means, mode="markers")
        )
    return figure.update_layout(xaxis={"tickvals": places, "ticktext": labels}, yaxis_range=[-0.04, 1.04])


def _terms(scenario: Scenario) -> list[str]:
    return scenario.target.encoding.terms[:MOST_TERMS_SHOWN]


def _horizons(scenario: Scenario) -> list[str]:
    return [f"At {_YEARS.words(horizon)}" for horizon in scenario.horizons]

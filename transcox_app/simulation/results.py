"""One draw against the truth, and then many."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st

from transcox_app.examples import load_example
from transcox_app.jobs import has_job, run_job
from transcox_app.navigation import page
from transcox_app.widgets import show_chart, show_table, side_by_side
from transcox_core.models.transcox import TransCoxFitter
from transcox_core.reporting import simulation_figures as figures
from transcox_core.reporting.model_text import penalty_value
from transcox_core.reporting.text import format_percent
from transcox_core.reporting.theme import STYLES
from transcox_core.simulation.examples import draw_as_example
from transcox_core.simulation.replicates import Replicates, run_replicates, score_draw, score_model
from transcox_core.simulation.scenarios import Scenario

# Lesson 3 describes what about three draws in four show, and the first two are exceptions.
FIRST_DRAW = 2
PENALTIES = [0.0, 2.0, 5.0, 10.0, 15.0, 20.0, 30.0, 50.0, np.inf]
# Each measure's heading, the factor that it is shown at, and its format.
MEASURES = {
    "error": ("Error of survival (percentage points)", 100, ".1f"),
    "error ratio": ("Error, against the target alone's", 1, ".0%"),
    "restricted mean bias": ("Bias of the restricted mean (years)", 1, "z.3f"),
    "survival coverage": ("Survival: intervals that hold the truth", 1, ".0%"),
    "survival width ratio": ("Survival: their width, against the target alone's", 1, ".0%"),
    "coefficient coverage": ("Effects: intervals that hold the truth", 1, ".0%"),
    "coefficient width ratio": ("Effects: their width, against the target alone's", 1, ".0%"),
    "failed": ("Draws not fitted", 1, ".0f"),
}
_BOXES = "The marker is the median. Boxes hold the middle half of the draws, and whiskers 95%."
VIEWS = {
    "Prediction error": ([figures.error_figure], f"Averaged over the target's own patients. {_BOXES}"),
    "Bias": (
        [figures.coefficient_bias_figure, figures.baseline_bias_figure],
        f"Of the effects, and of the baseline. {_BOXES}",
    ),
    "Restricted mean": (
        [figures.restricted_mean_figure],
        f"The example patient's mean time without the event. {_BOXES}",
    ),
    "Coverage": (
        [figures.coverage_figure],
        "An honest interval holds the truth about 95% of the time, which the line marks.",
    ),
    "Sparsity": (
        [figures.sparsity_figure],
        "As published: the share of the differences from the source (η and ξ) that are exactly zero. "
        "The default is an average with no exact zeros, so it shows the chance that the part is the same.",
    ),
}


def show_one_draw(scenario: Scenario, methods: Sequence[str], with_penalty: bool) -> None:
    st.subheader("One draw of synthetic patients", anchor=False)
    with st.container(horizontal=True):
        again = st.button("Draw again", type="primary")
        st.session_state["draw"] = st.session_state.get("draw", FIRST_DRAW) + again
        send = st.button(
            "Open this draw in the other pages", help="It takes the place of any cohort that is loaded."
        )
    study = scenario.draw(st.session_state["draw"])
    if send:
        load_example(draw_as_example(study))
        st.switch_page(page("Model"))
    scores = score_draw(scenario, study, methods)
    if with_penalty:
        label = "Penalty λη on the effects: 0 is the target alone, ∞ the source unchanged"
        penalty = st.select_slider(
            label, PENALTIES, 10.0, format_func=penalty_value, key="lesson-penalty", persist_state="session"
        )
        scores["chosen"] = score_model(
            TransCoxFitter(penalty, np.inf, 0.0).fit_study(study), scenario, study.target.x
        )
    errors = [f"{STYLES[name].label} **{100 * score.error.mean():.1f}**" for name, score in scores.items()]
    st.markdown(f"Error of predicted survival, in percentage points: {' · '.join(errors)}")
    if missing := [STYLES[name].label for name in methods if name not in scores]:
        st.caption(f"Could not be estimated on this draw: {', '.join(missing)}.")
    curves, effects = side_by_side("draw")
    with curves:
        show_chart(figures.draw_curves_figure(scenario, scores), "draw-curves")
        st.caption("The example patient has X2 = 1, X3 = 1 and 0.5 for the other covariates.")
    with effects:
        show_chart(figures.draw_coefficients_figure(scenario, scores), "draw-effects")
        st.caption("X1 to X5 are made-up covariates. The nearer a point is to its grey line, the better.")


def show_many_draws(scenario: Scenario, methods: Sequence[str]) -> None:
    st.subheader("Many draws", anchor=False)
    st.caption("One draw can be luck. Many show how each model does on average.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        draws = st.selectbox(
            "Draws", [50, 100, 200, 500, 1000], 1, width=120, key="draws", persist_state="session"
        )
        settings = (scenario, draws, tuple(methods))
        if not st.button("Run", type="primary") and not has_job("simulation", settings):
            return
    result = run_job(
        "simulation",
        settings,
        lambda progress: run_replicates(scenario, draws, 0, methods, progress),
        "Drawing and fitting",
        per_study=False,
    )
    if result is None:
        return
    st.info(_conclusion(result))
    view = st.segmented_control(
        "Figure",
        ["Curves", *VIEWS],
        default="Curves",
        required=True,
        key="simulation-view",
        persist_state="session",
    )
    if view == "Curves":
        columns = st.columns(3 if len(result.scores) != 4 else 2)
        for number, method in enumerate(result.scores):
            with columns[number % len(columns)]:
                show_chart(figures.band_figure(result, method))
        st.caption("The example patient's mean estimated curve. The band holds 95% of the draws.")
    else:
        drawers, caption = VIEWS[view]
        for draw in drawers:
            show_chart(draw(result))
        st.caption(caption)
    table = result.table().rename(index=lambda method: STYLES[method].label).rename_axis("Model")
    rows = {
        heading: (factor * table[name]).map(f"{{:{form}}}".format, na_action="ignore")
        for name, (heading, factor, form) in MEASURES.items()
    }
    show_table(table, "simulation", shown=pd.DataFrame(rows).T.rename_axis("Measure"))


def _conclusion(result: Replicates) -> str:
    ratios = {name: result.ratio(name, "error") for name in result.scores if name != "target"}
    parts = [
        f"{STYLES[name].label} **{format_percent(ratio)}**"
        for name, ratio in ratios.items()
        if not np.isnan(ratio)
    ]
    if not parts:
        return "Cox on the target alone could not be estimated, so there is nothing to compare with."
    return f"Error over {result.draws:,} draws, if the target alone's is 100%: {' · '.join(parts)}"

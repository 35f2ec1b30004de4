import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from transcox_core import judge, prepare_study, summarize

SCRIPT = str(Path(__file__).parents[2] / "pages" / "validation.py")
HOSTILE = "![x](http://example.org/x.png)"
SECTIONS = {
    "Scores": "Against Cox on the target alone",
    "Calibration": "Are the risks the right size",
    "Decisions": "Would acting on these risks help",
    "Subgroups": "scored within groups",
    "Learning curve": "local patients",
    "Coefficients": "What each model makes",
    "Assumptions": "Proportional hazards",
    "Lasso and trees": "the model keeps",
    "Lesson": "keeps 6 of 8 terms",
}


def page(study, script):
    import runpy
    from unittest.mock import patch

    import streamlit as st

    from transcox_app.state import scoped, set_study
    from transcox_app.validation.run import finished_comparison

    set_study(st.session_state.setdefault("study", study))
    st.session_state["before"] = finished_comparison()
    st.session_state[scoped("validation-section")] = st.session_state.get("section", "Scores")
    with patch("transcox_app.navigation.open_page"):
        runpy.run_path(script)


def opened(study):
    return settled(AppTest.from_function(page, args=(study, SCRIPT), default_timeout=60))


def settled(app):
    app.run()
    while not all(job.finished.is_set() for job in app.session_state["jobs"].values()):
        time.sleep(0.02)
    assert not app.run().exception
    return app


def words(app):
    return " ".join(
        item.value for kind in (app.markdown, app.caption, app.info, app.warning, app.error) for item in kind
    )


@pytest.fixture
def app(target, source):
    target, source = (table.rename(columns={"age": HOSTILE}) for table in (target.head(150), source))
    return opened(prepare_study(target, "time", "event", summarize(source, "time", "event"), warn=False))


def test_every_section_and_model_draws_and_keeps_names_as_text(app):
    assert "rows are needed" in app.info[0].value
    for section, phrase in SECTIONS.items():
        app.session_state["section"] = section
        assert phrase in words(settled(app))
        assert app.get("plotly_chart") and not app.error
        assert HOSTILE not in words(app)
    app.session_state["section"] = "Lasso and trees"
    for model in ("forward", "tree", "forest"):
        next(box for box in settled(app).selectbox if box.label == "Model").set_value(model)
        assert settled(app).get("html") and HOSTILE not in words(app)


def test_a_horizon_needs_no_refit_and_a_new_study_forgets_the_comparison(app, target, source):
    first = settled(app).session_state["before"]
    app.selectbox[0].set_value(600.0)
    second = settled(app).session_state["before"]
    assert (second.horizon, second.held_out is first.held_out) == (600, True)
    app.session_state["study"] = prepare_study(target.tail(100), "time", "event", source, warn=False)
    assert app.run().session_state["before"] is None


def test_either_of_two_sources_can_be_used_alone(target, source):
    app = opened(prepare_study(target.head(150), "time", "event", [source[::2], source[1::2]], warn=False))
    first = settled(app).session_state["before"].score("brier", "source")
    app.radio[0].set_value(1)
    assert settled(settled(app)).session_state["before"].score("brier", "source") != first


def test_a_cohort_with_two_events_is_told_so(target, source):
    few = target.head(60).assign(event=np.arange(60) < 2)
    app = AppTest.from_function(
        page, args=(prepare_study(few, "time", "event", source, warn=False), SCRIPT)
    ).run()
    assert "Too few events to tell" in app.error[0].value


@pytest.mark.parametrize(("events", "finding"), [(3, "too_few_events"), (30, "no_reference")])
def test_a_target_with_fewer_events_than_terms_has_no_score_of_its_own(target, source, events, finding):
    noise = np.random.default_rng(0).normal(size=(len(source), 26))
    target, source = (table.join(pd.DataFrame(noise).add_prefix("gene")) for table in (target, source))
    early = target[(target["event"] == 1) & (target["time"] < 400)]
    few = pd.concat([early.head(events), target[target["event"] == 0].head(100)])
    app = opened(prepare_study(few, "time", "event", summarize(source, "time", "event"), warn=False))
    comparison = settled(app).session_state["before"]
    assert "target" not in comparison.models and judge(comparison).finding == finding
    for section in ("Scores", "Calibration", "Decisions", "Subgroups"):
        app.session_state["section"] = section
        assert f"cannot be estimated from {events} events" in words(settled(app))
        assert not app.error

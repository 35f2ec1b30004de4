import threading

import pytest
from streamlit.testing.v1 import AppTest

from transcox_app import jobs
from transcox_app.jobs import Job


def keeps_results():
    import streamlit as st

    from transcox_app.state import current_study, remember, scoped, set_study

    if st.button("New study") or current_study() is None:
        set_study(object())
    set_study(current_study())
    calls = st.session_state.setdefault("calls", [])
    remember("fit", lambda: calls.append("fit"))
    st.number_input("Age", value=50, key=scoped("age"))


def test_results_and_widgets_last_exactly_as_long_as_their_study():
    app = AppTest.from_function(keeps_results).run()
    app.number_input[0].set_value(70).run()
    assert (len(app.session_state["calls"]), app.number_input[0].value) == (1, 70)
    app.button[0].click().run()
    assert (len(app.session_state["calls"]), app.number_input[0].value) == (2, 50)


def runs_a_job():
    import streamlit as st

    from transcox_app.jobs import run_job
    from transcox_app.state import set_study

    gate, size = st.session_state["gate"], st.number_input("Size", value=1)

    def work(progress):
        while not gate.wait(0.005):
            progress(0.5)
        return size * 2

    if st.button("New study"):
        set_study(object())
    st.text(str(run_job("double", size, work, "Doubling")))


@pytest.fixture
def working():
    app = AppTest.from_function(runs_a_job, default_timeout=30)
    app.session_state["gate"] = threading.Event()
    yield app.run()
    app.session_state["gate"].set()


def only_job(app):
    (job,) = app.session_state["jobs"].values()
    return job


def test_a_job_gives_its_result_on_a_later_run(working):
    assert working.text[0].value == "None"
    working.session_state["gate"].set()
    only_job(working).finished.wait(30)
    assert working.run().text[0].value == "2"


@pytest.mark.parametrize(
    "act",
    [
        lambda app: app.button("double-cancel").click(),
        lambda app: app.button[0].click(),
        lambda app: app.number_input[0].set_value(5),
    ],
    ids=["cancel", "new study", "new settings"],
)
def test_work_that_is_no_longer_wanted_stops(working, act):
    job = only_job(working)
    act(working).run()
    assert job.finished.wait(30) and job.cancelled and job.result is None


def test_work_stops_when_its_visitor_has_left_even_if_it_tolerates_failures(monkeypatch):
    monkeypatch.setattr(jobs, "SECONDS_WITHOUT_VISITOR", 0.01)

    def work(progress):
        while True:
            try:
                progress(0.1)
            except Exception:
                continue

    job = Job(work, wanted=lambda: False, per_study=True)
    assert job.finished.wait(30) and job.cancelled

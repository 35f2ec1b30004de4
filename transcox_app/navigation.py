"""The frame around every page: the menu, the title and links between pages."""

from contextvars import ContextVar

import streamlit as st

from transcox_app.launcher import SITE
from transcox_app.server import protect_patient_data, watch_visitor
from transcox_app.state import current_study
from transcox_app.threads import use_one_blas_thread

QUESTIONS = {
    "Start": "Reliable survival estimates for a small cohort, by borrowing from a large one",
    "Data": "Were my cohort and the source understood, and how do they differ?",
    "Model": "What was borrowed, and what differs here?",
    "Validation": "Does borrowing predict my patients better?",
    "Patient": "What is this patient's risk, and what if something changed?",
    "Simulation": "When does borrowing help, and when does it harm?",
}

_inside_frame = ContextVar("inside_frame", default=False)


def page(name: str) -> st.Page:
    """The page of that title, for `st.page_link` and `st.switch_page`."""
    return st.Page(SITE / "pages" / f"{name.lower()}.py", title=name, default=name == "Start")


def run_app() -> None:
    """Draw the menu and the page that the visitor asked for."""
    protect_patient_data()
    use_one_blas_thread()
    watch_visitor()
    # Streamlit fetches Material icons for the browser tab from another host, so this one is a file.
    st.set_page_config(page_title="Trans-Cox", page_icon=SITE / "pages" / "icon.svg", layout="wide")
    st.logo(SITE / "pages" / "logo.svg")
    st.html(SITE / "pages" / "style.css")
    current = st.navigation([page(name) for name in QUESTIONS], position="top")
    token = _inside_frame.set(True)
    try:
        current.run()
    finally:
        _inside_frame.reset(token)


def open_page(name: str) -> None:
    """Every page's first call: shows its title and the question that it answers."""
    # A fresh server that is asked first for an inner page runs that file without app.py.
    if not _inside_frame.get():
        run_app()
        st.stop()
    st.title("Trans-Cox" if name == "Start" else name, anchor=False)
    study = current_study()
    synthetic = study and name not in ("Start", "Simulation") and "synthetic" in study.target.name.lower()
    st.caption(QUESTIONS[name] + (" :orange-badge[Synthetic patients]" if synthetic else ""))

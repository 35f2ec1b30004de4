import streamlit as st

from transcox_app.navigation import open_page
from transcox_app.state import require_study, scoped
from transcox_app.validation import checks, learners, scores
from transcox_app.validation.run import run_comparison
from transcox_app.validation.settings import choose_settings
from transcox_app.widgets import input_errors

open_page("Validation")
study = require_study()

answer = st.container()
settings = choose_settings(study)
with answer:
    result = run_comparison(study, settings) if settings else None

sections = {
    "Scores": lambda: result and scores.show_scores(result),
    "Calibration": lambda: result and scores.show_calibration(result),
    "Decisions": lambda: result and scores.show_decisions(result),
    "Subgroups": lambda: result and scores.show_subgroups(result),
    "Learning curve": lambda: settings and scores.show_learning_curve(study, settings),
    "Coefficients": lambda: checks.show_coefficients(study, settings.source if settings else 0),
    "Assumptions": lambda: checks.show_assumptions(study),
    "Lasso and trees": lambda: learners.show_learners(study),
    "Textbook lesson": learners.show_lesson,
}
tabs = st.tabs(list(sections), key=scoped("validation-section"), on_change="rerun")
for tab, show in zip(tabs, sections.values(), strict=True):
    if tab.open:
        with tab, input_errors():
            show()

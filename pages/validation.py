from functools import partial

import streamlit as st

from transcox_app.fits import require_source
from transcox_app.navigation import open_page
from transcox_app.state import scoped
from transcox_app.validation import checks, learners, scores
from transcox_app.validation.run import run_comparison
from transcox_app.validation.settings import choose_settings
from transcox_app.widgets import input_errors

open_page("Validation")
study = require_source()

answer = st.container()
settings = choose_settings(study)
with answer:
    result = run_comparison(study, settings) if settings else None

sections = {
    "Scores": result and partial(scores.show_scores, result),
    "Calibration": result and partial(scores.show_calibration, result),
    "Decisions": result and partial(scores.show_decisions, result),
    "Subgroups": result and partial(scores.show_subgroups, result),
    "Learning curve": result and partial(scores.show_learning_curve, study, result.settings),
    "Coefficients": partial(checks.show_coefficients, study, settings.source if settings else 0),
    "Assumptions": partial(checks.show_assumptions, study),
    "Lasso and trees": partial(learners.show_learners, study),
    "Textbook lesson": partial(learners.show_lesson),
}
tabs = st.tabs(list(sections), key=scoped("validation-section"), on_change="rerun")
for tab, show in zip(tabs, sections.values(), strict=True):
    if tab.open:
        with tab, input_errors():
            if show:
                show()
            else:
                st.caption("This shows once the models have been compared.")

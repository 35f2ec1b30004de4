from collections.abc import Callable
from functools import partial

import streamlit as st

from transcox_app.fits import require_source
from transcox_app.navigation import open_page
from transcox_app.state import scoped
from transcox_app.validation import checks, learners, scores
from transcox_app.validation.run import Result, run_comparison
from transcox_app.validation.settings import choose_settings
from transcox_app.widgets import input_errors

open_page("Validation")
study = require_source()

answer = st.container()
settings = choose_settings(study)
with answer:
    result = run_comparison(study, settings) if settings else None

views: dict[str, Callable[[Result], None]] = {
    "Scores": scores.show_scores,
    "Calibration": scores.show_calibration,
    "Decisions": scores.show_decisions,
    "Subgroups": scores.show_subgroups,
    "Learning curve": partial(scores.show_learning_curve, study),
}
sections: dict[str, Callable[[], None]] = {
    **{name: partial(view, result) if result else scores.show_waiting for name, view in views.items()},
    "Coefficients": partial(checks.show_coefficients, study, settings.source if settings else 0),
    "Assumptions": partial(checks.show_assumptions, study),
    "Lasso and trees": partial(learners.show_learners, study),
    "Lesson": learners.show_lesson,
}
tabs = st.tabs(list(sections), key=scoped("validation-section"), on_change="rerun")
for tab, show in zip(tabs, sections.values(), strict=True):
    if tab.open:
        with tab, input_errors():
            show()

"""The current study's fitted models, each fitted once, and the penalties that the user has adopted."""

from typing import TypeVar

import streamlit as st

from transcox_app.navigation import page
from transcox_app.state import remember, require_study, scoped
from transcox_core.data.errors import InputError
from transcox_core.models.base import Fitter
from transcox_core.models.cox import CoxFitter, SourceCoxFitter
from transcox_core.models.penalized import Penalties
from transcox_core.models.study import Study
from transcox_core.models.transcox import TransCoxFitter

F = TypeVar("F", bound=Fitter)


def require_source() -> Study:
    """The current study. If it has no source, says so and stops the page."""
    study = require_study()
    if not study.sources:
        st.info("Your cohort is ready, but there is no source to borrow from yet.")
        st.page_link(page("Data"), label="Add a source", icon=":material/upload:")
        st.stop()
    return study


def automatic_model(study: Study) -> TransCoxFitter:
    return remember("automatic model", lambda: TransCoxFitter().fit_study(study))


def adopted_penalties() -> Penalties | None:
    return st.session_state.get(scoped("adopted penalties"))


def adopt_penalties(penalties: Penalties | None) -> None:
    st.session_state[scoped("adopted penalties")] = penalties


def model_in_use(study: Study) -> TransCoxFitter:
    """The model behind patients' risks: the automatic one, until the user adopts other penalties."""
    if (penalties := adopted_penalties()) is None:
        return automatic_model(study)
    return remember(("adopted model", penalties), lambda: TransCoxFitter(*penalties).fit_study(study))


def target_alone(study: Study) -> CoxFitter | InputError:
    """Cox on the target alone, or why it cannot be estimated."""
    return remember("target alone", lambda: _fitted(CoxFitter(), study))


def source_alone(study: Study) -> SourceCoxFitter | InputError:
    """The model of the source that suits the target best."""
    best = int(automatic_model(study).source_weights_.argmax())
    return remember("source alone", lambda: _fitted(SourceCoxFitter(best), study))


def _fitted(fitter: F, study: Study) -> F | InputError:
    try:
        return fitter.fit_study(study)
    except InputError as error:
        return error.with_traceback(None)

"""The Data page's answer: ready or not, and what to know before going on."""

import streamlit as st

from transcox_app.data.controls import asked_for, show_problem
from transcox_app.data.covariates import COVARIATE_QUESTIONS
from transcox_app.data.workspace import Workspace, workspace
from transcox_app.navigation import page
from transcox_app.widgets import plain
from transcox_core.models.study import Study


def show_status() -> None:
    space = workspace()
    if space.study and space.study.sources:
        show_ready(space.study)
    elif space.problem and not _is_asked_below(space):
        show_problem(space.problem)
    else:
        st.info(_next_step(space), icon=":material/arrow_downward:")
    if space.study:
        if space.study.sources and not space.study.target.time_unit:
            st.info("Choose the time unit in step 1, so that results can be given in years and months.")
        show_notes(space.study)


def show_ready(study: Study) -> None:
    target, sources = study.target, study.sources
    counts = [source.patients or 0 for source in sources]
    lender = f"{sum(counts):,} patients" if all(counts) else "a published model"
    if len(sources) > 1:
        lender = f"{len(sources)} sources" + (f" with {lender}" if all(counts) else "")
    covariates = len(target.encoding.covariates)
    st.success(
        f"**Ready.** Your {len(target):,} patients, with {target.events:,} events, can borrow from {lender}, "
        f"using {covariates} covariate{'s' * (covariates != 1)}.",
        icon=":material/check_circle:",
    )
    with st.container(horizontal=True):
        st.page_link(page("Model"), label="See the model", icon=":material/arrow_forward:")
        st.page_link(page("Patient"), label="Get a patient's risk", icon=":material/person:")


def show_notes(study: Study) -> None:
    if study.notes:
        notes = "".join(f"\n- {plain(note)}" for note in study.notes)
        st.warning(f"**Check before you rely on the results**{notes}")


def _is_asked_below(space: Workspace) -> bool:
    beside_its_file = any(slot.problem for slot in (space.target, *space.sources))
    return beside_its_file or (bool(space.reasons) and asked_for(space.problem) in COVARIATE_QUESTIONS)


def _next_step(space: Workspace) -> str:
    if space.target.is_empty:
        return "Upload your patients, and a larger cohort to borrow from. The Start page has examples."
    if space.target.problem or space.target.question:
        return "Step 1 needs your answer before anything is fitted."
    if (
        any(slot.problem or slot.question for slot in space.sources)
        or space.options.get("split", [0, 1])[1] == []
    ):
        return "Step 2 needs your answer before anything is fitted."
    if space.problem:
        return "Step 3 needs your answer before anything is fitted."
    if space.published:
        return "Describe the published model in step 4."
    return "Your patients are read. Now add a source to borrow from, in step 2."

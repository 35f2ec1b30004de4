"""The fourth step, when the source is a published model."""

import streamlit as st

from transcox_app.data.published import published_summary
from transcox_app.data.uploads import offer_file
from transcox_app.data.workspace import workspace
from transcox_app.navigation import page
from transcox_app.widgets import input_errors


def show_published() -> None:
    space = workspace()
    if space.published is None or not space.reasons:
        return
    st.subheader("4. The published model", anchor=False)
    summary = None
    with input_errors():
        summary = published_summary(space.target_alone())
    if summary is not space.published.content:
        space.published.content, space.published.choices.file = summary, "published-model.json"
        space.published.name = summary.name if summary else ""
        space.change()
        st.rerun()
    if summary:
        with st.container(horizontal=True, vertical_alignment="center"):
            if space.study:
                st.page_link(page("Model"), label="See the model", icon=":material/arrow_forward:")
            offer_file(space.published, "Keep this source as a summary file")

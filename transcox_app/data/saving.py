"""What can be taken away from the Data page and brought back: the choices, and summaries to lend."""

import streamlit as st

from transcox_app.data.share import offer_summary
from transcox_app.data.uploads import uploader
from transcox_app.data.workspace import clear_workspace, workspace
from transcox_app.widgets import plain
from transcox_core.data.choices import Choices


def show_saving() -> None:
    space = workspace()
    st.subheader("Keep and share", anchor=False)
    with st.expander("Save these choices, or restore saved ones", icon=":material/save:"):
        st.markdown(
            "The file holds this page's choices, and no patients. Restore it before or after you upload the "
            "same files, or next year's."
        )
        if space.study:
            st.download_button(
                "Download choices",
                space.choices().to_json(),
                file_name="transcox-choices.json",
                mime="application/json",
                on_click="ignore",
                icon=":material/download:",
            )
        uploader("Saved choices", "choices", lambda data, _: workspace().restore(Choices.from_json(data)))
        if space.target.restored:
            waiting = " They apply as soon as you upload the files." if space.target.is_empty else ""
            st.success(f"The choices are restored.{waiting}")
    if space.study:
        for cohort in space.study.source_cohorts if space.study.sources else [space.study.target]:
            whose = (
                f"the {cohort.name.lower()}" if cohort.name in ("Target", "Source") else plain(cohort.name)
            )
            with st.expander(f"Make a summary of {whose}, to lend without its rows", icon=":material/share:"):
                offer_summary(cohort)
    if not all(slot.is_empty for slot in (space.target, *space.sources)):
        st.button("Clear all data", on_click=clear_workspace, type="tertiary", icon=":material/delete:")

"""Opening a saved model, which gives the Patient page with no data."""

from typing import NamedTuple

import streamlit as st

from transcox_app.navigation import page
from transcox_app.state import scoped
from transcox_app.widgets import input_errors
from transcox_core.data.versioned_json import MAX_DOCUMENT_BYTES
from transcox_core.models.bedside.model_file import read_model
from transcox_core.models.transcox import TransCoxFitter


class OpenedModel(NamedTuple):
    identity: str
    file_name: str
    model: TransCoxFitter


def opened_model() -> OpenedModel | None:
    """It stands before the visitor's own study, which is kept, until it is closed or new data comes."""
    return st.session_state.get(scoped("opened model"))


def close_model() -> None:
    st.session_state.pop(scoped("opened model"), None)


def offer_opening() -> None:
    """An uploader that leads to the Patient page. A file that is refused changes nothing."""
    file = st.file_uploader(
        "Open a saved model",
        key=f"model-file-{st.session_state.get('models opened', 0)}",
        max_upload_size=MAX_DOCUMENT_BYTES // 10**6,
        help="A model.json saved from the Patient page or by transcox fit. It needs no data.",
    )
    if file is None:
        return
    with input_errors():
        st.session_state[scoped("opened model")] = OpenedModel(
            file.file_id, file.name, read_model(file.getvalue())
        )
        st.session_state["models opened"] = st.session_state.get("models opened", 0) + 1
        st.switch_page(page("Patient"))

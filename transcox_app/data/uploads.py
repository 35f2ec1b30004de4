"""Taking files in. The uploader is emptied at once: the workspace keeps what was read."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from transcox_app.data.controls import action, asked_for, pick_one, show_problem
from transcox_app.data.slot import Slot
from transcox_app.data.workspace import workspace
from transcox_app.state import set_study
from transcox_app.widgets import plain
from transcox_core.data.errors import InputError
from transcox_core.data.tables import read_table
from transcox_core.models.summary import SourceSummary
from transcox_core.models.summary_file import write_summary
from transcox_core.reporting.text import spreadsheet_csv

_READ_AT_ONCE_BYTES = 2_000_000
_DECIMALS = {".": "A point: 1,475 is over a thousand", ",": "A comma: 1,475 is about one and a half"}


def uploader(label: str, place: str, accept: Callable[[bytes, str], None], **settings: Any) -> None:
    """`accept` takes the file's bytes and name. An InputError from it is shown, and nothing changes."""
    state = st.session_state.setdefault(f"data-upload-{place}", {"count": 0, "error": None})
    key = f"data-upload-{place}-{state['count']}"

    def take() -> None:
        if (file := st.session_state.get(key)) is None:
            return
        state["count"] += 1
        if file.size > _READ_AT_ONCE_BYTES:  # The visitor may move on before it is read.
            set_study(None)
        try:
            workspace().change(partial(accept, file.getvalue(), file.name))
        except InputError as error:
            state["error"] = str(error)

    st.file_uploader(label, key=key, on_change=take, **settings)
    if state["error"]:
        st.error(plain(state["error"]))
        state["error"] = None


def accept_target(data: bytes, file: str) -> None:
    space = workspace()
    previous, space.target = space.target, space.target.with_upload(data, file, is_source=False)
    if previous.name:  # An example gives way altogether.
        st.session_state.pop("example", None)
        space.sources = [slot for slot in space.sources if not slot.name] or [Slot()]
    if previous.name or not (previous.restored or previous.is_empty or previous.is_copied_by(space.target)):
        space.options = {}


def accept_source(slot: Slot, data: bytes, file: str) -> None:
    sources = workspace().sources
    uploaded = slot.with_upload(data, file, is_source=True)
    if slot in sources:
        sources[sources.index(slot)] = uploaded
    else:
        sources.append(uploaded)


def file_controls(slot: Slot, remove: Callable[[], None]) -> None:
    """The file's name, and whatever must be said before it can be read."""
    with st.container(horizontal=True, vertical_alignment="center"):
        rows = f" · {len(slot.content):,} rows" if slot.columns else ""
        st.markdown(f":material/description: **{plain(slot.title)}**{rows}", width="stretch")
        if slot.name:
            offer_file(slot)
        action("Remove", f"remove-{slot.key}", remove, type="tertiary", icon=":material/close:")
    options = slot.choices.file_options
    if slot.question:
        show_problem(slot.question)
    if len(slot.sheets) > 1:
        save = partial(_reread, slot, "sheet")
        pick_one("Sheet", f"sheet-{slot.key}", slot.sheets, options.get("sheet"), save)
    if "decimal" in options or "decimal" in map(asked_for, (slot.question, workspace().problem)):
        save = partial(_reread, slot, "decimal")
        pick_one(
            "Decimal mark",
            f"decimal-{slot.key}",
            _DECIMALS,
            options.get("decimal"),
            save,
            format_func=_DECIMALS.get,
        )
    if slot.title.lower().endswith(".sas7bdat"):
        uploader(
            "Value labels (a SAS format catalogue)", f"formats-{slot.key}", partial(_add_catalogue, slot)
        )


def offer_file(slot: Slot, label: str = "Download") -> None:
    """A download of a table or a model that was not uploaded, so that the analysis can be repeated."""
    content = slot.content
    st.download_button(
        label,
        lambda: write_summary(content) if isinstance(content, SourceSummary) else spreadsheet_csv(content),
        file_name=slot.choices.file,
        key=f"data-download-{slot.key}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def _reread(slot: Slot, option: str, value: str) -> None:
    if option == "sheet" and slot.content is not None:  # Another sheet is another table.
        slot.choices.reading = {}
        if slot is workspace().target:
            workspace().options = {}
    slot.choices.file_options[option] = value
    slot.reread(slot is not workspace().target)


def _add_catalogue(slot: Slot, data: bytes, file: str) -> None:
    read_table(slot.data, name=slot.title, value_labels=data)  # A bad catalogue stops here.
    slot.catalogue = data
    slot.reread(slot is not workspace().target)

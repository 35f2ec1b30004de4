"""The validation cohort: an uploaded file, or the patients that an example keeps aside."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from transcox_app.data.controls import show_problem
from transcox_app.examples import current_example
from transcox_app.state import remember, scoped
from transcox_app.widgets import plain
from transcox_core.data.cells import Cells
from transcox_core.data.cohort import Cohort
from transcox_core.data.errors import InputError, Question
from transcox_core.data.guesses import MOST_EVENT_VALUES
from transcox_core.data.tables import read_table, sheet_names
from transcox_core.data.units import DAYS_IN
from transcox_core.models.study import Study


@dataclass(frozen=True)
class _Upload:
    identity: str
    name: str
    content: bytes


def choose_validation_cohort(study: Study) -> Cohort | None:
    """None until there is one that could be read."""
    upload, example = _current_upload(), current_example()
    try:
        if upload:
            cohort = _read_upload(study, upload)
        elif example and (table := example.validation) is not None:
            cohort = remember("kept aside", lambda: study.read_cohort(table, "The example's other patients"))
        else:
            st.info("Upload other patients, with the same columns as the target, to test the models on them.")
            return None
    except InputError as error:
        show_problem(error)
        if isinstance(error, Question):
            st.caption("Answer under *How this file is read*, or correct the file and upload it again.")
        return None
    left_out = "".join(f" Left out: {count:,} ({reason})." for reason, count in cohort.flow.left_out)
    st.caption(
        plain(
            f"{cohort.name}: {len(cohort):,} of {cohort.flow.read:,} rows used.{left_out} {cohort.reading}."
        )
    )
    return cohort


def _current_upload() -> _Upload | None:
    """An uploader forgets its file on a page switch, so the file is kept beside it."""
    count = st.session_state.get("validation-uploads", 0)
    key = f"validation-uploader-{count}"
    st.file_uploader("Validation cohort", key=key, on_change=_keep, args=(key, count))
    if refusal := st.session_state.pop("validation-refusal", None):
        st.error(plain(refusal))
    if upload := st.session_state.get("validation-file"):
        st.button(
            plain(f"Remove {upload.name}"), on_click=st.session_state.pop, args=("validation-file", None)
        )
    return upload


def _keep(key: str, count: int) -> None:
    """Take the file and empty the uploader. One that is no table leaves the last in place."""
    if (file := st.session_state.get(key)) is None:
        return
    st.session_state["validation-uploads"] = count + 1
    upload = _Upload(file.file_id, file.name, file.getvalue())
    try:
        with suppress(Question):
            _table(upload)
        st.session_state["validation-file"] = upload
    except InputError as error:
        st.session_state["validation-refusal"] = str(error)


def _table(upload: _Upload, sheet: str | None = None, decimal: str | None = None) -> pd.DataFrame:
    key = (upload.identity, sheet, decimal)
    return remember(key, lambda: read_table(upload.content, sheet, decimal, name=upload.name))


def _read_upload(study: Study, upload: _Upload) -> Cohort:
    def ask(label: str, options: list[Any], widget: Any = st.selectbox, **more: Any) -> Any:
        key = scoped(f"validation-{upload.identity}-{label}")
        placeholder = "Automatic" if options else "First choose the event column"
        return widget(label, options, placeholder=placeholder, key=key, persist_state="session", **more)

    with st.expander("How this file is read"):
        with st.container(horizontal=True):
            sheets = remember(("sheets", upload.identity), lambda: sheet_names(upload.content, upload.name))
            sheet = ask("Sheet", sheets, index=None) if len(sheets) > 1 else None
            decimal = ask("Decimal mark", [".", ","], index=None)
            unit = ask("Time unit", list(DAYS_IN), index=None)
            order = ask("Dates start with the", ["day", "month"], index=None)
        source = (upload.identity, sheet, decimal)
        table = _table(upload, sheet, decimal)
        with st.container(horizontal=True):
            time = ask("Time, or its two dates", list(table.columns), st.multiselect, max_selections=2)
            event = ask("Event column", list(table.columns), index=None)
        with st.container(horizontal=True):
            values = remember((*source, event), lambda: _values(table, event))
            chosen = {
                name: ask(label, values, st.multiselect, disabled=not values)
                for name, label in (
                    ("event_value", "Event"),
                    ("competing_value", "Death from another cause"),
                    ("censored_value", "Censored"),
                )
            }
    answers = {"duration_col": time, "event_col": event, "time_unit": unit, **chosen}
    reading = {name: answer for name, answer in answers.items() if answer}
    if order:
        reading["day_first"] = order == "day"
    return remember((*source, repr(reading)), lambda: study.read_cohort(table, upload.name, **reading))


def _values(table: pd.DataFrame, column: str | None) -> list[Any]:
    return [] if column is None else sorted(Cells.of(table[column]).levels.texts)[:MOST_EVENT_VALUES]

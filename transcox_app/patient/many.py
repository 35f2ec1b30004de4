"""Risks for a file of patients."""

import pandas as pd
import streamlit as st

from transcox_app.patient.bedside import Bedside
from transcox_app.patient.outlook import show_cautions
from transcox_app.state import remember
from transcox_app.widgets import plain, show_table
from transcox_core.data.errors import InputError, Question
from transcox_core.data.tables import read_table, sheet_names
from transcox_core.models.bedside.batch import with_scores
from transcox_core.reporting.bedside.statements import batch_sentence, model_cautions
from transcox_core.reporting.text import format_percent, spreadsheet_csv

MOST_SHOWN = 200


def show_many(bedside: Bedside, horizon: float) -> None:
    model, words = bedside.model, bedside.words
    st.markdown(
        "Upload a table with one row for each patient. Other columns, such as an identifier, are kept."
    )
    st.download_button(
        "Download a template",
        lambda: spreadsheet_csv(pd.DataFrame([words.setting.case_mix.typical])),
        "patients.csv",
        "text/csv",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
    if (upload := _upload(bedside)) is None:
        return
    offered = {words.when(time): float(time) for time in words.round_horizons}
    key = bedside.key("more horizons")
    more = st.multiselect(
        "Further horizons", list(offered), key=key, placeholder="None", width=340, persist_state="session"
    )
    times = sorted(({name: offered[name] for name in more} | {words.when(horizon): horizon}).values())
    identity, table = _read(bedside, *upload)

    def score() -> tuple[str, pd.DataFrame]:
        scores = model.score_patients(table, times)
        names = [
            name
            for when in map(words.when, times)
            for name in (f"Risk by {when}{words.proviso}", f"Lower 95%, {when}", f"Upper 95%, {when}")
        ]
        scores.columns = [*names, "Problem", "Caution"]
        return batch_sentence(scores["Problem"], words), with_scores(table, scores)

    sentence, scored = remember(("scored", identity, model, *times), score)
    st.markdown(f"**{plain(sentence)}**")
    show_cautions(model_cautions(words, max(times)))
    first = scored.head(MOST_SHOWN)
    risks = first.iloc[:, table.shape[1] : -2].map(format_percent)
    show_table(
        scored, "risks", shown=pd.concat([first.iloc[:, :1], risks, first.iloc[:, -2:].fillna("")], axis=1)
    )
    if len(scored) > MOST_SHOWN:
        st.caption(
            f"These are the first {MOST_SHOWN} patients. The download has them all, with every column."
        )


def _upload(bedside: Bedside) -> tuple[str, str, bytes] | None:
    """An uploader forgets its file when it is hidden, so the file is kept beside it."""
    state, key = st.session_state, bedside.key("uploader")

    def keep() -> None:
        file = state[key]
        state["patients to score"] = file and (file.file_id, file.name, file.getvalue())

    file = st.file_uploader("Patients to score", key=key, on_change=keep)
    if (upload := state.get("patients to score")) and not file:
        st.button(plain(f"Remove {upload[1]}"), on_click=state.pop, args=("patients to score", None))
    return upload


def _read(bedside: Bedside, identity: str, name: str, content: bytes) -> tuple[object, pd.DataFrame]:
    def ask(label: str, options: list[str]) -> str | None:
        return st.selectbox(
            label, options, None, key=bedside.key(f"{identity}-{label}"), persist_state="session"
        )

    def read(decimal: str | None) -> pd.DataFrame | Question:
        try:
            return read_table(content, sheet, decimal, name=name)
        except Question as question:
            return question.with_traceback(None)

    sheets = remember(("sheets", identity), lambda: sheet_names(content, name))
    sheet, decimal = ask("Sheet", sheets) if len(sheets) > 1 else None, None
    table = remember((identity, sheet, None), lambda: read(None))
    if (
        isinstance(table, Question)
        and table.argument == "decimal"
        and (decimal := ask("Decimal mark", [".", ","]))
    ):
        table = remember((identity, sheet, decimal), lambda: read(decimal))
    if isinstance(table, Question):
        raise InputError(table.problem)
    return (identity, sheet, decimal), table

"""Getting a published table into the app, and asking what it leaves open."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

import pandas as pd
import streamlit as st

from transcox_app.data.uploads import uploader
from transcox_app.widgets import plain
from transcox_core.data.errors import InputError, Question
from transcox_core.data.tables import read_table, sheet_names
from transcox_core.models.published.pasted import MOST_PASTED_CHARACTERS

T = TypeVar("T")

MOST_MEGABYTES = 20
KEPT: dict[str, Any] = {"persist_state": "session"}


class Unanswered(Exception):
    """A question is on the page, and nothing can follow until it is answered."""


@dataclass
class _Upload:
    """Outlives its uploader, which forgets its file on a page switch."""

    name: str
    data: bytes
    identity: str = field(default_factory=lambda: uuid4().hex)
    tables: dict[tuple[Any, ...], pd.DataFrame] = field(default_factory=dict)

    def read(self, **answers: Any) -> pd.DataFrame:
        key = tuple(answers.items())
        if key not in self.tables:
            self.tables[key] = read_table(self.data, name=self.name, **answers)
        return self.tables[key]


def answered(answer: T | None) -> T:
    if answer is None:
        raise Unanswered
    return answer


def settle(
    work: Callable[..., T], choices: Callable[[Question], list[Any]], key: str
) -> tuple[T, dict[str, Any]]:
    """`work(**answers)` and those answers, after putting each of its questions that has `choices`."""
    answers: dict[str, Any] = {}
    while True:
        try:
            return work(**answers), answers
        except Question as question:
            options = choices(question)
            if not options or question.argument in answers:
                raise InputError(question.problem) from None
            label, own_key = plain(question.problem), f"{key}-{question.argument}"
            answer = st.radio(label, options, None, plain, own_key, horizontal=True, **KEPT)
            answers[question.argument] = answered(answer)


def typed_table(label: str, key: str, example: str, parse: Callable[[str], pd.DataFrame]) -> pd.DataFrame:
    text = st.text_area(
        label, key=key, height=170, placeholder=example, max_chars=MOST_PASTED_CHARACTERS, **KEPT
    )
    return parse(answered(text.strip("\n") or None))


def uploaded_table(label: str, key: str) -> tuple[pd.DataFrame, str]:
    """The table in the last file given, and a name for it that changes with the file."""

    def accept(data: bytes, name: str) -> None:
        upload = _Upload(name, data)
        with suppress(Question):  # Asked below. Any other error leaves the last file in place.
            upload.read()
        st.session_state[key] = upload

    uploader(label, key, accept, max_upload_size=MOST_MEGABYTES)
    kept: _Upload = answered(st.session_state.get(key))
    st.markdown(f":material/description: **{plain(kept.name)}**")
    return settle(kept.read, partial(_file_choices, kept), kept.identity)[0], kept.identity


def _file_choices(upload: _Upload, question: Question) -> list[str]:
    if question.argument == "sheet":
        return sheet_names(upload.data)
    return [".", ","] if question.argument == "decimal" else []

"""Widgets that every page shares. Each keeps users' text as plain text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import streamlit as st

from transcox_core.data.errors import InputError
from transcox_core.reporting.text import spreadsheet_csv

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

MOST_ROWS_SHOWN = 1000

# No more than needed, since screen readers are given a label with its backslashes.
_MARKUP = re.compile(
    r"[\\`*\[\]<~$&|]|(?<![^\W_])_|_(?![^\W_])|^[-+>#]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )"
)
# Streamlit finds links, emoji, icons and arrows after Markdown's escapes are gone.
_FOUND_AFTER_ESCAPING = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?=@)|(?<=[<>-])(?=[-=>])", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def plain(text: object) -> str:
    """`text` for any place where Streamlit renders Markdown: labels, alerts, captions, metrics, radios."""
    unlinked = _FOUND_AFTER_ESCAPING.sub(_WORD_JOINER, " ".join(str(text).split()))
    return _MARKUP.sub(r"\\\g<0>", unlinked)


@contextmanager
def input_errors(stop: bool = False) -> Iterator[None]:
    """Shows an `InputError` from the block as a message. With `stop`, the page ends there."""
    try:
        yield
    except InputError as error:
        st.error(plain(error))
        if stop:
            st.stop()


def show_chart(figure: go.Figure, key: str | None = None) -> None:
    """Draw a figure. With a `key`, it is redrawn in place when its data changes."""
    buttons = [["toImage", "resetScale2d"]]
    config = {"displaylogo": False, "modeBarButtons": buttons, "toImageButtonOptions": {"scale": 3}}
    st.plotly_chart(figure, key=key, config=config)


def show_table(frame: pd.DataFrame, name: str, decimals: int | None = None, **options: Any) -> None:
    """Show a table, with a button that downloads all of it, unrounded, as `name`.csv.

    `name` is unique on its page. An index other than row numbers becomes the first column. `options` go
    to `st.dataframe`.
    """
    if frame.index.name is not None or frame.index.dtype.kind != "i":
        frame = frame.reset_index(names=[level or " " for level in frame.index.names])
    shown = frame.head(MOST_ROWS_SHOWN)
    defaults: dict[str, Any] = {"height": "content" if len(frame) <= 25 else "auto", "placeholder": "–"}
    if decimals is not None:
        number = st.column_config.NumberColumn(format=f"%.{decimals}f")
        defaults["column_config"] = dict.fromkeys(shown.select_dtypes("float").columns, number)
    st.dataframe(shown, hide_index=True, **(defaults | options))
    if len(frame) > len(shown):
        st.caption(f"The first {len(shown):,} of {len(frame):,} rows. The download has them all.")
    st.download_button(
        "Download table",
        lambda: spreadsheet_csv(frame),
        file_name=f"{name}.csv",
        mime="text/csv",
        key=f"download-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )

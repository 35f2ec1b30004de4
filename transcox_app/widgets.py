"""Widgets that every page shares. Each keeps users' text as plain text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import streamlit as st

from transcox_core.data.errors import InputError
from transcox_core.reporting.text import MISSING, spreadsheet_csv

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go
    from streamlit.delta_generator import DeltaGenerator

MOST_CELLS_SHOWN = 6000
TALL_CHART = 900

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


def side_by_side(name: str) -> tuple[DeltaGenerator, DeltaGenerator]:
    """Two places that stand one above the other on a tablet. `name` is unique on its page."""
    row = st.container(horizontal=True, gap="medium", key=f"side-by-side-{name}")
    return row.container(), row.container()


def show_chart(figure: go.Figure, key: str | None = None) -> None:
    """Draw a figure. With a `key`, it is redrawn in place when its data changes."""
    buttons = [["toImage", "resetScale2d"]]
    config = {"displaylogo": False, "modeBarButtons": buttons, "toImageButtonOptions": {"scale": 3}}
    st.plotly_chart(figure, key=key, config=config)


def show_long_chart(figure: go.Figure, key: str | None = None) -> None:
    """A figure with a row for each term. A tall one scrolls, so that what follows it stays in reach."""
    is_tall = figure.layout.height > TALL_CHART
    with st.container(height=TALL_CHART * 2 // 3 if is_tall else "content"):
        show_chart(figure, key)
    if is_tall:
        st.caption("Scroll inside the frame for the other rows and the scale.")


def show_rows(frame: pd.DataFrame, decimals: int = 3) -> None:
    """A table in HTML, whose cells wrap where a data grid would cut them off. pandas escapes the text."""
    shown = frame.head(MOST_CELLS_SHOWN // frame.shape[1])
    cells = shown.astype(object).where(shown.notna(), MISSING).rename_axis(columns=None)
    table = cells.to_html(index=False, border=0, float_format=f"{{:z.{decimals}f}}".format)
    st.html(f"<div class='table'>{table}</div>")
    if len(frame) > len(shown):
        st.caption(f"The first {len(shown):,} of {len(frame):,} rows.")


def show_table(frame: pd.DataFrame, name: str, decimals: int = 3, shown: pd.DataFrame | None = None) -> None:
    """A table, or what is `shown` of it, with a button that downloads all of it, unrounded, as `name`.csv.

    `name` is unique on its page. A named index becomes the first columns; of two, the first heads groups.
    """
    is_grouped = frame.index.nlevels > 1
    frame, shown = (
        each.reset_index(drop=not any(each.index.names))
        for each in (frame, frame if shown is None else shown)
    )
    if is_grouped:
        groups = shown.iloc[:, 0].astype(object)
        shown = shown.assign(**{groups.name: groups.mask(groups.duplicated(), "")})
    show_rows(shown, decimals)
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

"""Keeping only some of a table's rows, and splitting one table into target and source."""

from functools import partial
from typing import Any

import streamlit as st

from transcox_app.data.controls import action, bound, pick_one, pick_some, setter
from transcox_app.data.slot import Slot
from transcox_app.data.workspace import workspace
from transcox_app.widgets import plain
from transcox_core.data.covariates import in_reading_order
from transcox_core.data.filters import OPERATORS, describe_filter
from transcox_core.data.options import as_list

_MOST_VALUES_LISTED = 200


def filter_controls(slot: Slot) -> None:
    reading = slot.choices.reading
    conditions = list(reading.get("where", []))
    save = setter(reading, "where")
    for number, condition in enumerate(conditions):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"Only rows where {plain(describe_filter(condition))}", width="stretch")
            others = conditions[:number] + conditions[number + 1 :]
            action(
                "Remove",
                f"filter{number}-{slot.key}",
                partial(save, others),
                type="tertiary",
                icon=":material/close:",
            )
    key = f"data-filter-{slot.key}-{len(conditions)}"
    column = st.selectbox("Keep only rows where", slot.columns, None, key=key, placeholder="Choose a column")
    if column is None:
        return
    signs = ["in", "not in"] if slot.cells(column).words.any() else list(OPERATORS)
    sign = st.selectbox("Condition", signs, format_func=OPERATORS.__getitem__, key=f"{key}-sign")
    value: Any
    if sign in ("in", "not in"):
        value = st.multiselect(
            "Values", _values(slot, column), accept_new_options=True, key=f"{key}-{column}"
        )
    else:
        value = st.number_input("Value", value=None, format="%g", key=f"{key}-number")
    add = partial(save, [*conditions, [column, sign, value]])
    action("Apply filter", f"apply-{slot.key}", add, disabled=value in (None, []))


def split_controls() -> None:
    space = workspace()
    save = setter(space.options, "split")
    wanted = "split" in space.options
    bound(
        st.checkbox,
        "The target's file also holds the source",
        "split",
        wanted,
        lambda ticked: save([None, []] if ticked else None),
        disabled=not space.target.columns,
    )
    if not wanted or not space.target.columns:
        return
    column, values = space.options["split"]
    pick_one(
        "Column that tells them apart",
        "split-column",
        space.target.columns,
        column,
        lambda new: save([new, []]),
    )
    if column in space.target.columns:
        pick_some(
            "Values that are the target",
            "split-values",
            _values(space.target, column),
            as_list(values),
            lambda new: save([column, new]),
            help="Rows with any other value are the source.",
            select_all=False,
            accept_new_options=True,
        )


def _values(slot: Slot, column: str) -> list[str]:
    cells = slot.cells(column)
    return in_reading_order(cells.levels.texts) if cells.has_at_most(_MOST_VALUES_LISTED) else []

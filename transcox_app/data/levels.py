"""Matching and merging one column's levels."""

from collections import Counter
from functools import partial
from typing import Any

import streamlit as st

from transcox_app.data.controls import pick_one, set_entry
from transcox_app.data.slot import Slot
from transcox_app.data.workspace import Workspace
from transcox_app.widgets import plain
from transcox_core.data.covariates import in_reading_order
from transcox_core.data.screening import holders
from transcox_core.data.spelling import level_key

_MOST_LEVELS_SHOWN = 40
_MOST_CODES_SHOWN = 12


def value_counts(space: Workspace, name: str, words_only: bool = False) -> dict[str, Counter[str]]:
    """For each of the column's values, the patients in each cohort; nothing if there are too many to list."""
    counts: dict[str, Counter[str]] = {}
    spelling: dict[str, str] = {}
    for records, column in holders(name, space.records):
        cells = records.cells(column)
        if words_only and not cells.is_text:
            continue
        if not cells.has_at_most(_MOST_LEVELS_SHOWN):
            return {}
        for text, count in zip(cells.levels.texts, cells.levels.counts.tolist(), strict=True):
            counts.setdefault(spelling.setdefault(level_key(text), text), Counter())[records.owner] = count
    for lender in space.lenders():
        for level in getattr(lender.matches(space.records[0]).get(name), "levels", ()):
            counts.setdefault(spelling.setdefault(level_key(level), level), Counter())
    return {value: counts[value] for value in in_reading_order(list(counts))}


def level_controls(
    options: dict[str, Any], name: str, counts: dict[str, Counter[str]], bands: list[str]
) -> None:
    if not counts:
        return
    merged = options.get("merge_levels", {}).get(name, {})
    st.markdown("**Match or merge levels.** Choose the level that each value counts as, or type a new name.")
    levels = list(dict.fromkeys([*bands, *counts, *merged.values()]))
    columns = st.columns(2)
    for number, (value, patients) in enumerate(counts.items()):
        held = ", ".join(f"{count:,} in {owner}" for owner, count in patients.items()) or "in the summary"
        with columns[number % 2]:
            label, save = (
                f"**{plain(value)}** ({plain(held)}) counts as",
                partial(_merge, options, name, value),
            )
            pick_one(
                label,
                f"level-{name}-{value}",
                levels,
                merged.get(value, value),
                save,
                accept_new_options=True,
            )


def _merge(options: dict[str, Any], name: str, value: str, level: str) -> None:
    """Whatever was merged into `value` moves with it, and `level` may itself have been merged."""
    merged = options.get("merge_levels", {}).get(name, {})
    level = level if level == value else merged.get(level, level)
    merged = {raw: level if old == value else old for raw, old in merged.items()} | {value: level}
    set_entry(options, "merge_levels", name, {raw: new for raw, new in merged.items() if raw != new})
    if options.get("reference_levels", {}).get(name) == value:
        set_entry(options, "reference_levels", name, level)


def source_code_controls(space: Workspace, slot: Slot, name: str) -> None:
    """For a source in which one code has another meaning, as with sex coded 1 and 2 against 0 and 1."""
    column = slot.records and slot.records.column_for(name)
    if not isinstance(column, str):
        return
    both = slot.cells(column), space.target.cells(name)
    if not all(cells.has_at_most(_MOST_CODES_SHOWN) for cells in both):
        return
    theirs, ours = (cells.levels.texts for cells in both)
    codes = slot.choices.reading.get("recode", {}).get(column, {})
    label = f"Codes mean something else in {plain(slot.title)}"
    if not (codes or st.checkbox(label, key=f"data-recoding-{slot.key}-{name}")):
        return
    for code in in_reading_order(theirs):
        save = partial(_recode, slot, column, code)
        label, options = f"**{plain(code)}** in {plain(slot.title)} is your", in_reading_order([*ours, code])
        pick_one(label, f"code-{slot.key}-{name}-{code}", options, codes.get(code, code), save)


def _recode(slot: Slot, column: str, code: str, meaning: str) -> None:
    codes = slot.choices.reading.get("recode", {}).get(column, {}) | {code: meaning}
    set_entry(slot.choices.reading, "recode", column, {old: new for old, new in codes.items() if old != new})

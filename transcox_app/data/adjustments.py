"""The tools for one column: its name and unit, its match in each source, its form, and its levels."""

import re
from collections import Counter
from functools import partial
from typing import Any

import streamlit as st

from transcox_app.data.controls import action, bound, pick_one, pick_some, setter
from transcox_app.data.slot import Slot
from transcox_app.data.workspace import Workspace, workspace
from transcox_app.widgets import plain
from transcox_core.data.covariates import in_reading_order
from transcox_core.data.errors import Question
from transcox_core.data.names import find_column
from transcox_core.data.screening import holders, holds_numbers
from transcox_core.data.spelling import as_text, level_key
from transcox_core.models.summary import SourceSummary

_MOST_LEVELS_SHOWN = 40
_MOST_CODES_SHOWN = 12
_FORMS = {"": "A number", "log": "Its logarithm", "bands": "Bands", "categorical": "Categories"}
_BY_COLUMN = ("merge_levels", "reference_levels", "bands", "missing_codes", "labels", "units")


def adjust_column() -> None:
    space = workspace()
    asked = space.problem.column if isinstance(space.problem, Question) else ""
    adjusted = [
        name for option in (*_BY_COLUMN, "log", "categorical") for name in space.options.get(option, ())
    ]
    columns: list[Any] = list(dict.fromkeys([*space.covariates, *space.reasons, *adjusted]))
    if asked in columns and st.session_state.get("data-asked") is not space.problem:
        st.session_state["data-asked"] = space.problem
        st.session_state["data-adjusted"], st.session_state["data-adjusting"] = asked, True
    label = "Adjust a column: label, unit, match, codes for missing, logarithm, bands, levels"
    with st.expander(label, icon=":material/tune:", key="data-adjusting", on_change="rerun"):
        name = st.selectbox("Column to adjust", columns, key="data-adjusted")
        if name in space.reasons:
            _wording(space, name)
            _matches(space, name)
            _form(space, name)
        if name in adjusted:
            action(
                "Undo the changes to this column",
                "undo",
                partial(_undo, space.options, name),
                type="tertiary",
            )


def source_columns(slot: Slot, free_only: bool = False) -> list[str]:
    """The source's possible covariates; with `free_only`, those that no column of the target claims."""
    reading = slot.choices.reading
    if isinstance(slot.content, SourceSummary):
        names = slot.content.encoding.names
    else:
        names = [
            name for name in slot.columns if not slot.records or name not in slot.records.outcome_columns
        ]
    if not free_only:
        return names
    ours = workspace().target.columns
    return [
        name for name in names if name not in reading.get("columns", {}) and find_column(ours, name) is None
    ]


def match_column(slot: Slot, ours: str, theirs: str | None) -> None:
    matches = {key: value for key, value in slot.choices.reading.get("columns", {}).items() if value != ours}
    setter(slot.choices.reading, "columns")(matches | ({theirs: ours} if theirs else {}))
    options = workspace().options
    if theirs and "covariates" in options and ours not in options["covariates"]:
        options["covariates"] = [*options["covariates"], ours]


def _entry(options: dict[str, Any], option: str, name: str, value: Any) -> None:
    setter(options.setdefault(option, {}), name)(value)


def _wording(space: Workspace, name: str) -> None:
    fields = (("labels", "Label", name), ("units", "Unit", "such as years or mm"))
    for column, (option, label, hint) in zip(st.columns(2), fields, strict=True):
        with column:
            value, save = (
                space.options.get(option, {}).get(name, ""),
                partial(_entry, space.options, option, name),
            )
            bound(st.text_input, label, f"{option}-{name}", value, save, placeholder=hint, max_chars=80)


def _matches(space: Workspace, name: str) -> None:
    for slot in space.loaded_sources:
        names, matches = source_columns(slot), slot.choices.reading.get("columns", {})
        same_name = find_column([column for column in names if column not in matches], name)
        theirs = next((key for key, value in matches.items() if value == name), same_name)
        label = f"Its column in {plain(slot.title)}"
        save = partial(match_column, slot, name)
        pick_one(label, f"column-{slot.key}-{name}", names, theirs, save, placeholder="None", index=None)


def _form(space: Workspace, name: str) -> None:
    options = space.options
    columns = [records.cells(column) for records, column in holders(name, space.records)]
    encoding = space.study.target.encoding if space.study else None
    covariate = encoding[name] if encoding and name in encoding.names else None
    form = next((form for form in _FORMS if form and name in options.get(form, ())), None)
    if form is None and covariate:
        form = (
            "bands"
            if covariate.bands
            else "log"
            if covariate.log
            else "categorical"
            if covariate.levels
            else ""
        )
    elif form is None:
        form = "" if holds_numbers(columns) and name not in options.get("merge_levels", {}) else "categorical"
    counts = _value_counts(space, name) if form == "categorical" else {}
    left, right = st.columns(2)
    with left:
        forms = _FORMS if any(holds_numbers([cells]) for cells in columns) else ["categorical"]
        save = partial(_set_form, options, name)
        pick_one("The model takes it as", f"form-{name}", forms, form, save, format_func=_FORMS.get)
    with right:
        codes, save = (
            options.get("missing_codes", {}).get(name, []),
            partial(_entry, options, "missing_codes", name),
        )
        label, hint = "Values that mean missing", "Type a code, such as 999"
        pick_some(
            label,
            f"codes-{name}",
            counts,
            codes,
            save,
            accept_new_options=True,
            placeholder=hint,
            select_all=False,
        )
    if form == "bands":
        cuts = options.get("bands", {}).get(name, covariate.bands if covariate else [])
        bound(
            st.text_input,
            "Cut points",
            f"cuts-{name}",
            "; ".join(map(as_text, cuts)),
            lambda text: options.setdefault("bands", {}).update({name: _cut_points(text)}),
            placeholder="such as 20; 50",
            help="Each band includes its upper end: 20; 50 gives up to 20, over 20 to 50, and over 50.",
        )
    if covariate and covariate.levels:
        save = partial(_entry, options, "reference_levels", name)
        pick_one("Reference level", f"reference-{name}", covariate.levels, covariate.levels[0], save)
    if form == "bands" and covariate is None:
        counts = _value_counts(space, name, words_only=True)
    _levels(options, name, counts)
    for slot in space.sources:
        _source_codes(space, slot, name)


def _source_codes(space: Workspace, slot: Slot, name: str) -> None:
    """For a source in which one code has another meaning, as with sex coded 1 and 2 against 0 and 1."""
    column = slot.records and slot.records.column_for(name)
    if not isinstance(column, str):
        return
    theirs, ours = slot.cells(column).levels.texts, space.target.cells(name).levels.texts
    if max(len(theirs), len(ours)) > _MOST_CODES_SHOWN:
        return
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
    _entry(slot.choices.reading, "recode", column, {old: new for old, new in codes.items() if old != new})


def _cut_points(text: str) -> list[str]:
    """'20, 50' and '20,50' are two cuts; '2,5; 5' has a decimal comma."""
    if ";" in text:
        return [cut.strip().replace(",", ".") for cut in text.split(";") if cut.strip()]
    return re.findall(r"[^\s,]+", text)


def _set_form(options: dict[str, Any], name: str, form: str) -> None:
    _undo(options, name, ("merge_levels", "reference_levels", "bands"))
    if form == "bands":
        options.setdefault("bands", {})[name] = []
    elif form:
        options[form] = [*options[form], name]


def _undo(options: dict[str, Any], name: str, mappings: tuple[str, ...] = _BY_COLUMN) -> None:
    for option in mappings:
        options.get(option, {}).pop(name, None)
    for option in ("log", "categorical"):
        options[option] = [other for other in options.get(option, []) if other != name]


def _value_counts(space: Workspace, name: str, words_only: bool = False) -> dict[str, Counter[str]]:
    """For each of the column's values, the patients in each cohort; nothing if there are too many to list."""
    counts: dict[str, Counter[str]] = {}
    spelling: dict[str, str] = {}
    for records, column in holders(name, space.records):
        cells = records.cells(column)
        if words_only and not cells.is_text:
            continue
        if len(cells.levels.texts) > _MOST_LEVELS_SHOWN:
            return {}
        for text, count in zip(cells.levels.texts, cells.levels.counts.tolist(), strict=True):
            counts.setdefault(spelling.setdefault(level_key(text), text), Counter())[records.owner] = count
    for lender in space.lenders():
        for level in getattr(lender.matches(space.records[0]).get(name), "levels", ()):
            counts.setdefault(spelling.setdefault(level_key(level), level), Counter())
    return {value: counts[value] for value in in_reading_order(list(counts))}


def _levels(options: dict[str, Any], name: str, counts: dict[str, Counter[str]]) -> None:
    if not counts:
        return
    merged = options.get("merge_levels", {}).get(name, {})
    st.markdown("**Match or merge levels.** Choose the level that each value counts as, or type a new name.")
    levels = list(dict.fromkeys([*counts, *merged.values()]))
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
    _entry(options, "merge_levels", name, {raw: new for raw, new in merged.items() if raw != new})
    if options.get("reference_levels", {}).get(name) == value:
        _entry(options, "reference_levels", name, level)

"""The tools for one column: its name and unit, its match in each source, its form, and its levels."""

import re
from functools import partial
from typing import Any

import streamlit as st

from transcox_app.data.controls import action, bound, pick_one, pick_some, set_entry, setter
from transcox_app.data.levels import level_controls, source_code_controls, value_counts
from transcox_app.data.slot import Slot
from transcox_app.data.workspace import Workspace, workspace
from transcox_app.widgets import plain
from transcox_core.data.encoding import Covariate
from transcox_core.data.errors import Question
from transcox_core.data.names import find_column
from transcox_core.data.screening import holders, holds_numbers
from transcox_core.data.spelling import as_text, parse_number
from transcox_core.models.summary import SourceSummary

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


def _wording(space: Workspace, name: str) -> None:
    fields = (("labels", "Label", name), ("units", "Unit", "such as years or mm"))
    for column, (option, label, hint) in zip(st.columns(2), fields, strict=True):
        with column:
            value, save = (
                space.options.get(option, {}).get(name, ""),
                partial(set_entry, space.options, option, name),
            )
            bound(st.text_input, label, f"{option}-{name}", value, save, placeholder=hint, max_chars=80)


def _matches(space: Workspace, name: str) -> None:
    for slot in space.loaded_sources:
        names, matches = source_columns(slot), slot.choices.reading.get("columns", {})
        same_name = find_column([column for column in names if column not in matches], name)
        theirs = next((key for key, value in matches.items() if value == name), same_name)
        label = f"Its column in {plain(slot.title)}"
        save = partial(match_column, slot, name)
        pick_one(
            label,
            f"column-{slot.key}-{name}",
            names,
            theirs,
            save,
            placeholder="None",
            index=None if same_name is None else 0,
        )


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
    counts = value_counts(space, name) if form == "categorical" else {}
    left, right = st.columns(2)
    with left:
        forms = _FORMS if any(holds_numbers([cells]) for cells in columns) else ["categorical"]
        save = partial(_set_form, options, name)
        pick_one("The model takes it as", f"form-{name}", forms, form, save, format_func=_FORMS.get)
    with right:
        codes, save = (
            options.get("missing_codes", {}).get(name, []),
            partial(set_entry, options, "missing_codes", name),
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
    cuts = options.get("bands", {}).get(name, covariate.bands if covariate else [])
    if form == "bands":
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
        save = partial(set_entry, options, "reference_levels", name)
        pick_one("Reference level", f"reference-{name}", covariate.levels, covariate.levels[0], save)
    if form == "bands":  # A source may name the same bands in its own way.
        counts = value_counts(space, name, words_only=True)
    level_controls(options, name, counts, _band_names(cuts))
    for slot in space.sources:
        source_code_controls(space, slot, name)


def _band_names(cuts: list[Any]) -> list[str]:
    numbers = {parse_number(as_text(cut), ".") for cut in cuts}
    bands = tuple(sorted(number for number in numbers if number is not None))
    return Covariate("", bands=bands).band_names if bands else []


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

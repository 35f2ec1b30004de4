"""The third step: which columns are covariates, and how the sources' columns match them."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from transcox_app.data.adjustments import adjust_column, match_column, source_columns
from transcox_app.data.controls import action, asked_for, pick_some, setter, show_problem
from transcox_app.data.workspace import Workspace, workspace
from transcox_app.state import remember
from transcox_app.widgets import plain, show_rows
from transcox_core.data.encoding import Covariate
from transcox_core.data.errors import Question
from transcox_core.data.guesses import suggest_matches
from transcox_core.data.lining_up import NOT_IN_SOURCE
from transcox_core.data.screening import holders, reason_in_name
from transcox_core.data.spelling import as_text
from transcox_core.reporting.text import format_percent

COVARIATE_QUESTIONS = (
    "covariates",
    "missing_codes",
    "merge_levels",
    "bands",
    "columns",
    "ignore_source_covariates",
)


def show_covariates() -> None:
    space = workspace()
    if not space.reasons:
        if asked_for(space.problem) == "missing_codes":
            _quick_answers(space)
        return
    st.subheader("3. Covariates", anchor=False)
    pick_some(
        "What the model may use to predict",
        "covariates",
        space.reasons,
        space.covariates,
        partial(space.options.__setitem__, "covariates"),
        help="Preselected: the columns that the cohorts share, except identifiers, dates, free text, "
        "other records of the outcome, and columns that are often missing.",
        wrap=True,
    )
    if space.problem and asked_for(space.problem) in COVARIATE_QUESTIONS:
        show_problem(space.problem)
        _quick_answers(space)
    _suggested_matches(space)
    adjust_column()
    table = remember("columns of the target", partial(_column_table, space))
    show_rows(table.fillna(""))


def _quick_answers(space: Workspace) -> None:
    question = space.problem
    assert isinstance(question, Question)
    example: Any = question.example
    with st.container(horizontal=True):
        if question.argument == "missing_codes":
            codes = space.options.get("missing_codes", {})
            merged = codes | {column: [*codes.get(column, []), *values] for column, values in example.items()}
            label = f"Treat “{plain(example[question.column][0][:40])}” as missing"
            action(label, "mark-missing", partial(setter(space.options, "missing_codes"), merged))
        if question.argument == "bands" and example and question.column not in space.options.get("bands", {}):
            label = f"Cut it at {' and '.join(map(as_text, example[question.column]))}"
            action(
                label,
                "cut",
                partial(setter(space.options, "bands"), space.options.get("bands", {}) | example),
            )
        if question.argument == "ignore_source_covariates":
            action("Go on without", "ignore", partial(setter(space.options, question.argument), example))


def _suggested_matches(space: Workspace) -> None:
    unmatched = [str(name) for name, reason in space.reasons.items() if reason == NOT_IN_SOURCE]
    for slot in space.loaded_sources:
        for theirs, ours in suggest_matches(source_columns(slot, free_only=True), unmatched).items():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(
                    f"Is **{plain(theirs)}** in {plain(slot.title)} the same as your **{plain(ours)}**?",
                    width="content",
                )
                action(
                    "Yes, match them", f"match-{slot.key}-{ours}", partial(match_column, slot, ours, theirs)
                )


def _column_table(space: Workspace) -> pd.DataFrame:
    """Every column: whether it is used, as what, and how many patients its missing values cost."""
    encoding = space.study.target.encoding if space.study else None
    rows = []
    for name, reason in space.reasons.items():
        used = name in space.covariates
        if not used:
            status = f"Not used: {reason}" if reason else "Not used"
        else:
            status = _read_as(encoding[str(name)]) if encoding else "Chosen"
            if encoding and (label := encoding[str(name)].label) != name:
                status = f"“{label}”. {status}"
            status += " (target only)" if reason == NOT_IN_SOURCE else ""
        row = {"Column": str(name), "In the model as": status}
        counted = space.records if used or not reason_in_name(name) else []
        held = dict(holders(name, counted))
        for records in counted:
            missing = np.count_nonzero(records.cells(held[records]).missing) if records in held else None
            cost = f"{missing:,} ({format_percent(missing / len(records.rows))})" if missing else "0"
            row[f"Missing in {records.owner}"] = "all" if missing is None else cost
        rows.append((not used, row))
    return pd.DataFrame([row for _, row in sorted(rows, key=lambda pair: pair[0])])


def _read_as(covariate: Covariate) -> str:
    if covariate.levels:
        levels = ", ".join([f"{covariate.levels[0]} (reference)", *covariate.levels[1:]])
        return f"{'Bands' if covariate.bands else 'Categories'}: {levels}"
    if covariate.log:
        return "Logarithm of 1 + the number" if covariate.log_shift else "Logarithm of the number"
    if covariate.zero_one and not covariate.unit:
        return "No (0) or yes (1)"
    return f"A number, in {covariate.unit}" if covariate.unit else "A number"

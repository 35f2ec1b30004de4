"""The Data page's section for a source that is a published model: an export, or a journal's table."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from transcox_app.data.comparison import show_source_check
from transcox_app.data.published_baseline import baseline_options
from transcox_app.data.published_tables import KEPT, Unanswered, answered, settle, typed_table, uploaded_table
from transcox_app.widgets import input_errors, plain, show_table
from transcox_core.data.cohort import Cohort
from transcox_core.data.errors import InputError, Question
from transcox_core.data.examples import ASSETS
from transcox_core.models.published import summary_from_tables
from transcox_core.models.published.effects import ESTIMATES, Effect, read_effects
from transcox_core.models.published.matching import TargetColumns, Term
from transcox_core.models.published.pasted import pasted_effects
from transcox_core.models.published.terms import Matches, build_encoding, match_rows, unlisted_levels
from transcox_core.models.summary import SourceSummary
from transcox_core.reporting.cohort_comparison import source_effects_table

TYPED, UPLOADED = "Type or paste a table", "Upload a table"
EXAMPLE = "Variable  HR (95% CI)\nAge, per 10 years  1.09 (1.03–1.14)\nGrade 3  1.34 (1.15–1.56)"
LACKING = "My cohort does not have it"


def published_summary(target: Cohort) -> SourceSummary | None:
    """None until every question is answered. An unchanged summary is the same object on every rerun."""
    with input_errors():
        try:
            summary = _ask(target)
        except Unanswered:
            return None
        except Question as question:
            raise InputError(question.problem) from None
        st.markdown("**What was understood**")
        show_table(source_effects_table(summary), "published-model")
        show_source_check(summary, target, "published-check")
        return _unchanged(summary)
    return None


def _ask(target: Cohort) -> SourceSummary:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        way = st.radio(
            "Hazard ratios or coefficients", [TYPED, UPLOADED], key="published-way", horizontal=True, **KEPT
        )
        _offer_templates()
    if way == TYPED:
        table, key = (
            typed_table("One covariate or level to a line", "published-text", EXAMPLE, pasted_effects),
            "typed",
        )
    else:
        table, key = uploaded_table(
            "Export from R or lifelines, or a table of hazard ratios", "published-file"
        )
    choices = {"estimates": list(ESTIMATES), "estimate_column": list(map(str, table.columns))}
    effects, options = settle(
        partial(read_effects, table), lambda asked: choices.get(asked.argument, []), key
    )

    columns = TargetColumns(target)
    terms = _choose_terms(effects, columns)
    matches = match_rows(effects, columns, terms)
    options |= {"terms": terms, "reference_levels": _choose_references(matches, effects, columns)}
    events = st.number_input(
        "Events in the source",
        min_value=1,
        value=None,
        key="published-events",
        help="Needed if the table has no intervals or standard errors. Otherwise it is estimated from them.",
        placeholder="If known",
        width=260,
        **KEPT,
    )
    options |= baseline_options(target, matches, columns)
    return summary_from_tables(table, target=target, events=events, **options)


def _offer_templates() -> None:
    for name, label in (("hazard_ratios", "Table template"), ("baseline", "Baseline template")):
        path = ASSETS / "templates" / f"{name}.csv"
        st.download_button(
            label, path.read_bytes, path.name, on_click="ignore", type="tertiary", icon=":material/download:"
        )


def _choose_terms(effects: list[Effect], columns: TargetColumns) -> dict[str, Term | None]:
    st.markdown("**Which of your covariates is each row?**")
    chosen: dict[str, Any] = {}
    for effect in (effect for effect in effects if effect.coefficient is not None):
        found = columns.match(effect)
        options = {_describe(term, columns): term for term in columns.likeliest_first(effect)}
        names, key = [*options, LACKING], f"published-term-{effect.name}-{found}"
        with st.container(horizontal=True):
            index = names.index(_describe(found, columns)) if found else None
            name = st.selectbox(plain(effect.name), names, index, key=key, width=420, **KEPT)
            term = options.get(name or "")
            if term and term == Term(term.column) and not columns.is_flag(term.column):
                per = found.per if found else 1.0
                label = plain(f"Per how many {columns.covariates[term.column].unit or 'of your units'}")
                term = replace(
                    term,
                    per=st.number_input(label, 1e-9, None, per, 1.0, "%g", f"{key}-per", width=200, **KEPT),
                )
        chosen[effect.name] = term if name else ...
    if ... in chosen.values():
        st.info(
            "Choose a covariate for each empty box. If a row is a range of a number, such as age over 50, "
            "first cut that covariate into the same bands."
        )
        raise Unanswered
    return chosen


def _describe(term: Term, columns: TargetColumns) -> str:
    label = columns.covariates[term.column].label
    if columns.is_group(term):
        return f"{label}: {term.level or 1}"
    return label if term.log_shift is None else str(replace(term, column=label))


def _choose_references(
    matches: Matches, effects: list[Effect], columns: TargetColumns
) -> dict[str, list[str]]:
    references: dict[str, list[str]] = {}
    while True:
        try:
            build_encoding(matches, effects, columns, references)
            return references
        except Question as question:
            levels = unlisted_levels(question.column, matches, columns)
            chosen = st.multiselect(
                plain(question.problem),
                levels,
                accept_new_options=True,
                placeholder="Choose, or type a level that your cohort lacks",
                key=f"published-reference-{question.column}-{levels}",
                **KEPT,
            )
            references[question.column] = answered(chosen or None)


def _unchanged(summary: SourceSummary) -> SourceSummary:
    cause, baseline = summary.effects, summary.effects.baseline
    arrays = [cause.coefficients, cause.covariance]
    arrays += [baseline.times, baseline.cumulative_hazard, baseline.at] if baseline else []
    content = (summary.encoding, summary.time_unit, cause.events, [array.tobytes() for array in arrays])
    if st.session_state.get("published-summary", (None,))[0] != content:
        st.session_state["published-summary"] = content, summary
    return st.session_state["published-summary"][1]

"""The first two steps: the target's file and the sources', each with what was understood of it."""

from functools import partial

import streamlit as st

from transcox_app.data.controls import bound, pick_one, setter
from transcox_app.data.filters import filter_controls, split_controls
from transcox_app.data.outcome import other_deaths_control, outcome_controls, outcome_wording
from transcox_app.data.slot import Slot
from transcox_app.data.uploads import accept_source, accept_target, file_controls, uploader
from transcox_app.data.workspace import workspace
from transcox_app.widgets import plain
from transcox_core.data.cohort import Cohort
from transcox_core.data.examples import ASSETS
from transcox_core.data.limits import MAX_FILE_BYTES, MAX_ROWS, MAX_TERMS
from transcox_core.data.records import Records
from transcox_core.data.units import DAYS_IN
from transcox_core.models.summary import SourceSummary
from transcox_core.reporting.theme import TimeAxis

_FORMATS = (
    "CSV, TSV, Excel, OpenDocument, SPSS, Stata, SAS or Parquet, with one row for each patient. "
    f"Up to {MAX_FILE_BYTES // 10**6} MB, {MAX_ROWS // 10**6} million rows and {MAX_TERMS} model terms. "
    "Files stay in memory and are never saved."
)


def show_target() -> None:
    space = workspace()
    st.subheader("1. Your patients", anchor=False)
    with st.container(border=True):
        uploader("Target cohort: the patients to predict for", "target", accept_target, help=_FORMATS)
        if space.target.is_empty:
            st.caption(_FORMATS)
            template = ASSETS / "templates" / "cohort.csv"
            st.download_button(
                "Cohort template",
                template.read_bytes,
                template.name,
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )
            return
        file_controls(space.target, _remove_target)
        if space.target.columns:
            outcome_controls(space.target)
            outcome_wording()
            _show_reading(space.target.records)
            _more(space.target)


def show_sources() -> None:
    space = workspace()
    st.subheader("2. The source to borrow from", anchor=False)
    for number, slot in enumerate(space.sources, 1):
        with st.container(border=True):
            label = (
                "Source cohort: a larger cohort, or its summary file" if number == 1 else f"Source {number}"
            )
            uploader(label, f"source{number}", partial(accept_source, slot), help=_FORMATS)
            if not slot.is_empty:
                _show_source(slot)
    if not space.sources[-1].is_empty:
        with st.expander("Add another source"):
            uploader("Another source", "another", partial(accept_source, Slot()))
    split_controls()
    if space.is_split and len(space.records) > 1:
        _show_reading(space.records[1])
    bound(
        st.checkbox,
        "Borrow from a published model",
        "published",
        space.published is not None,
        lambda ticked: setattr(space, "published", Slot() if ticked else None),
    )
    later = " Describe it in step 4, below." if space.published else ""
    st.caption(f"A journal's table of hazard ratios, or an export from R or lifelines.{later}")


def show_understood(cohort: Cohort) -> None:
    """Patients, events and follow-up, and what became of every row."""
    flow, axis = cohort.flow, TimeAxis.of(cohort.time_unit, cohort.time.max())
    lines = [
        f"**{plain(cohort.reading)}**",
        f"Follow-up reaches {plain(axis.words(cohort.time.max()))}.",
        f"{flow.read:,} rows read, {flow.read - flow.used:,} left out, {flow.used:,} used.",
    ]
    st.markdown("  \n".join(lines))
    if flow.left_out:
        with st.expander("Why rows were left out", expanded=len(flow.left_out) <= 5, type="compact"):
            st.markdown(
                "\n".join(
                    f"- {count:,} row{'s' * (count != 1)}: {plain(reason)}" for reason, count in flow.left_out
                )
            )


def _show_reading(records: Records | None) -> None:
    """The whole account once there is a study, and how the outcome was read until then."""
    space = workspace()
    if records and space.study:
        show_understood((space.study.target, *space.study.source_cohorts)[space.records.index(records)])
    elif records:
        st.markdown(f"**{plain(records.outcome.reading)}: {records.event.sum():,} of {len(records.rows):,}**")


def _show_source(slot: Slot) -> None:
    space = workspace()
    file_controls(slot, partial(_remove_source, slot))
    if isinstance(slot.content, SourceSummary):
        _show_summary(slot)
    elif slot.columns and not space.target.records:
        st.caption("Its columns are matched once your own patients are read, in step 1.")
    elif slot.columns:
        outcome_controls(slot)
        _show_reading(slot.records)
        _more(slot)


def _show_summary(slot: Slot) -> None:
    summary = slot.content
    patients = f" of {summary.patients:,} patients" if summary.patients else ""
    events = f" with {summary.effects.events:,} events" if summary.effects.events else ""
    labels = ", ".join(covariate.label for covariate in summary.encoding.covariates)
    st.markdown(f"**A summary{patients}{events}**  \nCovariates: {plain(labels)}.")
    if summary.effects.baseline:
        reading = slot.choices.reading
        pick_one(
            "Time unit",
            f"unit-{slot.key}",
            DAYS_IN,
            summary.time_unit or reading.get("time_unit"),
            setter(reading, "time_unit"),
            placeholder="As the target",
            disabled=summary.time_unit is not None,
        )


def _more(slot: Slot) -> None:
    with st.expander("See the rows, or keep only some", expanded=bool(slot.choices.reading.get("where"))):
        st.dataframe(
            slot.content.iloc[:20, :100].astype("string"), hide_index=True, height=220, placeholder=""
        )
        filter_controls(slot)
        if slot is workspace().target:
            other_deaths_control()


def _remove_target() -> None:
    space = workspace()
    st.session_state.pop("example", None)
    space.target, space.options = Slot(), {}


def _remove_source(slot: Slot) -> None:
    space = workspace()
    space.sources = [other for other in space.sources if other is not slot] or [Slot()]

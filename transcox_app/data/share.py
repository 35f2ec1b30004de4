"""Lets a registry lend its model without sharing its rows."""

import streamlit as st

from transcox_app.state import remember, require_study
from transcox_app.widgets import input_errors
from transcox_core.data.cohort import Cohort
from transcox_core.models.summary import SourceSummary, summarize_cohort
from transcox_core.models.summary_file import write_summary


def offer_summary(cohort: Cohort) -> None:
    """A download of the summary of one of the current study's cohorts."""
    st.markdown(
        "A summary file holds this cohort's Cox model, with no patient's row or event time. "
        "Another hospital can upload it as its source."
    )
    with input_errors():
        text = remember(("summary file", cohort.name), lambda: write_summary(_summary(cohort)))
        st.download_button(
            "Download summary",
            text,
            file_name="source-summary.json",
            mime="application/json",
            key=f"summary-{cohort.name}",
            on_click="ignore",
            icon=":material/download:",
        )


def _summary(cohort: Cohort) -> SourceSummary:
    """A source's is already fitted."""
    study = require_study()
    fitted = [] if cohort is study.target else [s for s in study.sources if s.name == cohort.name]
    return fitted[0] if fitted else summarize_cohort(cohort)

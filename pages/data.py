import streamlit as st

from transcox_app.data.cohort_card import show_sources, show_target, show_understood
from transcox_app.data.comparison import show_comparison
from transcox_app.data.covariates import show_covariates
from transcox_app.data.published_step import show_published
from transcox_app.data.saving import show_saving
from transcox_app.data.status import show_notes, show_ready, show_status
from transcox_app.data.workspace import workspace
from transcox_app.navigation import open_page
from transcox_app.state import current_study
from transcox_app.widgets import plain, side_by_side

open_page("Data")
workspace().catch_up()
study = current_study()

if study is not None and study is not workspace().study:  # Such as a draw from the Simulation page
    show_ready(study)
    show_notes(study)
    cohorts = (study.target, *study.source_cohorts)
    for column, cohort in zip(st.columns(len(cohorts), border=True), cohorts, strict=True):
        with column:
            st.subheader(plain(cohort.name), anchor=False)
            show_understood(cohort)
    st.button("Use my own data instead", on_click=workspace().change, icon=":material/upload:")
    show_comparison(study)
    st.stop()

# One container, so that a longer or shorter answer does not move what follows it.
with st.container():
    show_status()
target, sources = side_by_side("cohorts")
with target:
    show_target()
with sources:
    show_sources()
with st.container():
    show_covariates()
with st.container():
    show_published()
with st.container():
    if study is not None:
        show_comparison(study)
show_saving()

"""What the automatic fit found: in words, then as evidence and hazard ratios."""

import plotly.graph_objects as go
import streamlit as st

from transcox_app.fits import source_alone, target_alone
from transcox_app.navigation import page
from transcox_app.state import remember
from transcox_app.widgets import plain, show_long_chart, side_by_side
from transcox_core.data.errors import InputError
from transcox_core.models.separation import separation_note
from transcox_core.models.study import Study
from transcox_core.models.transcox import TransCoxFitter
from transcox_core.reporting.interval_figures import forest_figure
from transcox_core.reporting.model_figures import evidence_figure
from transcox_core.reporting.model_text import borrowing_sentences, cohort_words
from transcox_core.reporting.text import format_percent


def show_findings(study: Study, model: TransCoxFitter) -> None:
    target = study.target
    first, *rest = map(plain, borrowing_sentences(model))
    (st.success if model.source_was_useful_ else st.warning)(" ".join([f"**{first}**", *rest]))
    weights = [
        f"{cohort_words(name)}: {format_percent(weight)}" for name, weight in model.source_weights_.items()
    ]
    counts = f"{target.name}: {len(target):,} patients, {target.events:,} events."
    st.caption(
        plain(f"{counts} Weight given to {'; to '.join(weights)}."),
        help="A source's weight is the chance, given your patients' outcomes, that its effects are the ones "
        "to start from. What is left of 100% is the chance that your cohort is better off alone.",
    )
    if note := remember("separation", lambda: separation_note(target)):
        st.warning(plain(note))
    if isinstance(alone := target_alone(study), InputError):
        st.info(f"There is no comparison with Cox on the target alone. {plain(alone)}")
    if target.competing is not None or target.outcome.hides_other_deaths:
        st.caption("This page describes the event as if no other cause of death existed.")
    with st.container(horizontal=True):
        st.page_link(page("Validation"), label="Does it predict better?", icon=":material/fact_check:")
        st.page_link(page("Patient"), label="Get a patient's risk", icon=":material/person:")


def show_evidence(study: Study, model: TransCoxFitter) -> None:
    evidence, ratios = side_by_side("evidence")
    with evidence:
        st.subheader("What differs here", anchor=False)
        show_long_chart(remember("evidence figure", lambda: evidence_figure(model)))
        st.caption(
            "The higher the chance, the more the fit follows your cohort instead of the source; past the "
            "line, a difference is likelier than not. "
            "The baseline risk is what all patients share, before their covariates raise or lower it."
        )
    with ratios:
        st.subheader("Hazard ratios", anchor=False)
        show_long_chart(remember("ratio figure", lambda: _ratio_figure(study, model)))
        st.caption(
            "Above 1 means more risk, and below 1 less. “Target alone” learns from your cohort only. "
            "Trans-Cox's intervals allow for the source being wrong."
        )


def _ratio_figure(study: Study, model: TransCoxFitter) -> go.Figure:
    fits = {"source": source_alone(study), "transcox": model, "target": target_alone(study)}
    summaries = {name: fit.summary for name, fit in fits.items() if hasattr(fit, "summary")}
    return forest_figure(summaries, study.target)

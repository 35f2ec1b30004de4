"""The model's numbers, for a statistician."""

import pandas as pd
import streamlit as st

from transcox_app.jobs import has_job, run_job
from transcox_app.state import remember, scoped
from transcox_app.widgets import input_errors, show_table
from transcox_core.models.study import Study
from transcox_core.models.transcox import TransCoxFitter
from transcox_core.reporting.model_text import penalty_value
from transcox_core.reporting.text import format_p
from transcox_core.reporting.validation_text import hazard_ratio_words

RESAMPLES = 1000
HEADINGS = {
    "coef": "Coefficient",
    "se(coef)": "Standard error",
    "source coef": "Source's coefficient",
    "eta": "Difference (η)",
}


def show_tables(study: Study, model: TransCoxFitter) -> None:
    section = st.expander(
        "Coefficients, the bootstrap, and the method as published", key=scoped("tables"), on_change="rerun"
    )
    if not section.open:
        return
    with section, input_errors():
        if st.toggle("Show the paper's own fit instead (equation 6, tuned by BIC)", key=scoped("published")):
            model = remember("published model", lambda: TransCoxFitter(as_published=True).fit_study(study))
        if (penalties := model.penalties_) is not None:
            st.caption(
                f"BIC chose λη = {penalty_value(penalties.eta)} for the effects and "
                f"λξ = {penalty_value(penalties.xi)} for the baseline. "
                "This fit changes with the covariates' units, and is never used for a patient's risk."
            )
        _show_summary(model.summary, study, "coefficients")
        _show_bootstrap(study, model)


def _show_bootstrap(study: Study, model: TransCoxFitter) -> None:
    if not has_job("bootstrap", model.as_published) and not st.button(
        f"Run {RESAMPLES:,} bootstrap resamples"
    ):
        return
    table = run_job(
        "bootstrap",
        model.as_published,
        lambda progress: model.bootstrap(RESAMPLES, progress=progress),
        "Resampling",
    )
    if table is not None:
        st.markdown(
            f"**Bootstrap**: {table['resamples'].iloc[0]:,} resamples were fitted and "
            f"{table['failed'].iloc[0]:,} failed. "
            "These are the paper's intervals. They leave out the bias of borrowing, so quote the ones above."
        )
        _show_summary(table, study, "bootstrap")


def _show_summary(summary: pd.DataFrame, study: Study, name: str) -> None:
    summary = summary.set_axis(pd.Index(study.target.encoding.term_labels, name="Term"))
    words = {
        "Hazard ratio (95% interval)": summary.apply(hazard_ratio_words, axis=1),
        "p-value": summary["p"].map(format_p),
    }
    numbers = {heading: summary[column] for column, heading in HEADINGS.items() if column in summary}
    show_table(summary, name, shown=pd.DataFrame(words | numbers))

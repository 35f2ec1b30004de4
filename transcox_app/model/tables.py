"""The model's numbers, for a statistician."""

import pandas as pd
import streamlit as st

from transcox_app.jobs import has_job, run_job
from transcox_app.state import remember, scoped
from transcox_app.widgets import input_errors, show_table
from transcox_core.models.study import Study
from transcox_core.models.transcox import TransCoxFitter
from transcox_core.reporting.model_text import penalty_value

RESAMPLES = 1000
HEADINGS = {
    "exp(coef)": "Hazard ratio",
    "exp(coef) lower 95%": "95% from",
    "exp(coef) upper 95%": "95% to",
    "coef": "Coefficient",
    "se(coef)": "Standard error",
    "p": "p-value",
    "source coef": "Source's coefficient",
    "eta": "Difference (η)",
    "P(differs)": "Chance that it differs",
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
        show_table(_readable(model.summary, study), "coefficients", decimals=3)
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
        show_table(_readable(table, study), "bootstrap", decimals=3)


def _readable(summary: pd.DataFrame, study: Study) -> pd.DataFrame:
    shown = summary[[column for column in HEADINGS if column in summary]].rename(columns=HEADINGS)
    return shown.set_axis(pd.Index(study.target.encoding.term_labels, name="Term"))

"""The coefficients by method, and the checks of the Cox model's assumptions."""

import streamlit as st

from transcox_app.jobs import run_job
from transcox_app.state import remember
from transcox_app.validation.run import show_statement
from transcox_app.validation.settings import kept
from transcox_app.widgets import plain, show_chart, show_table, side_by_side
from transcox_core.evaluation.assumptions import LEVEL, check_assumptions
from transcox_core.evaluation.coefficients import coefficients_by_method
from transcox_core.models.study import Study
from transcox_core.reporting import validation_text as text
from transcox_core.reporting.interval_figures import forest_figure
from transcox_core.reporting.text import format_p
from transcox_core.reporting.validation_figures import shape_figure


def show_coefficients(study: Study, source: int) -> None:
    fits = run_job("coefficients", source, lambda progress: coefficients_by_method(study, source), "Fitting")
    if fits is None:
        return
    summaries, skipped = fits
    st.write(
        "What each model makes of each covariate, from all of the target's patients. A hazard ratio above "
        "1 means more risk. Pooled and stratified Cox follow the larger cohort, whether or not it suits "
        "yours."
    )
    for caution in text.skipped_cautions(skipped):
        st.info(plain(caution))
    if summaries:
        show_chart(forest_figure(summaries, study.target))
        st.caption(
            "In the table, a number's coefficient and hazard ratio are for one unit, and a dash marks what "
            "a model cannot estimate. "
            "Trans-Cox's interval can be lopsided, to allow for a local difference; "
            "its p-value goes with that interval, not with the standard error."
        )
        rows = text.coefficient_rows(summaries, study.target.encoding)
        show_table(rows.set_index(["Term", "Model"]), "coefficients-by-method")


def show_assumptions(study: Study) -> None:
    encoding = study.target.encoding
    checks = remember("assumptions", lambda: check_assumptions(study.target))
    st.write("Both checks use Cox on the target alone. With few events they can miss a real departure.")
    left, right = side_by_side("assumptions")
    with left:
        st.markdown("**Proportional hazards**")
        fails = checks.proportional["fails"].any() or checks.overall_p < LEVEL
        show_statement(
            text.proportional_hazards_statement(checks, encoding), st.warning if fails else st.info
        )
        show_table(text.assumption_table(checks.proportional, encoding), "proportional-hazards", 2)
        st.caption(plain(f"For all covariates together, the p-value is {format_p(checks.overall_p)}."))
    with right:
        st.markdown("**Linearity**")
        show_statement(
            text.linearity_statement(checks, encoding),
            st.warning if checks.linear["fails"].any() else st.info,
        )
        if checks.shapes:
            show_table(text.assumption_table(checks.linear, encoding), "linearity", 2)
            names = list(checks.linear.sort_values("p").index)
            name = st.selectbox(
                "Draw the effect of", names, format_func=lambda n: encoding[n].label, **kept("shape")
            )
            unit = f" ({encoding[name].unit})" if encoding[name].unit else ""
            show_chart(shape_figure(checks.shapes[name], encoding[name].label + unit))
    st.caption(
        "A finding allows for the number of covariates tested, so a p-value just under 0.05 may not fail."
    )

"""The Data page's view of how a source differs from the target."""

from functools import partial

import streamlit as st

from transcox_app.data.workspace import workspace
from transcox_app.state import remember, scoped
from transcox_app.widgets import plain, show_chart, show_table
from transcox_core.data.cohort import Cohort
from transcox_core.evaluation.cohort_comparison import compare_cohorts
from transcox_core.evaluation.source_check import check_source
from transcox_core.models.study import Study
from transcox_core.models.summary import SourceSummary
from transcox_core.reporting import cohort_comparison as report
from transcox_core.reporting.text import format_number

# Cohorts of one disease seldom differ by more than this factor in their rate of events.
PLAUSIBLE_RATIO = 2.0


def show_comparison(study: Study) -> None:
    # A published model's own section has just shown all that there is to compare.
    published = workspace().published if study is workspace().study else None
    sources = {source.name: source for source in study.sources[: -1 if published else None]}
    if not sources:
        return
    st.subheader("How the cohorts differ", anchor=False)
    chosen = next(iter(sources))
    if len(sources) > 1:
        chosen = st.selectbox("Source", list(sources), key=scoped("compared-source"))
    rows = next((cohort for cohort in study.source_cohorts if cohort.name == chosen), None)
    if rows is None:
        st.caption("This source came as a summary, so there are no patients to describe or test.")
        show_source_check(sources[chosen], study.target, "compared-summary")
        return
    comparison = remember(("comparison", chosen), partial(compare_cohorts, study.target, rows))
    st.markdown(plain(report.comparison_sentence(comparison)))
    show_chart(
        remember(("cohort curves", chosen), partial(report.cohort_curves, comparison)), "cohort-curves"
    )
    show_table(report.characteristics_table(comparison), "cohort-characteristics")
    st.caption(
        "A standardised difference is the gap between the cohorts in standard deviations: 0.2 is small and "
        "0.8 large. A different mix of patients is no obstacle to borrowing, since the model adjusts for it."
    )


def show_source_check(summary: SourceSummary, target: Cohort, key: str) -> None:
    """The source's prediction over the observed curve, so that a misread summary is obvious."""
    check = check_source(summary, target)
    if check is None:
        st.info(
            "With no baseline, this source lends its hazard ratios. The level of risk comes from your cohort."
        )
        return
    expected = format_number(check.expected, 2)
    counts = f"The source expects {expected} events among your patients, and {check.observed:,} happened."
    slack = 2 * check.observed**0.5 + 3
    if (
        (check.observed - slack) / PLAUSIBLE_RATIO
        <= check.expected
        <= (check.observed + slack) * PLAUSIBLE_RATIO
    ):
        st.markdown(f"{counts} The curves should be roughly alike; Trans-Cox learns the gap that remains.")
    else:
        st.warning(f"{counts} That is far apart. Check the units, and for which patient the baseline holds.")
    show_chart(report.source_check_figure(check, target), key)

"""The views of a finished comparison."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from transcox_app.jobs import run_job
from transcox_app.validation.run import Result
from transcox_app.validation.settings import ALWAYS, kept
from transcox_app.widgets import plain, show_chart, show_table, side_by_side
from transcox_core.evaluation.calibration_groups import calibration_groups
from transcox_core.evaluation.comparison import REFERENCE
from transcox_core.evaluation.decision_curves import ACT_ON_ALL, decision_curves
from transcox_core.evaluation.learning import learning_curve
from transcox_core.evaluation.measures import MEASURES
from transcox_core.evaluation.subgroups import subgroups
from transcox_core.evaluation.verdict import judge
from transcox_core.models.study import Study
from transcox_core.reporting import validation_figures as figures
from transcox_core.reporting.text import format_number, format_percent
from transcox_core.reporting.theme import STYLES
from transcox_core.reporting.validation_text import (
    MODEL_MEANINGS,
    interval_table,
    learning_sentence,
    overview_table,
    verdict_headline,
    with_model_labels,
)

MOST_SUBGROUPS = 20


def show_scores(result: Result) -> None:
    measure = _choose_measure("measure")
    scores = result.scores(measure)
    if REFERENCE in result.comparison.models:
        st.markdown("**Against Cox on the target alone**")
        show_chart(figures.difference_figure(scores, measure))
        st.caption("An interval that crosses the line means that chance could explain the difference.")
    _show_intervals(_with_numbers(scores, measure), "scores")
    _note_risk_kind(result)
    with st.expander("What these models are"):
        models = result.comparison.models
        st.markdown("\n".join(f"- **{STYLES[name].label}.** {MODEL_MEANINGS[name]}" for name in models))
    _show_over_time(result, measure)
    every = st.expander("Every measure side by side", key="validation-overview", on_change="rerun")
    if every.open:
        with every:
            show_table(result.derived("overview", overview_table), "all-measures")


def _show_over_time(result: Result, measure: str) -> None:
    st.markdown("**Over time**")
    comparison, axis = result.comparison, result.settings.axis
    scores = run_job(
        "scores-over-time",
        (replace(result.settings, horizon=0.0), measure),
        lambda progress: comparison.over_time(measure, progress=progress),
        "Scoring each model at each time",
    )
    if scores is None:
        return
    st.caption("The upright line is the chosen horizon.")
    show_chart(figures.over_time_figure(scores, measure, axis, comparison.horizon))
    with st.expander("The scores over time, as a table"):
        times = pd.Index(list(map(format_number, axis.shown(scores.index))), name=axis.title)
        show_table(with_model_labels(scores.set_axis(times)), "scores-over-time")


def show_calibration(result: Result) -> None:
    st.write(
        plain(
            "Are the risks the right size? Patients are grouped by their predicted risk by "
            f"{result.horizon_words}."
        )
        + " In a well calibrated model, each group lies on the diagonal; above it, the risk is understated."
    )
    groups, models = result.derived("calibration", calibration_groups), _choose_shown(result, "calibrated")
    left, right = side_by_side("calibration")
    with left:
        show_chart(figures.calibration_figure(groups[groups["model"].isin(models)], result.horizon_words))
        _note_risk_kind(result)
    with right:
        measures = ("observed_over_expected", "calibration_slope")
        columns = {
            MEASURES[name].label: interval_table(result.scores(name), name).iloc[:, 0] for name in measures
        }
        show_table(pd.DataFrame(columns), "calibration")
        st.caption("In brackets are 95% intervals.")
        for name in measures:
            st.caption(f"**{MEASURES[name].label}.** {MEASURES[name].meaning}")
    with st.expander("The groups, as a table"):
        table = with_model_labels(groups)
        risks = table.select_dtypes("float").map(format_percent)
        show_table(table, "calibration-groups", shown=table.assign(**risks))


def show_decisions(result: Result) -> None:
    st.write(
        "Would acting on these risks help? Find the risk at which you would act, for example by treating or "
        "by following more closely. The highest curve there is the best guide. Net benefit counts the "
        "patients rightly picked, less those needlessly picked, weighed as that threshold implies."
    )
    curves = result.derived("decisions", decision_curves)
    show_chart(
        figures.decision_figure(curves[[*_choose_shown(result, "decided"), ACT_ON_ALL]], result.horizon_words)
    )
    st.caption(
        "With a few hundred patients, the wiggles in a curve and small gaps between curves are chance."
    )
    _note_risk_kind(result)
    with st.expander("Net benefit per 100 patients, as a table"):
        table = 100 * curves.rename(columns={ACT_ON_ALL: "Act on everyone"}, index=format_percent)
        show_table(with_model_labels(table.rename_axis("Act from a risk of")), "net-benefit", 1)


def show_subgroups(result: Result) -> None:
    cohort = result.comparison.held_out.cohort
    st.write(
        "The same predictions, scored within groups of patients. Look at enough groups and one will differ "
        "by chance, so take a difference as a question for new data."
    )
    left, right = st.columns(2)
    name = left.selectbox(
        "Split by",
        cohort.encoding.names,
        format_func=lambda name: cohort.encoding[name].label,
        **kept("split"),
    )
    with right:
        measure = _choose_measure("subgroup-measure")
    groups = subgroups(cohort, name)
    if len(groups) > MOST_SUBGROUPS:
        st.caption(f"The {MOST_SUBGROUPS} largest of {len(groups)} groups.")
        groups = dict(sorted(groups.items(), key=lambda item: -item[1].sum())[:MOST_SUBGROUPS])
    verdicts = result.derived(
        ("verdicts", name), lambda comparison: [judge(comparison, patients=mask) for mask in groups.values()]
    )
    rows = [(verdict.patients, verdict.events, verdict_headline(verdict)) for verdict in verdicts]
    columns = ["Patients", f"Events by {result.horizon_words}", "Verdict"]
    show_table(pd.DataFrame(rows, pd.Index(groups, name="Group"), columns), "subgroup-verdicts")
    scores = result.derived(
        ("subgroups", name, measure),
        lambda comparison: {
            group: comparison.table(measure, patients=mask) for group, mask in groups.items()
        },
    )
    if REFERENCE in result.comparison.models:
        show_chart(figures.subgroup_figure(scores, measure))
    tables = {group: _with_numbers(table, measure) for group, table in scores.items()}
    _show_intervals(pd.concat(tables, names=["Group"]), "subgroup-scores")


def show_learning_curve(study: Study, result: Result) -> None:
    settings = result.settings
    curve = run_job(
        "learning-curve",
        (settings.horizon, settings.seed),
        lambda progress: learning_curve(study, settings.horizon, settings.seed, progress),
        "Refitting with fewer local patients",
    )
    if curve is None:
        return
    st.write(learning_sentence(curve))
    show_chart(figures.learning_figure(curve))
    st.caption(plain(f"By cross-validation in the target, up to {result.horizon_words}."))
    tables = {
        size: _with_numbers(rows.set_index("model"), "integrated_brier")
        for size, rows in curve.groupby("patients")
    }
    _show_intervals(pd.concat(tables, names=["Local patients"]), "learning-curve")
    if failed := curve["failed"].sum():
        st.caption(f"Fits that failed and are left out: {failed}. The download says which.")


def show_waiting() -> None:
    st.caption("This shows once the models have been compared.")


def _with_numbers(scores: pd.DataFrame, measure: str) -> pd.DataFrame:
    readable = interval_table(scores, measure)
    return readable.join(scores.drop(columns="patients", errors="ignore").set_axis(readable.index))


def _show_intervals(table: pd.DataFrame, name: str) -> None:
    """The page shows the columns for reading; the download has the numbers too."""
    show_table(table, name, shown=table.filter(like="95% interval"))


def _choose_measure(key: str) -> str:
    measure = st.selectbox(
        "Measure", list(MEASURES), format_func=lambda name: MEASURES[name].label, width=360, **kept(key)
    )
    st.caption(MEASURES[measure].meaning)
    return measure


def _choose_shown(result: Result, key: str) -> list[str]:
    models = result.comparison.models
    return st.pills(
        "Models to draw",
        models,
        selection_mode="multi",
        default=[model for model in ALWAYS if model in models],
        format_func=lambda model: STYLES[model].label,
        **kept(f"{key}-{'-'.join(models)}"),
    )


def _note_risk_kind(result: Result) -> None:
    cohort = result.comparison.held_out.cohort
    if cohort.competing is not None:
        st.caption(
            "Other deaths compete: predictions are cumulative incidence, and observed risk is "
            "Aalen–Johansen's."
        )
    elif cohort.outcome.hides_other_deaths:
        st.caption(
            "Other deaths are among the censored, so these are risks as if no other cause of death existed."
        )

"""What the lasso, the stepwise models and the trees make of a cohort, and the textbook's lesson."""

from typing import Any

import pandas as pd
import streamlit as st

from transcox_app.jobs import Progress, run_job
from transcox_app.validation.settings import kept
from transcox_app.widgets import plain, show_chart, show_table, side_by_side
from transcox_core.evaluation.candidates import candidates
from transcox_core.evaluation.textbook import textbook_lesson
from transcox_core.models.learners.elastic_net import ElasticNetCoxFitter
from transcox_core.models.learners.forest import RandomSurvivalForestFitter
from transcox_core.models.learners.paths import PathFitter
from transcox_core.models.learners.selection import SelectionCoxFitter
from transcox_core.models.learners.trees import SurvivalTreeFitter
from transcox_core.models.study import Study
from transcox_core.reporting import learner_figures as figures
from transcox_core.reporting.text import format_number
from transcox_core.reporting.theme import STYLES, TimeAxis
from transcox_core.reporting.validation_figures import over_time_figure
from transcox_core.reporting.validation_text import MODEL_MEANINGS, interval_table, listed

LEARNERS = [
    "lasso",
    "ridge",
    "elastic_net",
    "adaptive_lasso",
    "forward",
    "backward",
    "best_subset",
    "tree",
    "bagging",
    "forest",
]


def show_learners(study: Study) -> None:
    st.write(
        "These models guard against overfitting without a source. Here each is fitted to all of the target's "
        "patients. To see how well one predicts, tick it under *Models and settings*."
    )
    name = st.selectbox(
        "Model", LEARNERS, format_func=lambda n: STYLES[n].label, width=360, **kept("learner")
    )
    st.caption(MODEL_MEANINGS[name])

    def fit(progress: Progress) -> Any:
        model = candidates()[name]().fit_study(study)
        progress(0.8)
        return (model, model.importance_) if isinstance(model, RandomSurvivalForestFitter) else (model, None)

    if (fitted := run_job("learner", name, fit, "Fitting and tuning")) is None:
        return
    model, importance = fitted
    if isinstance(model, ElasticNetCoxFitter):
        _show_penalised(model, name)
    elif isinstance(model, SelectionCoxFitter):
        _show_selection(model, name)
    elif isinstance(model, SurvivalTreeFitter):
        _show_tree(model)
        pruning = model.cross_validation_.set_index("leaves").head(20)
        st.caption("The tree is cut back to the size that predicts held-out patients best.")
        show_chart(figures.deviance_figure(pruning, len(model.root_.leaves), name, "Leaves"))
    else:
        st.write("The longer the bar, the more the predictions depend on that covariate.")
        show_chart(figures.importance_figure(importance, model.encoding_, name))
        labels = pd.Index(
            [model.encoding_[covariate].label for covariate in importance.index], name="Covariate"
        )
        show_table(
            pd.DataFrame({"Rise in out-of-bag deviance (%)": 100 * importance.to_numpy()}, labels),
            "importance",
            1,
        )
    if study.target.competing is not None:
        st.caption("This is the model of the event itself, as if no other cause of death existed.")


def show_lesson() -> None:
    st.write(
        "This lesson does not use your data. It repeats the example in chapter 15 of Lu Mao's *Applied "
        "Survival Analysis*: three models of recurrence or death learn from 400 patients of the German "
        "Breast Cancer Study, and are tested on the other 286."
    )
    lesson = run_job(
        "lesson", None, lambda progress: textbook_lesson(), "Fitting the three models", per_study=False
    )
    if lesson is None:
        return
    st.subheader("1. The lasso shrinks and selects", anchor=False)
    st.write(
        "Read the paths from right to left: as the penalty relaxes, covariates enter one by one. The "
        "upright line is the penalty that the textbook's cross-validation chose. Other random folds choose "
        "one nearby, because the deviance is nearly flat there."
    )
    _show_penalised(lesson.lasso, "lasso")
    st.subheader("2. A tree finds groups", anchor=False)
    st.write(
        "A tree needs neither straight-line effects nor proportional hazards, but gives only a few "
        "different risks."
    )
    _show_tree(lesson.tree)
    st.subheader("3. New patients decide", anchor=False)
    st.write(
        "The Brier score is the squared error of the predicted risk, so lower is better. “Target alone” is "
        "the ordinary Cox model with every covariate. Compare the gaps between the curves with the table's "
        "intervals."
    )
    comparison = lesson.comparison
    axis = TimeAxis.of("days", lesson.lasso.follow_up_)
    show_chart(over_time_figure(comparison.over_time("brier"), "brier", axis))
    st.caption(f"Up to {axis.words(comparison.horizon)}:")
    show_table(interval_table(comparison.table("integrated_brier"), "integrated_brier"), "lesson-scores")


def _show_penalised(model: ElasticNetCoxFitter, name: str) -> None:
    st.write(
        f"At a penalty λ of {format_number(model.penalty_, 2)}, the model keeps {(model.params_ != 0).sum()} "
        f"of {len(model.params_)} terms."
    )
    left, right = side_by_side("penalised")
    with left:
        show_chart(figures.path_figure(model))
    with right:
        show_chart(
            figures.deviance_figure(
                model.cross_validation_, model.penalty_, name, figures.PENALTY_TITLE, log=True
            )
        )
    _show_coefficients(model)


def _show_selection(model: SelectionCoxFitter, name: str) -> None:
    chosen = [model.encoding_[covariate].label for covariate in model.selected_]
    st.write(plain(f"Cross-validation keeps {listed(chosen) if chosen else 'no covariate'}."))
    show_chart(figures.deviance_figure(model.cross_validation_, model.size_, name, "Covariates in the model"))
    _show_coefficients(model)


def _show_coefficients(model: PathFitter) -> None:
    table = model.summary.set_axis(["Coefficient", "Hazard ratio"], axis=1)
    table["In the model"] = ["Yes" if coefficient else "No" for coefficient in model.params_]
    show_table(table.set_axis(pd.Index(model.encoding_.term_labels, name="Term")), "chosen-coefficients")


def _show_tree(model: SurvivalTreeFitter) -> None:
    if not model.root_.branches:
        st.write("No split predicted held-out patients better than keeping everyone together.")
    show_chart(figures.tree_figure(model))
    show_table(model.summary.set_axis(["Group", "Patients", "Events"], axis=1), "tree-leaves")

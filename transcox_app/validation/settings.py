"""The choices that decide a comparison."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from transcox_app.state import remember, scoped
from transcox_app.validation.upload import choose_validation_cohort
from transcox_app.widgets import input_errors, plain
from transcox_core.data.cohort import Cohort
from transcox_core.evaluation.candidates import candidates, default_models
from transcox_core.evaluation.comparison import REFERENCE
from transcox_core.evaluation.horizons import round_horizons, usual_horizon
from transcox_core.evaluation.validation import FOLDS, check_tested, usual_repeats, validation_limit
from transcox_core.models.study import Study
from transcox_core.reporting.theme import STYLES, TimeAxis
from transcox_core.reporting.validation_text import MODEL_MEANINGS

METHODS = {
    "cross_validation": "Cross-validation",
    "bootstrap": "Bootstrap",
    "external": "A validation cohort",
}
ALWAYS = ("transcox", REFERENCE)


@dataclass(frozen=True)
class Settings:
    """`horizon` only picks among the predictions, unless it is the user's own time: that needs new ones."""

    horizon: float
    own_horizon: float | None
    axis: TimeAxis
    models: tuple[str, ...]
    method: str
    validation: Cohort | None
    folds: int
    repeats: int | None
    seed: int
    source: int


def kept(key: str) -> dict[str, Any]:
    """The keywords that make a widget outlast page switches but not the study."""
    return {"key": scoped(f"validation-{key}"), "persist_state": "session"}


def choose_settings(study: Study) -> Settings | None:
    """None while the validation cohort is missing, or after saying why there can be no comparison."""
    horizon_place, method_place = st.columns([1, 3])
    method = method_place.segmented_control(
        "Test the models by",
        list(METHODS),
        default="cross_validation",
        required=True,
        format_func=METHODS.__getitem__,
        help="Cross-validation and the bootstrap test on target patients whom the model was not fitted to. "
        "A validation cohort is a separate file of patients, and is the strongest test.",
        **kept("method"),
    )
    validation = choose_validation_cohort(study) if method == "external" else None
    if method == "external" and validation is None:
        return None
    tested = study.target if validation is None else validation
    axis = TimeAxis.of(study.target.time_unit, float(study.target.time.max()))
    with input_errors():
        last, horizons, usual = remember(("horizons", tested), lambda: _horizons(study, tested, validation))
        with st.expander("Models and settings"):
            models = _choose_models(study)
            with st.container(horizontal=True):
                own = _own_horizon(axis, last)
                folds, repeats = _choose_resamples(len(tested), method)
                seed = st.number_input("Random seed", 0, 999_999, 0, **kept("seed"))
            source = _choose_source(study)
        options = sorted({*horizons, own or usual})
        horizon = horizon_place.selectbox(
            "Horizon",
            options,
            options.index(own or usual),
            format_func=axis.words,
            help="The time by which risks are judged. It stops where few patients are still followed.",
            **kept(f"horizon-{own}-{last}"),
        )
        return Settings(horizon, own, axis, models, method, validation, folds, repeats, seed, source)
    return None


def _horizons(study: Study, tested: Cohort, validation: Cohort | None) -> tuple[float, list[float], float]:
    check_tested(study, tested)
    last = validation_limit(study, validation)
    return last, round_horizons(tested, last).tolist(), usual_horizon(tested, last)


def _choose_models(study: Study) -> tuple[str, ...]:
    st.caption(
        "Trans-Cox and Cox on the target alone are always compared. Each model is tuned afresh in every "
        "resample, so the lasso and those after it take from a few seconds to a minute."
    )
    default, chosen = default_models(study), list(ALWAYS)
    optional = [model for model in candidates() if model not in ALWAYS]
    for number, column in enumerate(st.columns(4)):
        for model in optional[4 * number : 4 * number + 4]:
            if column.checkbox(
                STYLES[model].label, model in default, help=MODEL_MEANINGS[model], **kept(f"model-{model}")
            ):
                chosen.append(model)
    return tuple(chosen)


def _own_horizon(axis: TimeAxis, last: float) -> float | None:
    label = f"Another horizon ({axis.unit})" if axis.unit else "Another horizon"
    shown = st.number_input(label, 0.0, last / axis.scale, None, 1.0, "%g", **kept(f"own-{last}"))
    return min(shown * axis.scale, last) if shown else None


def _choose_resamples(patients: int, method: str) -> tuple[int, int | None]:
    usual = usual_repeats(patients, method)
    if method == "bootstrap":
        return FOLDS, st.number_input("Bootstrap samples", 10, 10 * usual, usual, 10, **kept("samples"))
    if method == "external":
        return FOLDS, None
    folds = st.number_input("Folds", 2, 10, FOLDS, **kept("folds"))
    return folds, st.number_input("Repeats", 1, 10 * usual, usual, **kept("repeats"))


def _choose_source(study: Study) -> int:
    if len(study.sources) < 2:
        return 0
    return st.radio(
        "The source used alone and recalibrated",
        range(len(study.sources)),
        format_func=lambda position: plain(study.sources[position].name),
        **kept("source"),
    )

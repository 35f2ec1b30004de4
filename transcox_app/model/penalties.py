"""Sliders for the three penalties, and the single fit that they give."""

import numpy as np
import streamlit as st

from transcox_app.fits import adopt_penalties, adopted_penalties, target_alone
from transcox_app.state import remember, scoped
from transcox_app.widgets import input_errors, show_chart, show_long_chart, side_by_side
from transcox_core.data.errors import InputError
from transcox_core.models.base import refusing_failed_fits
from transcox_core.models.penalized import Penalties, SingleFit
from transcox_core.models.study import Study
from transcox_core.models.transcox import TransCoxFitter
from transcox_core.models.tuning import path
from transcox_core.reporting import model_figures as figures
from transcox_core.reporting.model_text import penalty_value, penalty_words
from transcox_core.reporting.theme import TimeAxis

SLIDERS = {
    "eta": ("λη: hold the effects", "η is how far each covariate's effect departs from the source's."),
    "xi": ("λξ: hold baseline jumps", "ξ is an abrupt departure of the baseline hazard, at one event time."),
    "drift": ("λθ: hold baseline drift", "θ scales the source's baseline smoothly over time."),
}


@st.fragment
def show_penalties(study: Study, model: TransCoxFitter) -> None:
    st.subheader("Try other penalties", anchor=False)
    st.caption("A penalty (λ) holds one part of the model to the source. You need not set any.")
    with input_errors(), refusing_failed_fits():
        best = model.transfer_.single
        penalties = _sliders(best)
        fit = best if penalties == best.penalties else best.problem.solve(penalties)
        _show_choice(fit is best, penalties, best)
        _show_fit(study, model, fit, "single" if fit is best else "chosen")
        tuning = st.expander(
            "Coefficient paths and the tuning criterion", key=scoped("paths"), on_change="rerun"
        )
        if tuning.open:
            with tuning:
                _show_paths(model, fit, best)


def _sliders(best: SingleFit) -> Penalties:
    values, has_baseline = {}, best.problem.lender.effects.baseline is not None
    for column, (name, (label, meaning)) in zip(st.columns(3, gap="medium"), SLIDERS.items(), strict=True):
        key = scoped(f"penalty-{name}")
        st.session_state.setdefault(key, getattr(best.penalties, name))
        ladder = best.problem.ladders[name]
        values[name] = column.select_slider(
            label,
            ladder,
            format_func=penalty_value,
            key=key,
            help=meaning,
            disabled=name != "eta" and not has_baseline,
            persist_state="session",
        )
        column.html(
            "<div class='slider-ends'><span>← target alone</span><span>source unchanged →</span></div>"
        )
    return Penalties(**values)


def _return_to_automatic(best: SingleFit) -> None:
    adopt_penalties(None)
    for name in SLIDERS:
        st.session_state[scoped(f"penalty-{name}")] = getattr(best.penalties, name)


def _show_choice(is_best: bool, penalties: Penalties, best: SingleFit) -> None:
    adopted = adopted_penalties()
    shown = "the **best single fit**" if is_best else "**your penalties**"
    if adopted is None:
        in_use = "Patients' risks use the automatic average of many fits, wherever the sliders are."
    else:
        in_use = f"**Patients' risks now use the penalties that you adopted** ({penalty_words(adopted)})."
    st.markdown(f"The sliders show {shown}. {in_use}")
    with st.container(horizontal=True):
        st.button(
            "Back to automatic",
            on_click=_return_to_automatic,
            args=(best,),
            disabled=is_best and adopted is None,
        )
        st.button(
            "Use these penalties for patients",
            on_click=adopt_penalties,
            args=(penalties,),
            disabled=adopted == penalties,
        )


def _show_fit(study: Study, model: TransCoxFitter, fit: SingleFit, style: str) -> None:
    target, alone = study.target, target_alone(study)
    axis = TimeAxis.of(target.time_unit, model.follow_up_)
    curves = {"transcox": model.hazards_, style: fit.hazards}
    if not isinstance(alone, InputError):
        curves["target"] = alone.hazards_
    left, right = side_by_side("effects")
    with left:
        st.markdown(
            f"**Differences in effects (η)**: {np.sum(fit.eta == 0)} of {len(fit.eta)} are exactly zero"
        )
        show_long_chart(figures.eta_figure(model, fit, style), "model-eta")
        st.caption("Zero means borrowed unchanged. A number's effect is for one standard deviation.")
    with right:
        st.markdown("**Survival**, averaged over your patients")
        show_chart(figures.cohort_curves_figure(target, curves, axis), "model-curves")
    if fit.problem.lender.effects.baseline is None:
        st.info("The source has no baseline, so there is nothing for the two baseline sliders to hold.")
        return
    left, right = side_by_side("baseline")
    with left:
        st.markdown(f"**Baseline jumps (ξ)**: {np.sum(fit.xi == 0):,} of {len(fit.xi):,} are exactly zero")
        show_chart(figures.xi_figure(fit, style, axis), "model-xi")
        st.caption("Each mark is a time at which one of your patients had the event. Zero means no jump.")
    with right:
        st.markdown(
            f"**Baseline drift (θ)**: {np.sum(fit.theta == 0)} of its {len(fit.theta)} terms are exactly zero"
        )
        show_chart(figures.drift_figure(model, fit, style, axis), "model-drift")
        st.caption("At 1, like patients have events at the same rate here as in the source.")


def _show_paths(model: TransCoxFitter, fit: SingleFit, best: SingleFit) -> None:
    def along(name: str) -> list[SingleFit]:
        return remember(("path", name, fit.penalties._replace(**{name: 0.0})), lambda: path(fit, name)[::-1])

    st.markdown(
        "**Coefficient paths**, from the target's own (left) to the source's (right). "
        "The upright line marks your penalty on the effects."
    )
    show_chart(figures.paths_figure(model, along("eta"), fit.penalties.eta), "model-paths")
    st.markdown(
        "**The tuning criterion** along each penalty, with the other two as you set them. "
        "Lower is better, and a difference under 2 means little."
    )
    for column, (name, (label, _)) in zip(st.columns(3), SLIDERS.items(), strict=True):
        with column:
            show_chart(
                figures.criterion_figure(along(name), name, label, fit, best), f"model-criterion-{name}"
            )

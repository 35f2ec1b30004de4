"""The patient's inputs and the horizon."""

from typing import Any

import numpy as np
import streamlit as st

from transcox_app.patient.bedside import Bedside
from transcox_app.widgets import plain
from transcox_core.data.errors import InputError
from transcox_core.models.bedside.inputs import Input
from transcox_core.reporting.bedside.wording import FLAG_NAMES, UNKNOWN, input_label, value_words
from transcox_core.reporting.theme import UNKNOWN_UNIT

LONG_FORM = 14


def patient_form(bedside: Bedside) -> dict[str, Any]:
    inputs = bedside.model.setting_.case_mix.inputs
    with st.container(border=True, height=900 if len(inputs) > LONG_FORM else "content"):
        st.markdown(
            "**This patient**" + f" (scroll for all {len(inputs)} inputs)" * (len(inputs) > LONG_FORM)
        )
        st.caption("It starts as a typical local patient. Clear a number that is not known.")
        return {
            each.covariate.name: ask(each, input_label(each), each.typical, bedside.key(f"input-{position}"))
            for position, each in enumerate(inputs)
        }


def choices(each: Input) -> list[Any]:
    """The values to pick from; none for a number."""
    return list(FLAG_NAMES) if each.is_flag else [] if each.limits else list(each.covariate.levels)


def ask(each: Input, label: str, first: Any, key: str) -> Any:
    """One covariate's raw value, or None if it is unknown."""
    if options := choices(each):
        named = {value_words(each, option, with_unit=False): option for option in options} | {UNKNOWN: None}
        start = list(named.values()).index(first)
        return named[st.selectbox(plain(label), list(named), start, key=key, persist_state="session")]
    low, high = each.limits or (0, 0)
    step = 10.0 ** np.floor(np.log10((high - low or 20) / 20))
    return number(label, first, max(step, 1.0) if high - low >= 5 else step, key, placeholder=UNKNOWN)


def number(label: str, first: float | None, step: float, key: str, **options: Any) -> float | None:
    """A field that can be emptied. It has no limits: the browser would keep the last result on screen."""
    st.session_state.setdefault(key, first)
    return st.number_input(
        plain(label), value=None, step=float(step), format="%g", key=key, persist_state="session", **options
    )


def ask_time(bedside: Bedside, label: str, first: float, name: str, **options: Any) -> float:
    """A time in the data's unit. One that is empty or past the follow-up is an InputError."""
    words, follow_up = bedside.words, bedside.model.follow_up_
    scale, unit = words.axis.scale, words.axis.unit or UNKNOWN_UNIT
    step = words.round_horizons[0] / scale
    step = min(step, 1) if words.axis.unit == "years" else step
    shown = number(f"{label} ({unit})", float(f"{first / scale:.10g}"), step, bedside.key(name), **options)
    if shown is None or not 0 < shown * scale <= follow_up * (1 + 1e-9):
        lead = "No risk is given past the follow-up." if shown and shown > 0 else "Give a time above zero."
        raise InputError(f"{lead} The local patients' follow-up ends at {words.end}.")
    return min(shown * scale, follow_up)

"""Copies of the patient with something changed. A copy follows the patient in everything else."""

from typing import Any

import streamlit as st

from transcox_app.patient.bedside import Bedside
from transcox_app.patient.form import ask, choices
from transcox_app.patient.outlook import show_cautions
from transcox_app.widgets import plain, show_chart, show_rows
from transcox_core.data.errors import InputError
from transcox_core.models.bedside.prognosis import Prognosis
from transcox_core.reporting.bedside import statements, what_if
from transcox_core.reporting.bedside.figures import what_if_figure
from transcox_core.reporting.bedside.icon_array import icon_array
from transcox_core.reporting.bedside.wording import input_label

MOST_COPIES = 3

Changes = dict[str, Any]


def copies(bedside: Bedside) -> dict[int, Changes]:
    """What each copy changes, by a number that is never used twice."""
    return st.session_state.setdefault(bedside.key("copies"), {0: {}})


def changed_profiles(changes: list[Changes], patient: Prognosis) -> dict[str, Prognosis | InputError]:
    profiles: dict[str, Prognosis | InputError] = {}
    for position, change in enumerate(changes, start=1):
        try:
            if change:
                profiles[f"What if {position}"] = patient.changed(change)
        except InputError as error:
            profiles[f"What if {position}"] = error
    return profiles


def show_what_if(bedside: Bedside, patient: Prognosis, horizon: float) -> None:
    words, kept = bedside.words, copies(bedside)
    st.markdown("Change a treatment, or anything else, and see the outlooks side by side.")
    for position, number in enumerate(kept, start=1):
        kept[number] = _edit_copy(bedside, patient, number, f"What if {position}")
    if len(kept) < MOST_COPIES:
        st.button("Add another copy", on_click=_add_copy, args=(bedside,), icon=":material/add:")
    others = {}
    for name, profile in changed_profiles(list(kept.values()), patient).items():
        if isinstance(profile, InputError):
            st.error(plain(f"{name}: {profile}"))
        else:
            others[name] = profile
    if not others:
        return
    for other in others.values():
        st.markdown(f"**{plain(what_if.what_if_sentence(patient, other, words, horizon))}**")
    st.info(what_if.NOT_CAUSAL)
    show_cautions(what_if.what_if_cautions(patient, others, horizon))
    show_rows(what_if.what_if_table(patient, others, words, horizon))
    st.caption("In brackets are 95% intervals. Differences are worked out before the risks are rounded.")
    show_chart(what_if_figure({"This patient": patient, **others}, words, horizon), "patient-what-if")
    with st.container(horizontal=True):
        for name, profile in {"This patient": patient, **others}.items():
            with st.container(width=195, gap="xsmall"):
                st.caption(plain(f"{name}, at {words.when(horizon)}{words.proviso}:"))
                st.html(icon_array(statements.answer(profile, words, horizon).groups))


def _add_copy(bedside: Bedside) -> None:
    made = st.session_state[bedside.key("copies made")] = (
        st.session_state.get(bedside.key("copies made"), 0) + 1
    )
    copies(bedside)[made] = {}


def _remove_copy(bedside: Bedside, number: int) -> None:
    copies(bedside).pop(number, None)


def _edit_copy(bedside: Bedside, patient: Prognosis, number: int, name: str) -> Changes:
    inputs, changes = bedside.model.setting_.case_mix.inputs, {}
    with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
        chosen = st.multiselect(
            f"{name}: copy this patient, and change",
            range(len(inputs)),
            format_func=lambda position: inputs[position].covariate.label,
            placeholder="Choose what to change",
            key=bedside.key(f"copy-{number}"),
            persist_state="session",
            width=340,
        )
        for position in chosen:
            each = inputs[position]
            own = patient.values[each.covariate.name]
            first = next((option for option in choices(each) if option != own), own)
            with st.container(width=200):
                key = bedside.key(f"copy-{number}-{position}")
                changes[each.covariate.name] = ask(each, f"{input_label(each)} instead", first, key)
        if len(copies(bedside)) > 1:
            st.button(
                "Remove",
                bedside.key(f"remove-{number}"),
                on_click=_remove_copy,
                args=(bedside, number),
                type="tertiary",
            )
    return changes

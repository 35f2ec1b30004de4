"""The answer, and the pictures and tables behind it."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from transcox_app.navigation import page
from transcox_app.patient.bedside import Bedside
from transcox_app.patient.form import ask_time
from transcox_app.widgets import plain, show_chart, show_rows, show_table
from transcox_core.data.errors import InputError
from transcox_core.models.bedside.explanation import explain
from transcox_core.models.bedside.prognosis import Prognosis
from transcox_core.reporting.bedside import figures, statements
from transcox_core.reporting.bedside.icon_array import icon_array
from transcox_core.reporting.bedside.nomogram import nomogram, nomogram_figure, points_table
from transcox_core.reporting.bedside.wording import AS_IF


def show_answer(bedside: Bedside, patient: Prognosis, horizon: float) -> DeltaGenerator:
    """Returns the place for a button beside the answer."""
    answer = statements.answer(patient, bedside.words, horizon)
    card = st.container(key="answer", gap="xsmall")
    card.subheader(plain(f"{answer.headline}."), anchor=False)
    row = card.container(horizontal=True, vertical_alignment="center")
    row.markdown(plain(answer.detail), width="stretch")
    show_cautions(statements.cautions(patient, bedside.words, horizon))
    if bedside.study and not bedside.words.axis.unit:
        st.page_link(page("Data"), label="To see years here, choose the time unit on the Data page")
    return row


def show_cautions(cautions: list[str]) -> None:
    if cautions:
        st.warning("\n\n".join(map(plain, cautions)))


def show_outlook(bedside: Bedside, patient: Prognosis, horizon: float) -> None:
    words, comparators = bedside.words, bedside.comparators
    _show_pictures(bedside, patient, horizon, comparators)
    st.markdown(f"**{plain(words.risk + words.proviso)}**")
    show_rows(statements.horizon_table(patient, words, horizon, comparators))
    st.markdown("\n\n".join(map(plain, statements.survival_times(patient, words, horizon))))


def show_later(bedside: Bedside, patient: Prognosis, horizon: float) -> None:
    words = bedside.words
    st.markdown(
        plain(f"The outlook for a patient who is still {words.state} some time after the start of follow-up.")
    )
    first = min(words.round_horizons[0], horizon / 2)
    after = ask_time(bedside, "Already come through", first, "after", width=230)
    if after >= horizon:
        raise InputError(
            f"Choose a horizon after {words.when(after)}. Both count from the start of follow-up."
        )
    answer = statements.answer(patient, words, horizon, after)
    st.markdown(f"**{plain(answer.headline)}.**\n\n{plain(answer.detail)}")
    _show_pictures(bedside, patient, horizon, {}, after)


def _show_pictures(
    bedside: Bedside,
    patient: Prognosis,
    horizon: float,
    comparators: statements.Comparators,
    after: float = 0.0,
) -> None:
    words = bedside.words
    figure, absent = figures.outlook_figure(patient, words, horizon, comparators, after)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width=230, gap="xsmall"):
            st.caption(plain(f"Of 100 patients like this, at {words.when(horizon)}{words.proviso}:"))
            st.html(icon_array(statements.answer(patient, words, horizon, after).groups))
        with st.container():
            show_chart(figure, "patient-curve")
    compared = " “Target alone” learns from the local patients only, and “Source alone” from the source only."
    st.caption(plain(" ".join([f"The band is the 95% interval.{compared if comparators else ''}", *absent])))


def show_why(bedside: Bedside, patient: Prognosis, horizon: float) -> None:
    words, explanation = bedside.words, explain(patient, horizon)
    st.markdown(f"**{plain(statements.standing_sentence(explanation, words, horizon))}**")
    if explanation.contributions["risk"].any():
        show_chart(figures.contribution_figure(explanation, patient, words, horizon), "patient-why")
    else:
        st.info("This is the typical patient. Change an input to see what it adds or takes away.")
    st.caption(plain(statements.typical_sentence(words)))
    show_chart(figures.standing_figure(explanation, words, horizon), "patient-standing")


def show_nomogram(bedside: Bedside, patient: Prognosis, horizon: float) -> None:
    words, chart = bedside.words, nomogram(patient, horizon)
    st.markdown(
        "Read each value's points on the top line and add them up. Below the total is the risk. "
        f"The dots are this patient, with **{chart.total:.0f} points**."
    )
    if words.competes:
        st.warning(f"Points cannot allow for competing deaths, so their higher risk is {AS_IF}.")
    show_chart(nomogram_figure(chart, words, horizon), "patient-nomogram")
    if patient.unknown:
        st.caption(
            "An unknown input earns its average points, so the total gives the risk above only roughly."
        )
    table = st.expander("Every value's points, as a table", key=bedside.key("points"), on_change="rerun")
    if table.open:
        with table:
            show_table(points_table(chart), "points")

import streamlit as st

from transcox_app.navigation import open_page
from transcox_app.patient.bedside import require_bedside
from transcox_app.patient.form import ask_time, patient_form
from transcox_app.patient.keep import offer_printout, show_keep
from transcox_app.patient.many import show_many
from transcox_app.patient.outlook import show_answer, show_later, show_nomogram, show_outlook, show_why
from transcox_app.patient.what_if import show_what_if
from transcox_app.widgets import input_errors

FOR_THE_PATIENT = {
    "Outlook": show_outlook,
    "What if": show_what_if,
    "Why": show_why,
    "Years later": show_later,
    "Nomogram": show_nomogram,
}
FOR_THE_MODEL = {"Many patients": show_many, "Save and report": show_keep}

open_page("Patient")
bedside = require_bedside()
form, results = st.columns([1, 3], gap="medium")
horizon = patient = None
with results.container(), input_errors():
    with form:
        place = st.container()
        values = patient_form(bedside)
    with place:
        horizon = ask_time(bedside, "Horizon", bedside.words.usual_horizon, "horizon")
    patient = bedside.model.prognosis(values)
    with show_answer(bedside, patient, horizon):
        offer_printout(bedside, patient, horizon)

with results:
    names = [*FOR_THE_PATIENT, *FOR_THE_MODEL]
    for name, tab in zip(names, st.tabs(names, key=bedside.key("tabs"), on_change="rerun"), strict=True):
        if not (tab.open and horizon):
            continue
        with tab, input_errors():
            if name in FOR_THE_MODEL:
                FOR_THE_MODEL[name](bedside, horizon)
            elif patient:
                FOR_THE_PATIENT[name](bedside, patient, horizon)

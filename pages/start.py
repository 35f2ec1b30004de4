import streamlit as st

from transcox_app.examples import OFFERS, load_example
from transcox_app.navigation import open_page, page
from transcox_app.patient.opened import offer_opening
from transcox_app.preview import show_preview
from transcox_app.state import current_study
from transcox_app.widgets import plain

open_page("Start")
st.markdown(
    "A few hundred patients are too few for a reliable survival model. A registry has thousands, but they "
    "differ from yours. Trans-Cox **borrows the registry's model** (the *source*) and learns from your "
    "cohort (the *target*) **only what differs here**."
)
if study := current_study():
    st.info(f"{plain(study.target.name)} is loaded. Another example or file takes its place.")

*example_cards, data_card = st.columns(len(OFFERS) + 1, border=True)
for card, offer in zip(example_cards, OFFERS, strict=True):
    card.subheader(offer.title, anchor=False)
    card.write(offer.description)
    card.space("stretch")
    if card.button(offer.button, type="primary" if offer is OFFERS[0] else "secondary"):
        load_example(offer.build())
        st.switch_page(page("Model"))

data_card.subheader("Your own cohort", anchor=False)
data_card.write(
    "Bring a spreadsheet with one row for each patient. The source can be another spreadsheet, "
    "a registry's summary file, or a table from a journal."
)
data_card.space("stretch")
if data_card.button("Bring your data"):
    st.switch_page(page("Data"))

offer_opening()

st.subheader("From data to a patient's risk", anchor=False)
STEPS = {
    "Data": "Check that both cohorts were understood.",
    "Model": "See what was borrowed and what differs.",
    "Validation": "Test whether borrowing predicts better.",
    "Patient": "Read one patient's risk, and print it.",
}
for number, (column, name) in enumerate(
    zip(st.columns(len(STEPS), border=True), STEPS, strict=True), start=1
):
    column.page_link(
        page(name), label=f"**{number}\\. {name}**", icon=":material/arrow_forward:", icon_position="right"
    )
    column.caption(STEPS[name])

show_preview()

st.caption(
    "The method builds on Li, Shen and Ning (Journal of the American Statistical Association, 2023), "
    "which these pages call “the paper”.  \n"
    "For research and teaching. Trans-Cox is not a medical device. "
    "Your data stays in the memory of the computer that runs this app, and is dropped after you close or "
    "reload this tab."
)

"""What can be taken away: the printout, the model file and the report."""

from collections.abc import Callable

import streamlit as st

from transcox_app.data.workspace import python_that_repeats
from transcox_app.patient.bedside import Bedside
from transcox_app.patient.what_if import changed_profiles, copies
from transcox_app.validation.run import finished_comparison
from transcox_app.widgets import plain
from transcox_core.models.bedside.model_file import write_model
from transcox_core.models.bedside.prognosis import Prognosis
from transcox_core.reporting.documents.printout import write_printout
from transcox_core.reporting.documents.report import fitter_call, write_report


def offer_printout(bedside: Bedside, patient: Prognosis, horizon: float) -> None:
    changes = list(copies(bedside).values())

    def printout() -> str:
        profiles = changed_profiles(changes, patient).items()
        return write_printout(patient, horizon, {name: p for name, p in profiles if isinstance(p, Prognosis)})

    _download("Printout", printout, "outlook.html", "text/html", "print")


def show_keep(bedside: Bedside, horizon: float) -> None:
    model = bedside.model
    with st.container(border=True):
        st.markdown(
            "**The model**, as a file with no patient's row or event time. A colleague opens it on the Start "
            "page, and gets this page with the same risks and intervals."
        )
        _download("Save the model", lambda: write_model(model), "model.json", "application/json")
    with st.container(border=True):
        if bedside.study is None:
            st.markdown("**The report** needs the cohorts' rows, so a saved model cannot give it.")
            return
        comparison, python = finished_comparison(), python_that_repeats(fitter_call(model))
        validation = (
            "the comparison on the Validation page"
            if comparison
            else "the default cross-validation, which takes some seconds"
        )
        st.markdown(
            "**The report** of this analysis, ordered as TRIPOD+AI asks. It opens offline and prints. "
            + plain(f"It gives risks by {bedside.words.when(horizon)}, and includes {validation}.")
        )
        _download(
            "Download the report",
            lambda: write_report(model, horizon, comparison, python),
            "report.html",
            "text/html",
        )


def _download(label: str, content: Callable[[], str], name: str, mime: str, icon: str = "download") -> None:
    st.download_button(label, content, name, mime, on_click="ignore", icon=f":material/{icon}:")

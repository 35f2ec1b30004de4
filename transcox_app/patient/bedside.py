"""The model that the Patient page shows: an opened file, or the fit of the visitor's own study."""

from dataclasses import dataclass
from functools import cached_property

import streamlit as st

from transcox_app.fits import model_in_use, require_source, source_alone, target_alone
from transcox_app.patient.opened import close_model, offer_opening, opened_model
from transcox_app.state import current_study, scoped
from transcox_app.widgets import input_errors, plain
from transcox_core.models.study import Study
from transcox_core.models.transcox import TransCoxFitter
from transcox_core.reporting.bedside.statements import Comparators
from transcox_core.reporting.bedside.wording import Wording
from transcox_core.reporting.model_text import cohort_words


@dataclass(frozen=True)
class Bedside:
    model: TransCoxFitter
    study: Study | None  # None for an opened file
    identity: str

    @cached_property
    def words(self) -> Wording:
        return Wording(self.model)

    @property
    def comparators(self) -> Comparators:
        if self.study is None:
            return {}
        return {"target": target_alone(self.study), "source": source_alone(self.study)}

    def key(self, name: str) -> str:
        """A widget key that starts afresh with each study or opened file."""
        return scoped(f"patient-{self.identity}-{name}")


def require_bedside() -> Bedside:
    """Without a model, says what to do and stops the page."""
    if opened := opened_model():
        setting = opened.model.setting_
        notice, beside = st.container(border=True).columns([4, 1], vertical_alignment="center")
        notice.markdown(
            f"**A saved model** ({plain(opened.file_name)}), from {setting.patients:,} patients of "
            f"{plain(cohort_words(setting.name))}. It holds no patients' rows, so the curves of the "
            "target alone and the source alone, validation and the report are left out. "
            + plain(opened.model.shareable_.note)
        )
        beside.button(
            "Back to my data" if current_study() else "Close", on_click=close_model, width="stretch"
        )
        return Bedside(opened.model, None, opened.identity)
    if current_study() is None:
        notice = st.container()
        offer_opening()
        with notice:
            require_source()
    study = require_source()
    with input_errors(stop=True):
        return Bedside(model_in_use(study), study, "own")

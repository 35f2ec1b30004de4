"""The Start page's picture of what borrowing does.

It also makes the browser load Plotly, a second's work, while the visitor reads and not after their click.
"""

import plotly.graph_objects as go
import streamlit as st

from transcox_app.state import remember
from transcox_app.widgets import show_chart
from transcox_core import CoxFitter, TransCoxFitter, prepare_study
from transcox_core.data.examples import breast_cancer_example
from transcox_core.data.units import conversion
from transcox_core.reporting.model_figures import precision_figure


def show_preview() -> None:
    st.subheader("What borrowing does", anchor=False)
    picture, words = st.columns([3, 2], gap="large", vertical_alignment="center")
    words.markdown(
        "One typical patient of the breast cancer example. Each band is a 95% interval: "
        "the narrower it is, the more precise the estimate.\n\n"
        "**Target alone** learns from the trial's 200 patients. **Trans-Cox** learns from the same 200, and "
        "borrows from the tumour bank as far as the two agree."
    )
    with picture:
        show_chart(remember("preview", _figure))


def _figure() -> go.Figure:
    example = breast_cancer_example()
    study = prepare_study(example.target, source=example.source, warn=False, **example.options)
    five_years = 5 * conversion("years", study.target.time_unit)
    return precision_figure(TransCoxFitter().fit_study(study), CoxFitter().fit_study(study), five_years)

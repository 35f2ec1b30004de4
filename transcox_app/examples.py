"""The examples that the Start page offers."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from transcox_app.state import current_study
from transcox_core.data.examples import Example, breast_cancer_example


@dataclass(frozen=True)
class Offer:
    title: str
    description: str
    button: str
    build: Callable[[], Example]


def _synthetic_example() -> Example:
    from transcox_core.simulation.examples import inflammatory_breast_cancer_example

    return inflammatory_breast_cancer_example()


OFFERS = [
    Offer(
        "Breast cancer, real patients",
        "200 patients of a German trial (GBSG) borrow from 1,546 in the Rotterdam tumour bank. "
        "The trial's other 486 are kept aside to test the result.",
        "Try the example",
        breast_cancer_example,
    ),
    Offer(
        "A rare cancer, synthetic patients",
        "251 patients with inflammatory breast cancer borrow from a registry's summary of 6,420. "
        "All are synthetic, drawn to resemble the paper's application.",
        "Try the synthetic example",
        _synthetic_example,
    ),
]


def load_example(example: Example) -> None:
    """Make the example the current study, as if its tables had been uploaded."""
    from transcox_app.data.workspace import load_tables  # The first page does not wait for the readers.

    load_tables(example.target, [example.source], dict(example.options), names=example.names)
    st.session_state["example"] = example


def current_example() -> Example | None:
    """The example that the current study was made from, if any."""
    example, study = st.session_state.get("example"), current_study()
    return example if example and study and study.target.name == example.names[0] else None

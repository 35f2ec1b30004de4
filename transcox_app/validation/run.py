"""Running the comparison, leading with its verdict, and keeping it for the report."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import TypeVar

import pandas as pd
import streamlit as st

from transcox_app.fits import adopted_penalties
from transcox_app.jobs import run_job
from transcox_app.state import remember, scoped
from transcox_app.validation.settings import Settings
from transcox_app.widgets import input_errors, plain
from transcox_core.evaluation.comparison import Comparison
from transcox_core.evaluation.validation import compare_models
from transcox_core.evaluation.verdict import judge
from transcox_core.models.study import Study
from transcox_core.reporting.validation_text import Statement, comparison_cautions, verdict_statement

T = TypeVar("T")


@dataclass(frozen=True)
class Result:
    comparison: Comparison  # its horizon is the chosen one
    settings: Settings

    @property
    def horizon_words(self) -> str:
        return self.settings.axis.words(self.comparison.horizon)

    def derived(self, name: Hashable, compute: Callable[[Comparison], T]) -> T:
        return remember((self.settings, name), lambda: compute(self.comparison))

    def scores(self, measure: str) -> pd.DataFrame:
        return self.derived(measure, lambda comparison: comparison.table(measure))


def finished_comparison() -> Comparison | None:
    """The comparison last shown for the current study, at the horizon that the visitor chose."""
    stamp, comparison = st.session_state.get("validation-shown", (None, None))
    return comparison if stamp == scoped("validation") else None


def run_comparison(study: Study, settings: Settings) -> Result | None:
    """Show the verdict, or the progress towards it."""
    with input_errors():
        comparison = run_job(
            "validation",
            replace(settings, horizon=0.0),
            lambda progress: compare_models(
                study,
                settings.models,
                settings.own_horizon,
                settings.method,
                settings.validation,
                settings.folds,
                settings.repeats,
                settings.seed,
                settings.source,
                progress,
            ),
            "Fitting each model to some patients and testing it on others",
        )
        if comparison is not None:
            result = Result(replace(comparison, horizon=settings.horizon), settings)
            st.session_state["validation-shown"] = (scoped("validation"), result.comparison)
            _show_verdict(result)
            return result
    return None


def show_statement(statement: Statement, box: Callable[[str], object] = st.info) -> None:
    box(f"**{plain(statement.headline)}**\n\n{plain(' '.join(statement.sentences))}")


def _show_verdict(result: Result) -> None:
    verdict = result.derived("verdict", judge)
    headline, (*sentences, basis) = verdict_statement(verdict, result.comparison, result.horizon_words)
    with st.container(key="answer", gap="xsmall"):
        st.subheader(headline, anchor=False)
        st.write(plain(sentences[0]))
        if sentences[1:]:
            st.write(plain(" ".join(sentences[1:])))
        st.caption(plain(basis))
        if adopted_penalties() is not None:
            st.caption("This judges the automatic fit, not the penalties that you adopted on the Model page.")
    if cautions := comparison_cautions(result.comparison):
        st.info("\n\n".join(map(plain, cautions)))

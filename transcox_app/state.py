"""One visitor's study and the results derived from it. Everything lives in `st.session_state`."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from transcox_app.jobs import cancel_study_jobs
from transcox_app.launcher import SITE

if TYPE_CHECKING:
    from transcox_core.models.study import Study

T = TypeVar("T")

MOST_RESULTS = 64


@dataclass
class _Workspace:
    study: Study | None = None
    number: int = 0
    results: dict[Hashable, Any] = field(default_factory=dict)


def _workspace() -> _Workspace:
    return st.session_state.setdefault("workspace", _Workspace())


def current_study() -> Study | None:
    return _workspace().study


def set_study(study: Study | None) -> None:
    """Make `study` the current one. Another object drops every derived result and cancels running work."""
    previous = _workspace()
    if study is not previous.study:
        cancel_study_jobs()
        st.session_state["workspace"] = _Workspace(study, previous.number + 1)


def require_study() -> Study:
    """The current study. Without one, says what to do and stops the page."""
    study = current_study()
    if study is None and st.session_state.get(scoped("opened model")) is not None:
        st.info("A saved model is open. It holds no patients' rows, so only the Patient page can use it.")
        st.page_link(SITE / "pages/patient.py", label="Get a patient's risk", icon=":material/person:")
        st.stop()
    if study is None:
        st.info("No cohort is ready yet. Try an example, or bring your own data.")
        with st.container(horizontal=True):
            st.page_link(SITE / "pages/start.py", label="Try an example", icon=":material/play_arrow:")
            st.page_link(SITE / "pages/data.py", label="Bring your data", icon=":material/upload:")
        st.stop()
    return study


def remember(key: Hashable, compute: Callable[[], T]) -> T:
    """The result of `compute`, kept until the study changes or it is the least recently used of many."""
    results = _workspace().results
    results[key] = value = results.pop(key) if key in results else compute()
    if len(results) > MOST_RESULTS:
        del results[next(iter(results))]
    return value


def scoped(key: str) -> str:
    """A widget or session key that starts afresh with each study."""
    return f"{key}-study{_workspace().number}"

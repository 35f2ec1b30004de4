"""Widgets that show a choice of the workspace and write changes back, so nothing is lost on a page switch."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import streamlit as st

from transcox_app.data.workspace import workspace
from transcox_app.widgets import plain
from transcox_core.data.errors import InputError, Question


def bound(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    save: Callable[[Any], object],
    **settings: Any,
) -> None:
    """Draw `widget` holding `value`. A change is passed to `save`, and the study is worked out again."""
    key = f"data-{key}"
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    widget(
        label, key=key, on_change=lambda: workspace().change(partial(save, st.session_state[key])), **settings
    )


def pick_one(
    label: str, key: str, options: Iterable[Any], value: Any, save: Callable[[Any], object], **settings: Any
) -> None:
    """A select box, empty if `value` is not among the options."""
    options = list(options)
    bound(st.selectbox, label, key, value if value in options else None, save, options=options, **settings)


def pick_some(
    label: str,
    key: str,
    options: Iterable[Any],
    values: Iterable[Any],
    save: Callable[[Any], object],
    **settings: Any,
) -> None:
    """A multiple choice. A value that is no longer an option stays in view until it is removed."""
    values = list(dict.fromkeys(values))
    bound(
        st.multiselect, label, key, values, save, options=list(dict.fromkeys([*options, *values])), **settings
    )


def action(label: str, key: str, act: Callable[[], object], **settings: Any) -> None:
    st.button(label, key=f"data-{key}", on_click=workspace().change, args=(act,), **settings)


def setter(settings: dict[str, Any], name: str) -> Callable[[Any], None]:
    """Saves a value under `name`, or removes it if it is empty."""

    def save(value: Any) -> None:
        if value is None or value in ("", [], {}):
            settings.pop(name, None)
        else:
            settings[name] = value

    return save


def set_entry(options: dict[str, Any], option: str, name: str, value: Any) -> None:
    setter(options.setdefault(option, {}), name)(value)


def asked_for(problem: InputError | None) -> str:
    """The keyword that a question wants, whichever cohort it is about; '' for anything else."""
    return problem.argument.removeprefix("source_") if isinstance(problem, Question) else ""


def show_problem(problem: InputError) -> None:
    """A question is asked without its Python keyword; anything else is an error."""
    if isinstance(problem, Question):
        st.warning(plain(problem.problem), icon=":material/help:")
    else:
        st.error(plain(problem))

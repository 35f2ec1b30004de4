"""Keeps patient data off the server's disk and out of its logs, and frees it when its visitor leaves."""

import asyncio
import contextlib
import functools
import gc
import logging
import sys
import traceback
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx

# How long a visitor whose connection dropped has to come back before their data is dropped.
SECONDS_TO_RETURN = 120


@functools.cache
def protect_patient_data() -> None:
    """Change the process-wide defaults that would put patients' values on disk or in a log, or call out."""
    # Uploads above this size (1 MB by default) go through a temporary file.
    MultiPartParser.spool_max_size = sys.maxsize
    # Streamlit asks an outside service for this computer's address when it meets an unknown origin.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    make_record = logging.getLogRecordFactory()

    def make_safe_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        if record.exc_info and record.exc_info[1] is not None:
            record.msg, record.args = _without_values(record.exc_info[1]), ()
            record.exc_info = None
        return record

    logging.setLogRecordFactory(make_safe_record)


def _without_values(error: BaseException) -> str:
    """Where an exception arose and its type. Its message is left out, since it may quote a cell."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"{type(error).__name__} (message withheld: it may hold patient data)\n{frames}"


def session_id() -> str:
    context = get_script_run_ctx()
    return context.session_id if context else ""


def is_connected(session: str) -> bool:
    """Whether that session's browser is still there. Safe to call from any thread."""
    return not Runtime.exists() or Runtime.instance().is_active_session(session)


def _close_if_gone(context: ScriptRunContext) -> None:
    if is_connected(context.session_id):
        return
    Runtime.instance().close_session(context.session_id)
    # Streamlit's main loop holds the last session that it served, even closed, and has no public way to
    # empty one. Widgets' callbacks and fragments can hold data too.
    state = context.session_state._state
    state.clear()
    state._new_widget_state.widget_metadata.clear()
    context.fragment_storage.clear()
    gc.collect()


def _on_disconnect(context: ScriptRunContext | None) -> None:
    # There is no event loop when the session is already being torn down.
    with contextlib.suppress(RuntimeError):
        if context is not None:
            asyncio.get_running_loop().call_later(SECONDS_TO_RETURN, _close_if_gone, context)


@st.cache_resource(scope="session", on_release=_on_disconnect, show_spinner=False)
def watch_visitor() -> ScriptRunContext | None:
    """Close this session once its visitor has left. Streamlit alone waits for another visitor to leave."""
    return get_script_run_ctx()

"""Long work in a background thread, with progress and cancel, kept across page switches."""

import sys
import threading
import time
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

import streamlit as st

from transcox_app.server import is_connected, session_id

T = TypeVar("T")
Progress = Callable[[float], None]

MOST_JOBS = 8
SECONDS_WITHOUT_VISITOR = 10


class Cancelled(BaseException):
    """Raised by the progress callback. Not an `Exception`, so work that tolerates failures lets it pass."""


class Job(Generic[T]):
    """Runs `work(progress)` at once. It stops when cancelled, or when `wanted()` has long been false."""

    def __init__(self, work: Callable[[Progress], T], wanted: Callable[[], bool], per_study: bool) -> None:
        self.per_study = per_study
        self.fraction = 0.0
        self.cancelled = False
        self.finished = threading.Event()
        self.result: T | None = None
        self.error: Exception | None = None
        self._wanted = wanted
        self._last_wanted = time.monotonic()
        # At the default of 5 ms, a busy thread delays each of a page's many small steps by that much.
        sys.setswitchinterval(0.0002)
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def cancel(self) -> None:
        self.cancelled = not self.finished.is_set() or self.cancelled

    def _report(self, fraction: float) -> None:
        if self._wanted():
            self._last_wanted = time.monotonic()
        if self.cancelled or time.monotonic() - self._last_wanted > SECONDS_WITHOUT_VISITOR:
            raise Cancelled
        self.fraction = min(max(fraction, 0.0), 1.0)

    def _run(self, work: Callable[[Progress], T]) -> None:
        try:
            self.result = work(self._report)
        except Cancelled:
            self.cancelled = True
        except Exception as error:
            self.error = error
        finally:
            self.finished.set()


def _jobs() -> dict[tuple[str, Hashable], Job[Any]]:
    return st.session_state.setdefault("jobs", {})


def _forget(key: tuple[str, Hashable]) -> None:
    _jobs().pop(key, None)


def cancel_study_jobs() -> None:
    jobs = _jobs()
    for key in [key for key, job in jobs.items() if job.per_study]:
        jobs.pop(key).cancel()


def has_job(name: str, settings: Hashable) -> bool:
    """Whether `run_job` was already called with these settings, for work that waits for a button."""
    return (name, settings) in _jobs()


def run_job(
    name: str, settings: Hashable, work: Callable[[Progress], T], label: str, per_study: bool = True
) -> T | None:
    """The result of `work(progress)`, or None while its progress bar shows. Call it on every rerun.

    New `settings` start new work and cancel what is running under that `name`. The work must not call
    Streamlit or `remember`; its exception is raised here. With `per_study`, a new study discards it.
    """
    jobs, key = _jobs(), (name, settings)
    for other in [other for other in jobs if other[0] == name and other != key]:
        if not jobs[other].finished.is_set():
            jobs.pop(other).cancel()
    if key not in jobs:
        if len(jobs) >= MOST_JOBS:
            jobs.pop(next(iter(jobs))).cancel()
        session = session_id()
        jobs[key] = Job(work, lambda: is_connected(session), per_study)
        jobs[key].finished.wait(0.2)
    job = jobs[key] = jobs.pop(key)
    if job.cancelled:
        st.info("Stopped before it finished.")
        st.button("Run again", key=f"{name}-again", on_click=_forget, args=(key,))
        return None
    if not job.finished.is_set():
        _show_progress(job, name, label)
        return None
    if job.error is not None:
        raise job.error
    return job.result


@st.fragment(run_every=0.4)
def _show_progress(job: Job[Any], name: str, label: str) -> None:
    if job.cancelled or job.finished.is_set():
        st.rerun()
    st.progress(job.fraction, text=label)
    st.button("Cancel", key=f"{name}-cancel", on_click=job.cancel)

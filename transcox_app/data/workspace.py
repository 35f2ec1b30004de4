"""The Data page's tables and choices, and the study that follows from them.

The choices are the only truth: widgets show them, and every change goes through `Workspace.change`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from threading import RLock
from typing import Any

import pandas as pd
import streamlit as st

from transcox_app.data.slot import Slot
from transcox_app.state import current_study, set_study
from transcox_core.data.choices import Choices
from transcox_core.data.cohort import Cohort
from transcox_core.data.errors import InputError
from transcox_core.data.lining_up import SummaryColumns, screen_columns
from transcox_core.data.options import Reading, Recipe, sort_options
from transcox_core.data.records import Records
from transcox_core.models.study import Source, Study, prepare_study, split_readings
from transcox_core.models.summary import SourceSummary

_KEY = "data-workspace"


@dataclass(eq=False)
class Workspace:
    target: Slot = field(default_factory=Slot)
    sources: list[Slot] = field(default_factory=lambda: [Slot()])
    options: dict[str, Any] = field(default_factory=dict)
    published: Slot | None = None  # present while the user wants a published model

    # What follows from the above.
    study: Study | None = None
    problem: InputError | None = None
    records: list[Records] = field(default_factory=list)
    reasons: dict[Hashable, str | None] = field(default_factory=dict)
    _is_stale: bool = False
    # A new run of the page starts while the last may still be fitting a large source.
    _lock: RLock = field(default_factory=RLock)
    _alone: tuple[object, Cohort] | None = None

    @property
    def loaded_sources(self) -> list[Slot]:
        return [slot for slot in (*self.sources, self.published) if slot and slot.content is not None]

    @property
    def covariates(self) -> list[Any]:
        return self.options.get("covariates", [name for name, reason in self.reasons.items() if not reason])

    @property
    def is_split(self) -> bool:
        return bool(self.options.get("split", [None, []])[1])

    @property
    def is_waiting(self) -> bool:
        """Whether a file or a published model is begun but not yet read."""
        begun = [slot for slot in (self.target, *self.sources) if slot.data]
        pending = any(slot.content is None for slot in (*begun, self.published) if slot)
        return pending or ("split" in self.options and not self.is_split)

    def choices(self) -> Choices:
        """Those in force, with the defaults spelled out."""
        options = {name: value for name, value in self.options.items() if value and name != "split"}
        options |= {"covariates": self.covariates} | (
            {"split": self.options["split"]} if self.is_split else {}
        )
        if "hides_other_deaths" in self.options:
            options["hides_other_deaths"] = self.options["hides_other_deaths"]
        return deepcopy(Choices(self.target.choices, [slot.choices for slot in self.loaded_sources], options))

    def change(self, act: Callable[[], object] = lambda: None) -> None:
        """Make a change and work the study out afresh. Meanwhile there is none, so nothing stale shows."""
        with self._lock:
            act()
            self._is_stale = True
            set_study(None)
            self._work_out()
            self._is_stale = False
            set_study(self.study)

    def catch_up(self) -> None:
        """Finish a change that was cut short, as by leaving the page."""
        with self._lock:
            if self._is_stale:
                self.change()
            elif current_study() is None:
                set_study(self.study)

    def _work_out(self) -> None:
        self.study, self.problem, self.records, self.reasons = None, None, [], {}
        for slot in (self.target, *self.sources):
            slot.records = slot.problem = None
        if self.target.content is None:
            return
        try:
            self._name_sources()
            self._read_records()
            self.reasons = screen_columns(self.records, self.lenders(), self._recipe())
            if not self.is_waiting:
                sources = [slot.content for slot in self.loaded_sources]
                self.study = prepare_study(
                    self.target.content, source=sources, warn=False, **self.choices().keywords()
                )
        except InputError as error:
            self.problem = error.with_traceback(None)

    def lenders(self) -> list[SummaryColumns]:
        return [
            SummaryColumns(slot.content.name, slot.content.encoding, slot.choices.reading.get("columns", {}))
            for slot in self.loaded_sources
            if isinstance(slot.content, SourceSummary)
        ]

    def target_alone(self) -> Cohort:
        """The target on its own, against which a published table is matched; one object until it changes."""
        reading, options = deepcopy((self.target.choices.reading, self.options))
        key = (id(self.target.content), reading, options)
        if self._alone is None or self._alone[0] != key:
            if self.is_split:
                reading = reading | {"where": split_readings(Reading(**reading), options["split"])[0].where}
            keywords = reading | {name: value for name, value in options.items() if name != "split"}
            self._alone = key, prepare_study(self.target.content, warn=False, **keywords).target
        return self._alone[1]

    def restore(self, choices: Choices) -> None:
        """Put saved choices in force, for the files that are loaded and those that follow."""
        if self.target.name and self.target.choices.file != choices.target.file:
            self.target, self.sources = Slot(), [Slot()]  # The choices are not about the example.
        self.sources += [Slot() for _ in choices.sources[len(self.sources) :]]
        for slot, saved in zip(
            (self.target, *self.sources), (choices.target, *choices.sources), strict=False
        ):
            slot.restore(saved, is_source=slot is not self.target)
        self.options = choices.options

    def _recipe(self) -> Recipe:
        return Recipe(
            **{
                name: self.options[name]
                for name in ("missing_codes", "ignore_source_covariates")
                if name in self.options
            }
        )

    def _name_sources(self) -> None:
        """Several sources go by their files' names."""
        slots = self.loaded_sources
        names = [slot.title for slot in slots]
        for number, slot in enumerate(slots):
            slot.choices.reading.pop("name", None)
            if slot.name or len(slots) + self.is_split > 1:
                repeat = f" ({number + 1})" if names.count(slot.title) > 1 else ""
                slot.choices.reading["name"] = slot.title + repeat

    def _read_records(self) -> None:
        tables = [slot for slot in self.sources if slot.columns]
        for slot in tables:
            slot.follow(self.target.choices.reading)
        codes = self.options.get("missing_codes", {})
        reading, rest = Reading(**self.target.choices.reading), None
        if self.is_split:
            reading, rest = split_readings(reading, self.options["split"])
        self.records = [first := self.target.read_records(reading, codes)]
        like = (first.reading, first.outcome)
        if rest:
            self.records.append(Records(self.target.content, rest, codes, like, "source_"))
        for slot in tables:
            own: dict[str, Any] = {"name": "Source", **slot.choices.reading}
            self.records.append(slot.read_records(Reading(**own), codes, like))


def workspace() -> Workspace:
    if _KEY not in st.session_state:
        st.session_state[_KEY] = Workspace()
    return st.session_state[_KEY]


def clear_workspace() -> None:
    st.session_state.pop("example", None)
    st.session_state[_KEY] = Workspace()
    set_study(None)


def load_tables(
    target: pd.DataFrame, sources: Sequence[Source], options: Mapping[str, Any], names: Sequence[str]
) -> None:
    """Start afresh from tables that were not uploaded. `options` are the keywords of `prepare_study`."""
    clear_workspace()
    own, shared, _ = sort_options({k: v for k, v in options.items() if k not in _STUDY_OPTIONS})
    space = workspace()
    space.target = Slot.built_in(target, names[0], own | {"name": names[0]})
    space.sources = [
        Slot.built_in(table, name, shared) for table, name in zip(sources, names[1:], strict=True)
    ]
    space.options = deepcopy(
        {k: v for k, v in options.items() if k not in own and not k.startswith("source_")}
    )
    space.change()


_STUDY_OPTIONS = ("split", "outcome_name", "hides_other_deaths")


def python_that_repeats(fitter: str = "TransCoxFitter()") -> str | None:
    """A script that repeats the current study from its files; None if it did not come from the Data page."""
    space = workspace()
    return space.choices().python(fitter) if space.study and space.study is current_study() else None

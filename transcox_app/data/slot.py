"""One place for a file on the Data page: what it holds, and the choices about it."""

from __future__ import annotations

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import pandas as pd

from transcox_core.data.cells import Cells
from transcox_core.data.choices import TableChoices
from transcox_core.data.cohort import Outcome
from transcox_core.data.errors import InputError, Question
from transcox_core.data.guesses import guess_outcome_columns
from transcox_core.data.names import find_column
from transcox_core.data.options import Reading, as_list
from transcox_core.data.records import Records
from transcox_core.data.tables import read_table, sheet_names
from transcox_core.models.sources import read_source
from transcox_core.models.summary import SourceSummary

_DEPENDENTS = {
    "duration_col": ("time_unit", "time_rounding", "day_first"),
    "event_col": ("event_value", "censored_value", "competing_value"),
    "event_value": ("censored_value", "competing_value"),
}


@dataclass(eq=False)
class Slot:
    choices: TableChoices = field(default_factory=TableChoices)
    content: Any = None  # a DataFrame or a SourceSummary; None while empty, or while `question` is open
    data: bytes = b""  # the upload, kept so that another sheet or decimal mark needs no new one
    catalogue: bytes | None = None
    sheets: list[str] = field(default_factory=list)
    name: str = ""  # of a table that was not uploaded
    restored: bool = False  # its choices came from a file, and hold for the next upload
    question: InputError | None = None  # why the file is not yet a table
    records: Records | None = None
    problem: InputError | None = None
    key: str = field(default_factory=lambda: uuid4().hex)
    _followed: dict[str, list[Any]] = field(default_factory=dict)
    _cells: dict[str, Cells] = field(default_factory=dict)

    @classmethod
    def built_in(cls, content: Any, name: str, reading: Mapping[str, Any]) -> Slot:
        file = f"{name}.json" if isinstance(content, SourceSummary) else f"{name}.csv"
        return cls(TableChoices(file, {}, deepcopy(dict(reading))), content, name=name)

    @property
    def title(self) -> str:
        return self.name or self.choices.file

    @property
    def is_empty(self) -> bool:
        return self.content is None and not self.data

    def with_upload(self, data: bytes, file: str, is_source: bool) -> Slot:
        """A slot with this file in it. A file that cannot be read is an InputError, and changes nothing.

        Choices carry over only to a corrected copy of the file: another may use other units and codes.
        """
        keeps = self.restored or (file == self.choices.file and not self.name)
        choices = deepcopy(self.choices) if keeps else TableChoices()
        choices.file = file
        # What could not be guessed from the last copy is guessed from this one.
        choices.reading = {name: value for name, value in choices.reading.items() if value is not None}
        slot = Slot(choices, data=data, sheets=sheet_names(data, file))
        if choices.file_options.get("sheet") not in slot.sheets:
            choices.file_options.pop("sheet", None)
        slot.read(is_source)
        if keeps and not self.restored and not self.is_copied_by(slot):
            return Slot().with_upload(data, file, is_source)
        return slot

    def is_copied_by(self, other: Slot) -> bool:
        return self.choices.file == other.choices.file and set(self.columns) <= set(other.columns)

    @property
    def columns(self) -> list[str]:
        return list(self.content.columns) if isinstance(self.content, pd.DataFrame) else []

    def cells(self, column: str) -> Cells:
        """A whole column, worked out once."""
        if column not in self._cells:
            self._cells[column] = Cells.of(self.content[column])
        return self._cells[column]

    def read(self, is_source: bool) -> None:
        self._cells = {}
        reader = read_source if is_source else read_table
        try:
            self.content = reader(
                self.data, name=self.choices.file, value_labels=self.catalogue, **self.choices.file_options
            )
            self.question = None
        except Question as question:
            self.content, self.question = None, question.with_traceback(None)
        if isinstance(self.content, pd.DataFrame) and not is_source:
            self._guess_outcome_columns()

    def reread(self, is_source: bool) -> None:
        try:
            self.read(is_source)
        except InputError as error:
            self.content, self.question = None, error.with_traceback(None)

    def restore(self, saved: TableChoices, is_source: bool) -> None:
        saved.reading.pop("name", None)
        self.choices.reading, self._followed = saved.reading | ({"name": self.name} if self.name else {}), {}
        self.restored = not self.name
        if not self.data:
            self.choices.file_options = saved.file_options
        elif saved.file_options != self.choices.file_options and saved.file_options.get("sheet") in (
            None,
            *self.sheets,
        ):
            self.choices.file_options = saved.file_options
            self.reread(is_source)

    def choose(self, argument: str, value: Any) -> None:
        """Set one choice. Answers about the previous column do not hold for the new one."""
        reading = self.choices.reading
        if reading.get(argument) != value:
            for name in _DEPENDENTS[argument]:
                reading.pop(name, None)
        reading[argument] = value

    def follow(self, target: Mapping[str, Any]) -> None:
        """Take the target's time and event columns where this table has them, and again if those change."""
        for argument in ("duration_col", "event_col"):
            names = as_list(target.get(argument))
            own = [name and find_column(self.columns, name) for name in names] or [None]
            changed = self._followed.get(argument, names) != names
            if None not in own and (changed or argument not in self.choices.reading):
                self.choose(argument, own[0] if len(own) == 1 else own)
            self._followed[argument] = names
        self._guess_outcome_columns()

    def _guess_outcome_columns(self) -> None:
        reading = self.choices.reading
        if not {"duration_col", "event_col"} <= set(reading):
            guesses = guess_outcome_columns(self.content)
            for argument in ("duration_col", "event_col"):
                reading.setdefault(argument, guesses.get(argument))

    def read_records(
        self, reading: Reading, missing_codes: Mapping[str, Any], like: tuple[Reading, Outcome] | None = None
    ) -> Records:
        try:
            for argument, role in (("duration_col", "follow-up time"), ("event_col", "outcome")):
                if not getattr(reading, argument) or None in as_list(getattr(reading, argument)):
                    raise Question(f"Which column of '{self.title}' holds the {role}?", argument)
            self.records = Records(self.content, reading, missing_codes, like, "source_" if like else "")
        except InputError as error:
            self.problem = error
            raise
        return self.records

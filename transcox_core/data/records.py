"""A table's rows with their follow-up and outcome read, before any covariate is chosen."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from transcox_core.data.cells import Cells, row_name
from transcox_core.data.cohort import Outcome
from transcox_core.data.dates import (
    are_spreadsheet_days,
    day_first_evidence,
    days_since_1970,
    looks_like_date,
)
from transcox_core.data.errors import InputError, Question, quoted
from transcox_core.data.events import read_events, values_among
from transcox_core.data.filters import OUTSIDE_FILTER, apply_filter
from transcox_core.data.limits import check_shape
from transcox_core.data.names import find_column, name_key, require_column
from transcox_core.data.options import Reading, as_list, is_listed, setting_for
from transcox_core.data.rounding import ROUNDINGS, evident_rounding, interval_ends
from transcox_core.data.spelling import parse_number
from transcox_core.data.units import conversion, standard_unit, unit_in_name

_LONGEST_TIME = 1e15


class Records:
    """The rows that pass the filters and have a time and an outcome.

    A table read `like` another (a source, like the target) takes that one's answers where they fit.
    `prefix` starts the keywords named in its questions. In the columns `with_dash`, "-" is a level.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        reading: Reading,
        missing_codes: Mapping[str, Any],
        like: tuple[Reading, Outcome] | None = None,
        prefix: str = "",
        with_dash: Sequence[str] = (),
    ) -> None:
        self.name, self.prefix = reading.name, prefix
        self.owner = f"the {self.name.lower()}" if self.name in ("Target", "Source") else f"'{self.name}'"
        if not isinstance(table, pd.DataFrame):
            raise InputError(f"Give {self.owner} as a DataFrame. read_table makes one from a file.")
        check_shape(len(table), len(table.columns), self.owner)
        self.table = table
        self.columns: list[Hashable] = table.columns.tolist()
        self.rows = np.arange(len(table))
        self.left_out: list[tuple[str, int]] = []
        self.notes: list[str] = []
        self._missing_codes, self._with_dash = missing_codes, with_dash
        self._recode = {self._require(column): codes for column, codes in reading.recode.items()}
        if self._recode and not like:
            raise InputError("Only a source is recoded. To rename the target's levels, use merge_levels.")
        self._cells: dict[Hashable, Cells] = {}
        self._renamed = {
            name_key(name): require_column(self.columns, column, self.owner)
            for column, name in reading.columns.items()
        }

        self.time_columns, self.event_column = self._find_outcome_columns(reading, like[0] if like else None)
        if self.time_columns[-1] in table.attrs.get("merged", ()):
            raise InputError(
                f"In {self.owner}, cells of '{self.time_columns[-1]}' are merged over several rows. "
                "Give each patient one row."
            )
        for condition in reading.where:
            self._keep(*apply_filter(condition, lambda name: self.cells(self._require(name))))
        for column in self.time_columns:
            self._keep(~self.cells(column).missing, f"no follow-up time in {column}")
        self._keep(~self.cells(self.event_column).missing, f"no outcome in {self.event_column}")

        reading = replace(reading, duration_col=self.time_columns, event_col=self.event_column)
        self.reading = self._inherit(reading, *like) if like else reading
        self.time, self.time_unit = self._read_time()
        self.event, self.competing, self.outcome = read_events(
            self.cells(self.event_column), self.event_column, self.reading, self.owner, prefix
        )
        self._refuse_lost_censoring()
        self.time_rounding = self._settle_rounding()

    @property
    def outcome_columns(self) -> list[Hashable]:
        return [*self.time_columns, self.event_column]

    def cells(self, column: Hashable) -> Cells:
        """One of the table's own columns, for the rows kept."""
        if column not in self._cells:
            names = {column, *(key for key, own in self._renamed.items() if own == column)}
            codes = [code for name in names for code in as_list(setting_for(self._missing_codes, name))]
            if column not in self._unique_columns:
                self._require(column)
            cells = Cells.of(self.table[column], is_listed(self._with_dash, column))
            cells = cells.without(codes).recoded(setting_for(self._recode, column))
            self._cells[column] = cells if len(self.rows) == len(self.table) else cells.subset(self.rows)
        return self._cells[column]

    def column_for(self, name: Hashable) -> Hashable | None:
        """This table's column for one of the target's names."""
        if self._renamed and name_key(name) in self._renamed:
            return self._renamed[name_key(name)]
        column = name if name in self._unique_columns else find_column(self.columns, name)
        return None if column in self._renamed.values() else column

    def place(self, position: int) -> str:
        return f"{row_name(self.table, int(self.rows[position]))} of {self.owner}"

    def refuse_words(self, column: Hashable, could_be_levels: bool = False) -> None:
        """Stop at the first cell that is not a number."""
        cells = self.cells(column)
        if not cells.is_text or not cells.words.any():
            return
        position = int(cells.words.argmax())
        text = cells.text_at(position)
        found = f"In {self.place(position)}, '{column}' is {quoted([text])}"
        if parse_number(text, ",") is not None:
            raise Question(
                f"{found}. Is the file's decimal mark a comma or a point?", "decimal", ",", str(column)
            )
        problem = f"{found}, which is not a number. Correct it, or mark that value as missing."
        if could_be_levels:
            problem += " If the column holds categories, set it to categorical."
        raise Question(problem, "missing_codes", {str(column): [text]}, str(column))

    @cached_property
    def _unique_columns(self) -> set[Hashable]:
        return set(self.columns) if len(set(self.columns)) == len(self.columns) else set()

    def _require(self, name: Hashable) -> Hashable:
        return require_column(self.columns, name, self.owner)

    def _keep(self, rows: np.ndarray, reason: str) -> None:
        if rows.all():
            return
        if not rows.any():
            raise InputError(f"No row of {self.owner} can be used ({reason}).")
        self.left_out.append((reason, int(np.count_nonzero(~rows))))
        self.rows = self.rows[rows]
        self._cells = {column: cells.subset(rows) for column, cells in self._cells.items()}

    def _find_outcome_columns(
        self, reading: Reading, like: Reading | None
    ) -> tuple[list[Hashable], Hashable]:
        time = self._find(
            reading.duration_col, like and like.duration_col, "duration_col", ("time", "duration")
        )
        event = self._find(reading.event_col, like and like.event_col, "event_col", ("event", "status"))
        if len(time) > 2 or len(event) > 1 or len({*time, *event}) <= len(time):
            raise InputError(
                f"For {self.owner}, choose one column for the time (or two dates) and another for the event."
            )
        return time, event[0]

    def _find(self, stated: Any, inherited: Any, argument: str, usual: tuple[str, ...]) -> list[Hashable]:
        if as_list(stated):
            return [self._require(name) for name in as_list(stated)]
        role = "follow-up time" if argument == "duration_col" else "event"
        found = [self.column_for(name) for name in as_list(inherited)]
        if found and None not in found:
            return found
        plain = [column for column in self.columns if name_key(column) in usual]
        if found and len(plain) == 1:
            self.notes.append(f"In {self.owner}, the {role} was read from '{plain[0]}'.")
            return plain
        lacks = f"There is no column {quoted(as_list(inherited))} in {self.owner}. " if found else ""
        problem = f"{lacks}Which of {quoted(self.columns, 30)} holds the {role}?"
        raise Question(problem, self.prefix + argument)

    def _inherit(self, reading: Reading, other: Reading, outcome: Outcome) -> Reading:
        """Codes carry over only under one column name: 0 is 'dead' in one file, 'alive' in another."""
        if reading.event_value is not None or other.event_value is None:
            return reading
        cells = self.cells(self.event_column)
        known = [*outcome.event_values, *outcome.censored_values, *outcome.competing_values]
        in_words = all(parse_number(value, ".") is None and len(value) > 5 for value in outcome.event_values)
        same_name = name_key(other.event_col) == name_key(self.event_column)
        if not (same_name or in_words) or not values_among(cells, outcome.event_values):
            return reading
        stated = [
            *as_list(other.event_value),
            *as_list(other.censored_value),
            *as_list(other.competing_value),
        ]
        if not in_words and len(values_among(cells, known + stated)) < len(cells.levels.texts):
            return reading
        own = {name: getattr(reading, name) for name in ("censored_value", "competing_value")}
        answers = {name: getattr(other, name) if value is None else value for name, value in own.items()}
        if outcome.event_values == ("0",):
            self.notes.append(f"In {self.owner}, as in the target, 0 in '{self.event_column}' is the event.")
        return replace(reading, event_value=other.event_value, **answers)

    def _read_time(self) -> tuple[np.ndarray, str | None]:
        stated = standard_unit(self.reading.time_unit) if self.reading.time_unit else None
        if len(self.time_columns) == 2:
            return self._days_between_dates() * conversion("days", stated), stated or "days"
        column = self.time_columns[0]
        unit: str | None
        if self.table[column].dtype.kind == "m":
            days = (self.table[column] / pd.Timedelta(days=1)).to_numpy()[self.rows]
            time, unit = days * conversion("days", stated), stated or "days"
        else:
            if self._holds_dates(column):
                problem = f"'{column}' in {self.owner} holds dates. Follow-up needs a start and an end date."
                raise Question(problem, f"{self.prefix}duration_col", ("start", str(column)))
            self.refuse_words(column)
            time, unit = self.cells(column).numbers, stated or unit_in_name(column)
        if not (time.min() >= 0 and time.max() < _LONGEST_TIME):
            position = int(np.argmax((time < 0) | (time >= _LONGEST_TIME)))
            raise InputError(
                f"In {self.place(position)}, '{column}' is {self.cells(column).text_at(position)}. "
                "A follow-up time cannot be negative or infinite."
            )
        if not time.any():
            raise InputError(f"Every follow-up time in '{column}' of {self.owner} is 0.")
        return time, unit

    def _holds_dates(self, column: Hashable) -> bool:
        cells = self.cells(column)
        if cells.is_text:
            return looks_like_date(cells.text_at(0))
        return are_spreadsheet_days(cells.numbers)

    def _refuse_lost_censoring(self) -> None:
        """Some sheets mark only deaths, or date only them. The dead alone would give a far too high risk."""
        lost = [(reason, count) for reason, count in self.left_out if not reason.startswith(OUTSIDE_FILTER)]
        if lost and not self.outcome.censored_values and sum(n for _, n in lost) > 0.05 * len(self.rows):
            reasons = "; ".join(f"{count:,} have {reason}" for reason, count in lost)
            raise InputError(
                f"In {self.owner}, nobody is censored, and other rows are incomplete ({reasons}). If those "
                "patients are the censored ones, fill in their outcome and last contact. If not, remove them."
            )

    def _settle_rounding(self) -> str | None:
        ended = self.event if self.competing is None else self.event | self.competing
        rounding = self.reading.time_rounding or evident_rounding(self.time, ended)
        if rounding:
            self.time = interval_ends(self.time, ended, rounding)
            if not self.reading.time_rounding:
                self.notes.append(
                    f"In {self.owner}, times are in whole units and are read as {ROUNDINGS[rounding]}. "
                    "If they were recorded otherwise, set the time rounding."
                )
        return rounding

    def _days_between_dates(self) -> np.ndarray:
        start, end = (self.cells(column) for column in self.time_columns)
        day_first = self.reading.day_first
        if day_first is None:
            orders, ambiguous = day_first_evidence([*start.levels.texts, *end.levels.texts])
            if len(orders) == 2 or (ambiguous and not orders):
                doubt = (
                    "are written in two ways" if orders else f"can be read in two ways, as '{ambiguous}' can"
                )
                problem = f"The dates in {quoted(self.time_columns)} of {self.owner} {doubt}."
                raise Question(
                    f"{problem} Does the day come before the month?", f"{self.prefix}day_first", True
                )
            day_first = True in orders
        days = [days_since_1970(cells, day_first) for cells in (start, end)]
        for column, cells, values in zip(self.time_columns, (start, end), days, strict=True):
            if np.isnan(values).any():
                position = int(np.isnan(values).argmax())
                value = quoted([cells.text_at(position)])
                raise InputError(
                    f"In {self.place(position)}, '{column}' is {value}, which is not a full date."
                )
        backwards = np.floor(days[1]) < np.floor(days[0])
        if backwards.any():
            position = int(backwards.argmax())
            raise InputError(
                f"In {self.place(position)}, '{self.time_columns[1]}' ({end.text_at(position)}) is before "
                f"'{self.time_columns[0]}' ({start.text_at(position)}), which makes the follow-up negative."
            )
        return np.maximum(days[1] - days[0], 0)

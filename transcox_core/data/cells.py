"""One column of a table, seen as numbers or as levels. Text is worked on once per distinct value."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from transcox_core.data.spelling import (
    as_text,
    decimal_marks,
    keys_meant,
    level_key,
    means_missing,
    parse_number,
)


@dataclass(frozen=True)
class Levels:
    """A column's distinct values. `codes` gives each row's position among them, or -1 if it is missing."""

    codes: np.ndarray
    texts: list[str]
    keys: list[str]

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def spread(self, per_level: Iterable[Any], missing: Any) -> np.ndarray:
        """One value per row, from one per level."""
        return np.array([*per_level, missing])[self.codes]

    def subset(self, rows: np.ndarray) -> Levels:
        chosen = replace(self, codes=self.codes[rows])
        present = np.flatnonzero(chosen.counts)
        codes = chosen.spread(np.cumsum(chosen.counts > 0) - 1, -1)
        return Levels(codes, [self.texts[i] for i in present], [self.keys[i] for i in present])


class Cells:
    """A column whose missing values are recognised, and whose spellings of one level are joined."""

    def __init__(self, values: np.ndarray | Levels) -> None:
        self._values = values

    @classmethod
    def of(cls, column: pd.Series, dash_is_level: bool = False) -> Cells:
        """A dash is a level beside "+", or with `dash_is_level`. Elsewhere it marks an empty cell."""
        if column.dtype.kind not in "fiub":
            return cls(_find_levels(column, dash_is_level))
        if isinstance(column.dtype, np.dtype):
            return cls(np.asarray(column.values, dtype=float))
        return cls(column.to_numpy(dtype=float, na_value=np.nan))

    @property
    def is_text(self) -> bool:
        return isinstance(self._values, Levels)

    @cached_property
    def levels(self) -> Levels:
        if isinstance(self._values, Levels):
            return self._values
        codes, distinct = pd.factorize(self._values)
        texts = [as_text(value) for value in distinct.tolist()]
        return Levels(codes, texts, texts)

    @cached_property
    def level_numbers(self) -> np.ndarray:
        """The number that each level spells, NaN for words and for '1,475' where nothing says what it is."""
        texts = self.levels.texts
        marks = decimal_marks(texts)
        mark = "," if marks == {","} else "."
        return np.array(
            [None if "," in text and len(marks) != 1 else parse_number(text, mark) for text in texts],
            dtype=float,
        )

    @property
    def numbers(self) -> np.ndarray:
        """Each row's number; NaN where it is missing or a word."""
        if isinstance(self._values, Levels):
            return self._values.spread(self.level_numbers, np.nan)
        return self._values

    @cached_property
    def missing(self) -> np.ndarray:
        return self._values.codes < 0 if isinstance(self._values, Levels) else np.isnan(self._values)

    @property
    def words(self) -> np.ndarray:
        """The rows that hold something other than a number."""
        return np.isnan(self.numbers) & ~self.missing

    @property
    def is_constant(self) -> bool:
        if isinstance(self._values, Levels):
            return len(self._values.texts) <= 1
        return not np.fmin.reduce(self._values) < np.fmax.reduce(self._values)

    def has_at_most(self, distinct: int) -> bool:
        """Whether there are so few distinct values. A measurement shows it in its first rows."""
        if not isinstance(self._values, Levels) and len(pd.unique(self._values[:10_000])) > distinct + 1:
            return False
        return len(self.levels.texts) <= distinct

    def text_at(self, position: int) -> str:
        if isinstance(self._values, Levels):
            return self._values.texts[self._values.codes[position]]
        return as_text(self._values[position])

    def among(self, values: Iterable[object]) -> np.ndarray:
        """The rows that hold one of these values, however it is spelled."""
        keys = keys_meant(values)
        if isinstance(self._values, Levels):
            return self._values.spread((key in keys for key in self._values.keys), False)
        return np.isin(self._values, np.array([parse_number(key, ".") for key in keys], dtype=float))

    def without(self, missing_codes: Iterable[object]) -> Cells:
        """The column with these values counted as missing."""
        if not missing_codes:
            return self
        coded = self.among(missing_codes)
        if isinstance(self._values, Levels):
            blanked = replace(self._values, codes=np.where(coded, -1, self._values.codes))
            return Cells(blanked.subset(np.arange(len(coded))))
        return Cells(np.where(coded, np.nan, self._values))

    def recoded(self, new_values: Mapping[Any, Any]) -> Cells:
        if not new_values:
            return self
        new = {level_key(old): value for old, value in new_values.items()}
        values = (new.get(key, text) for key, text in zip(self.levels.keys, self.levels.texts, strict=True))
        joined = _find_levels(pd.Series(list(values), dtype=object), dash_is_level=True)
        return Cells(replace(joined, codes=self.levels.spread(joined.codes, -1)))

    def subset(self, rows: np.ndarray) -> Cells:
        return Cells(self._values.subset(rows) if isinstance(self._values, Levels) else self._values[rows])


def _find_levels(column: pd.Series, dash_is_level: bool) -> Levels:
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:  # Cells that hold lists or records
        codes, distinct = pd.factorize(column.astype(str))
    texts = [as_text(value) for value in distinct]
    keys = [level_key(text) for text in texts]
    dash_is_level = dash_is_level or any("+" in key or key.startswith("pos") for key in keys)
    counts = np.bincount(codes + 1, minlength=len(texts) + 1)[1:].tolist()
    spelling: dict[str, str] = {}
    for i in sorted(range(len(texts)), key=lambda i: (-counts[i], texts[i])):
        if not (means_missing(keys[i]) or (keys[i] == "-" and not dash_is_level)):
            spelling.setdefault(keys[i], texts[i])
    position = {key: i for i, key in enumerate(spelling)}
    joined = np.array([*(position.get(key, -1) for key in keys), -1])[codes]
    return Levels(joined, list(spelling.values()), list(spelling))


def row_name(table: pd.DataFrame, position: int) -> str:
    """A row as its owner finds it: by the spreadsheet's count if it came from a file, else by its index."""
    label = table.index[position]
    first_row = table.attrs.get("first_row")
    return f"row {label + first_row}" if first_row and isinstance(label, int | np.integer) else f"row {label}"

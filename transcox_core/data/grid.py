"""From a sheet's grid of cells to a table: finding the header, naming columns, recognising numbers."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from transcox_core.data.cells import Cells
from transcox_core.data.dates import looks_like_date
from transcox_core.data.errors import InputError
from transcox_core.data.names import name_key, repeated_name
from transcox_core.data.screening import is_identifier_name
from transcox_core.data.spelling import as_text, decimal_marks, parse_number

SAMPLE_ROWS = 300
_FEW_VALUES = 10
_WITH_UNIT = re.compile(r"([$€£])? ?(-?\d[\d.,]*) ?([^\d\s.,+/:-][^\d\s]{0,10}[23]?)?")


def is_value(text: str) -> bool:
    """Whether a cell holds a number or a date, as a column's name does not."""
    return parse_number(text, ".") is not None or parse_number(text, ",") is not None or looks_like_date(text)


def find_header(rows: Sequence[Sequence[str]], owner: str) -> int:
    """The position of the row of column names, below any titles, comments and blank rows."""
    filled = {i: {j for j, text in enumerate(row) if text} for i, row in enumerate(rows) if any(row)}
    if len(filled) < 2:
        raise InputError(f"There is no table in {owner}: it needs a row of column names and rows below it.")
    body = list(filled)[len(filled) // 2 :][:50]
    usage = Counter(j for i in body for j in filled[i])
    in_use = {j for j, count in usage.items() if count >= max(usage.values()) / 2}
    values = Counter(j for i in body for j in filled[i] & in_use if is_value(rows[i][j]))
    numeric = {j for j, count in values.items() if count > usage[j] / 2}

    # Of the rows above the first record, the header names the most columns.
    named: dict[int, int] = {}
    for i, columns in filled.items():
        words = {j for j in columns & in_use if not is_value(rows[i][j])}
        is_record = len(numeric & columns - words) > 0.8 * len(numeric) and len(columns) > len(in_use) / 2
        if is_record and not rows[i][0].startswith("#"):
            break
        named[i] = len(words) + (0 in in_use - columns and len(words) == len(in_use) - 1)
    wide = [i for i in named if len(filled[i]) >= len(in_use) / 2]
    if not wide:
        raise InputError(f"There is no row of column names in {owner}. Add one above the values.")
    uncommented = [i for i in wide if not rows[i][0].startswith("#")] or wide[::-1]
    return max(uncommented, key=named.__getitem__)


def name_columns(table: pd.DataFrame, header: Sequence[str]) -> pd.DataFrame:
    """The table under its header, without blank rows, blank unnamed columns and exact repeats of a column."""
    names = dict(enumerate([*header, *[""] * (table.shape[1] - len(header))]))
    first: dict[str, int] = {}
    columns: dict[int, pd.Series] = {}
    for j, name in names.items():
        column = table.iloc[:, j]
        twin = first.setdefault(name_key(name), j)
        if not (column.isna().all() if not name else twin != j and column.equals(columns[twin])):
            columns[j] = column
    uses = Counter(name_key(names[j]) for j in columns)
    for j in columns:
        if not names[j]:
            names[j] = f"Unnamed: {j}"
        elif uses[name_key(names[j])] > 1:
            names[j] = repeated_name(names[j], j + 1)
    named = pd.DataFrame({names[j]: column for j, column in columns.items()}, copy=False)
    blank = np.logical_and.reduce([column.isna().to_numpy() for column in columns.values()])
    return named[~blank] if np.any(blank) else named


def recognise_numbers(table: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    """Columns of numbers held as text become numbers. `decimal` settles those such as '1,475'."""
    columns = dict(table.items())
    for name, column in columns.items():
        if column.dtype == object:
            columns[name] = _as_numbers(name, column, decimal)
    return pd.DataFrame(columns, table.index, copy=False)


def holds_padded_identifiers(name: Hashable, texts: Sequence[str]) -> bool:
    """Whether these are labels, such as hospital number 0012345, that would be changed as numbers."""
    if not any(text.isdigit() and (len(text) > 15 or (len(text) > 1 and text[0] == "0")) for text in texts):
        return False
    return is_identifier_name(name) or min(len(text) for text in texts if text) > 5


def _as_numbers(name: Hashable, column: pd.Series, decimal: str | None) -> pd.Series:
    sample = _without_unit(Cells.of(column.iloc[:: 1 + len(column) // 1_000]).levels.texts)
    has_numbers = not sample or any(is_value(text) and not looks_like_date(text) for text in sample)
    if not has_numbers or holds_padded_identifiers(name, sample):
        return column
    # Cells that are numbers already, in a workbook, are not subject to any decimal mark.
    is_text = column.map(type).eq(str).to_numpy()
    levels = Cells.of(column[is_text]).levels
    texts = _without_unit(levels.texts)
    marks = decimal_marks(texts)
    mark = marks.pop() if len(marks) == 1 else decimal
    numbers = [None if mark is None and "," in text else parse_number(text, mark or ".") for text in texts]
    cells = [text if number is None else number for text, number in zip(texts, numbers, strict=True)]
    values = column.to_numpy(copy=True)
    values[is_text] = np.array([*cells, np.nan], dtype=object)[levels.codes]
    converted = pd.Series(values, column.index).infer_objects()
    is_mostly_words = levels.counts[[number is None for number in numbers]].sum() > len(column) / 2
    return column if is_mostly_words else converted


def _without_unit(texts: list[str]) -> list[str]:
    """'25 mm' as '25', where every value has that one unit. A few values, such as doses, stay levels."""
    if not texts or (len(texts) <= _FEW_VALUES and not texts[0].endswith("%")):
        return texts
    parts = [match.groups("") for match in map(_WITH_UNIT.fullmatch, texts) if match]
    units = {(currency, unit.casefold()) for currency, _, unit in parts}
    return [number for _, number, _ in parts] if len(parts) == len(texts) and len(units) == 1 else texts


def sample_texts(rows: Sequence[Sequence[object]]) -> list[list[str]]:
    return [[as_text(cell) for cell in row] for row in rows[:SAMPLE_ROWS]]

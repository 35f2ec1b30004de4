"""From a sheet's grid of cells to a table: finding the header and the footer, and naming the columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import pandas as pd

from transcox_core.data.errors import InputError
from transcox_core.data.names import name_key, name_words, repeated_name
from transcox_core.data.numeric_text import is_value, recognise_numbers
from transcox_core.data.spelling import (
    as_text,
    cell_text,
    level_key,
    means_missing,
)

SAMPLE_ROWS = 300
_MOST_FOOTER_ROWS = 20
_FEWEST_RECORDS = 10
_STATISTIC = re.compile(
    r"((grand )?totals?|sum|mean|average|median|sd|std dev|min(imum)?|max(imum)?|count"
    r"|summe|gesamt|mittelwert)"
)
# A journal's table may hold no plain number, only "1.33 (1.15–1.54)" and marks for reference levels.
_ESTIMATE = re.compile(r"-?\d[\d.,·]*\W?\s?[(\[](-?\d|ref)|([-–—]|ref\.?)$", re.IGNORECASE)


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
        is_estimate = (
            not numeric and max(named.values(), default=0) > 1 and any(map(_ESTIMATE.match, rows[i]))
        )
        if (is_record or is_estimate) and not rows[i][0].startswith("#"):
            break
        named[i] = len(words) + (0 in in_use - columns and len(words) == len(in_use) - 1)
    wide = [i for i in named if len(filled[i]) >= len(in_use) / 2]
    if not wide:
        raise InputError(f"There is no row of column names in {owner}. Add one above the values.")
    uncommented = [i for i in wide if not rows[i][0].startswith("#")] or wide[::-1]
    return max(uncommented, key=named.__getitem__)


def joined_header(rows: Sequence[Sequence[str]], position: int) -> tuple[list[str], int]:
    """The column names, and the position of their last row. Merged cells spread a header over two rows."""
    header = list(rows[position])
    if position + 1 < len(rows) and _is_lower_half(rows[position + 1], header):
        return [
            low or high for high, low in zip_longest(header, rows[position + 1], fillvalue="")
        ], position + 1
    above = rows[position - 1] if position else []
    if sum(map(bool, above)) > 1 and _is_lower_half(header, above):
        return [low or high for high, low in zip_longest(above, header, fillvalue="")], position
    return header, position


def _is_lower_half(row: Sequence[str], upper: Sequence[str]) -> bool:
    """Whether it holds only names, and each of the two rows has one where the other has none."""
    pairs = list(zip_longest(upper, row, fillvalue=""))
    return (
        not any(map(is_value, row))
        and any(high and not low for high, low in pairs)
        and any(low and not high for high, low in pairs[1:])
    )


def _without_footer(table: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """The table without the totals and remarks below its records, and how many rows those were."""
    rows = [[cell_text(cell) for cell in row] for row in table.iloc[-2 * _MOST_FOOTER_ROWS :].to_numpy()]
    records, count = rows[: max(len(rows) // 2, len(rows) - _MOST_FOOTER_ROWS)], 0
    while len(rows) - count > len(records) and _is_footer(rows[-1 - count], records):
        count += 1
    return table.iloc[: len(table) - count], count


def _is_footer(row: list[str], records: list[list[str]]) -> bool:
    """A statistic's name, or a remark, where the records have a number or an identifier."""
    first = next((j for j, text in enumerate(row) if text), None)
    if first is None or is_value(row[first]) or means_missing(level_key(row[first])):
        return False
    usual = [record[first] for record in records if record[first]]
    among_numbers = len(usual) > _FEWEST_RECORDS and all(map(is_value, usual))
    if _STATISTIC.fullmatch(name_words(row[first])):
        return among_numbers or len(set(usual)) == len(usual) > _FEWEST_RECORDS
    return among_numbers and sum(map(bool, row)) <= min(2, len(row) / 2)


def _name_columns(table: pd.DataFrame, header: Sequence[str]) -> pd.DataFrame:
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


def finished_table(
    cells: pd.DataFrame, header: Sequence[str], first_row: int, decimal: str | None
) -> pd.DataFrame:
    """The table that the cells below a header hold. `first_row` is the first one's number in the sheet."""
    table, footer_rows = _without_footer(_name_columns(cells, header))
    table = recognise_numbers(table.infer_objects() if footer_rows else table, decimal)
    table.attrs.update(first_row=first_row, footer_rows=footer_rows)
    return table


def sample_texts(rows: Sequence[Sequence[object]]) -> list[list[str]]:
    return [[as_text(cell) for cell in row] for row in rows[:SAMPLE_ROWS]]

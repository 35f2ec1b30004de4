"""Numbers that a file holds as text: with a decimal comma, a unit, or stray words among them."""

import re
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from transcox_core.data.cells import Cells
from transcox_core.data.dates import looks_like_date
from transcox_core.data.screening import is_identifier_name
from transcox_core.data.spelling import decimal_marks, parse_number

_FEW_VALUES = 10
_WITH_UNIT = re.compile(r"([$€£])? ?(-?\d[\d.,]*)(\+(?= \w))? ?([^\d\s.,+/:-][^\d\s]{0,10}[23]?)?")


def is_value(text: str) -> bool:
    """Whether a cell holds a number or a date, as a column's name does not."""
    return parse_number(text, ".") is not None or parse_number(text, ",") is not None or looks_like_date(text)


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
    units = {(currency, unit.casefold()) for currency, _, _, unit in parts}
    # Registries write the oldest ages as "90+ years". Any other "+" is a range, and no number.
    numbers = [parse_number(number, ".") or 0.0 for _, number, _, _ in parts]
    open_ended = [number for number, (_, _, plus, _) in zip(numbers, parts, strict=True) if plus]
    if len(parts) < len(texts) or len(units) > 1 or open_ended not in ([], [max(numbers)]):
        return texts
    return [number for _, number, _, _ in parts]

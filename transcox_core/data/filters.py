"""Keeping the rows that meet a condition."""

import operator
from collections.abc import Callable

import numpy as np

from transcox_core.data.cells import Cells
from transcox_core.data.errors import InputError, quoted
from transcox_core.data.options import Filter, as_list
from transcox_core.data.spelling import as_text, parse_number

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
OPERATORS = {
    "in": "is",
    "not in": "is not",
    ">=": "is at least",
    ">": "is above",
    "<=": "is at most",
    "<": "is below",
}
_SYNONYMS = {"==": "in", "=": "in", "!=": "not in"}
OUTSIDE_FILTER = "outside the filter"


def describe_filter(condition: Filter) -> str:
    column, sign, value = condition
    values = " or ".join(map(as_text, as_list(value)))
    return f"{column} {OPERATORS.get(_SYNONYMS.get(sign, sign), sign)} {values}"


def apply_filter(condition: Filter, cells_of: Callable[[str], Cells]) -> tuple[np.ndarray, str]:
    """The rows that meet the condition, and the reason to give for the others. A missing value meets none."""
    if not isinstance(condition, tuple | list) or len(condition) != 3:
        raise InputError("Write each row filter as (column, operator, value), such as ('age', '>=', 18).")
    column, sign, value = condition
    sign = _SYNONYMS.get(sign, sign)
    if sign not in OPERATORS:
        raise InputError(f"The filter on '{column}' uses '{sign}', which is not one of {quoted(OPERATORS)}.")
    cells = cells_of(column)
    reason = f"{OUTSIDE_FILTER}, which keeps rows where {describe_filter(condition)}"
    if sign not in _COMPARISONS:
        return (cells.among(as_list(value)) == (sign == "in")) & ~cells.missing, reason
    bound = parse_number(as_text(value), ".")
    if bound is None:
        raise InputError(f"The filter on '{column}' compares it with '{value}', which is not a number.")
    if cells.words.any():
        word = quoted([cells.text_at(int(cells.words.argmax()))])
        raise InputError(f"The filter compares '{column}' with a number, but that column holds {word}.")
    return _COMPARISONS[sign](cells.numbers, bound), reason

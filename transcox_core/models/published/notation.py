"""How published tables write their headers and numbers."""

import re
from collections.abc import Mapping
from os import PathLike
from typing import Any, TypeAlias

import pandas as pd

from transcox_core.data.errors import InputError
from transcox_core.data.names import name_words
from transcox_core.data.tables import read_table

Table: TypeAlias = pd.DataFrame | pd.Series | Mapping[Any, Any] | str | PathLike[str]

# The first pattern found in a header's words decides.
_ROLES = {
    "unnamed": r"^(unnamed|column)?( ?\d+)?$",
    "lower": r"\b(lower|low|lcl|lci|ll)\b|^x?2 5$",
    "upper": r"\b(upper|high|ucl|uci|ul)\b|^x?97 5$",
    "robust error": r"\brobust (se|std|standard)",
    "error": r"^(se|s e|stderr|std|standard err)\b|^standard error|^log hr se$",
    "inverse ratio": r"^exp minus",
    "z": r"^(z|z value|z score|statistic)$",
    "p": r"^(p|pr|sig)\b",
    "interval": r"^(x?\d\d( 0)? )?(ci|c i|conf|ki\b|ic\b)",
    "coefficient": r"^(coeff?s?|b|β|beta)\b"
    r"|^(?!exp).*\b(coefficients?|parameter estimate|(log|ln) ?(hr|hazard ratio))\b",
    "ratio": r"\b(a?hrs?|haz(ard)? ?ratios?|exp (coef|b|β|beta|estimate)|rr|risk ratio|relative risk)\b",
    "estimate": r"\b(estimates?|effect|value)\b",
    "per": r"^(per|units?|increments?|increase|diff)\b",
    "vs": r"^(ref|reference|referent|vs|versus|compared)\b",
    "level": r"\b(levels?|category|categories|groups?|class ?val0|comparison|contrast)\b",
}
ESTIMATE_ROLES = ("coefficient", "ratio", "estimate")  # The most exact first
# A dash that follows a digit, or stands alone, joins the ends of an interval. Otherwise it is a sign.
NUMBER = r"(?:(?<![\d.])-)?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?"
_NOT_THE_ESTIMATE = re.compile(r"\d\d ?% ?(?:CI|confidence interval)|\b[pP](?:.value)? ?[<=>≤] ?[\d.,]+")
# A spreadsheet's error, a bound, or a minus sign that stands apart from its number.
_NOT_PLAIN = re.compile(r"^\s*([#<>≤≥]|- |\([\d.,]+\)$)|\d-$")


def column_role(header: str) -> str:
    words = name_words(re.sub(r"(?<=exp)(\W+[-−]|\.\.)", " minus ", header))  # R makes "(-" into ".."
    return next((role for role, pattern in _ROLES.items() if re.search(pattern, words)), "")


def numbers_in(cell: str) -> list[float]:
    """The numbers in '1.33 (95% CI 1.15–1.54)', '1·33 [1·15, 1·54]' or '1,33 (1,15 to 1,54)'."""
    text = re.sub("[−–—‐‑]", "-", _NOT_THE_ESTIMATE.sub(" ", cell)).replace("·", ".")
    if _NOT_PLAIN.search(text):
        return []
    if "." not in text:
        # A comma before a digit is a decimal mark, also in SPSS's ',286'.
        text = re.sub(r",(?=\d)", ".", text)
    return [float(number) for number in re.findall(NUMBER, text)]


def as_frame(table: Table, keys: str, decimal: str | None) -> pd.DataFrame:
    """A table from a file or from memory, with the row labels that R and lifelines use made a column.

    `keys` names that column for a dict of single values, or a Series made from one.
    """
    if isinstance(table, str | PathLike):
        return read_table(table, decimal=decimal)
    if isinstance(table, Mapping):
        columns = any(map(pd.api.types.is_list_like, table.values()))
        table = pd.DataFrame(dict(table)) if columns else pd.Series(table)
    if isinstance(table, pd.Series):
        if table.name is None and not isinstance(table.index, pd.RangeIndex):
            table = table.rename_axis(table.index.name or keys)
        table = table.to_frame("value" if table.name is None else table.name)
    if not isinstance(table, pd.DataFrame):
        raise InputError("Give a published table as a DataFrame, a Series, a dict or the path of a file.")
    labelled = table.index.dtype.kind not in "iu" or table.shape[1] == 1
    return table.reset_index(names=[name or "" for name in table.index.names]) if labelled else table

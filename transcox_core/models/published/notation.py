"""How published tables write their headers and numbers, and what is left of them when pasted as text."""

import re
from collections.abc import Mapping
from os import PathLike
from typing import Any, TypeAlias

import pandas as pd

from transcox_core.data.errors import InputError, quoted
from transcox_core.data.names import name_words
from transcox_core.data.spelling import as_text
from transcox_core.data.tables import read_table

Table: TypeAlias = pd.DataFrame | pd.Series | Mapping[Any, Any] | str | PathLike[str]

MOST_PASTED_CHARACTERS, LONGEST_LINE = 200_000, 600

# The first pattern found in a header's words decides.
_ROLES = {
    "unnamed": r"^(unnamed|column)?( ?\d+)?$",
    "lower": r"\b(lower|low|lcl|lci|ll)\b|^x?2 5$",
    "upper": r"\b(upper|high|ucl|uci|ul)\b|^x?97 5$",
    "robust error": r"\brobust (se|std|standard)",
    "error": r"^(se|s e|stderr|std|standard err)\b|^standard error",
    "inverse ratio": r"^exp minus",
    "z": r"^(z|z value|z score|statistic)$",
    "p": r"^(p|pr|sig)\b",
    "interval": r"^(x?\d\d( 0)? )?(ci|c i|conf)",
    "coefficient": r"^(coeff?s?|b|β|beta)\b"
    r"|^(?!exp).*\b(coefficients?|parameter estimate|(log|ln) ?(hr|hazard ratio))\b",
    "ratio": r"\b(a?hrs?|haz(ard)? ?ratios?|exp (coef|b|β|beta|estimate)|rr|risk ratio|relative risk)\b",
    "estimate": r"\b(estimates?|effect|value)\b",
    "level": r"\b(levels?|category|categories|groups?|class ?val0|comparison)\b",
}
# A dash that follows a digit, or stands alone, joins the ends of an interval. Otherwise it is a sign.
_NUMBER = r"(?:(?<![\d.])-)?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?"
_NOT_THE_ESTIMATE = re.compile(r"\d\d ?% ?(?:CI|confidence interval)|\b[pP](?:.value)? ?[<=>≤] ?[\d.,]+")
# A spreadsheet's error, a bound, or a minus sign that stands apart from its number.
_NOT_PLAIN = re.compile(r"^\s*([#<>≤≥]|- |\([\d.,]+\)$)|\d-$")
# Possessive quantifiers keep a long line of digits or spaces from being tried in every way.
_VALUE = r"[-−–]?(?>\d*+[.,·]\d++|\d++)"
_PASTED_ROW = re.compile(
    rf"(?P<name>.*?[^\s,;:])[\s,;:]++(?P<estimate>(?:{_VALUE}[\s*]*+[(\[][^()\[\]]*+[)\]]"
    rf"|{_VALUE}[\s,;]++{_VALUE}\s*+(?:[-–]|to)\s*+{_VALUE}"
    r"|(?:1(?:[.,·]0+)?\s*+)?\(?ref(?:erence|erent)?\.?\)?)"
    rf"(?=[\s*†‡,;]*+(?:p?\s*+[<=]?\s*+{_VALUE}[\s*]*+)?$)|[-−–]?\d*+[.,·]\d++$)",
    re.IGNORECASE,
)


def column_role(header: str) -> str:
    words = name_words(re.sub(r"(?<=exp)\W+[-−]", " minus ", header))
    return next((role for role, pattern in _ROLES.items() if re.search(pattern, words)), "")


def cell_text(cell: object) -> str:
    return "" if pd.api.types.is_scalar(cell) and pd.isna(cell) else as_text(cell)


def numbers_in(cell: str) -> list[float]:
    """The numbers in '1.33 (95% CI 1.15–1.54)', '1·33 [1·15, 1·54]' or '1,33 (1,15 to 1,54)'."""
    text = re.sub("[−–—‐‑]", "-", _NOT_THE_ESTIMATE.sub(" ", cell)).replace("·", ".")
    if _NOT_PLAIN.search(text):
        return []
    if "." not in text:
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    return [float(number) for number in re.findall(_NUMBER, text)]


def as_frame(table: Table, decimal: str | None = None) -> pd.DataFrame:
    """A table from a file or from memory, with the row labels that R and lifelines use made a column."""
    if isinstance(table, str | PathLike):
        return read_table(table, decimal=decimal)
    if isinstance(table, Mapping):
        columns = any(map(pd.api.types.is_list_like, table.values()))
        table = pd.DataFrame(dict(table)) if columns else pd.Series(table)
    if isinstance(table, pd.Series):
        table = table.to_frame("value" if table.name is None else table.name)
    if not isinstance(table, pd.DataFrame):
        raise InputError("Give a published table as a DataFrame, a Series, a dict or the path of a file.")
    labelled = table.index.dtype.kind not in "iu" or table.shape[1] == 1
    return table.reset_index(names=[name or "" for name in table.index.names]) if labelled else table


def pasted_effects(text: str) -> pd.DataFrame:
    """A table of effects from lines as they are typed, or copied from a spreadsheet, a PDF or R's console."""
    if len(text) > MOST_PASTED_CHARACTERS:
        raise InputError(f"The pasted table is longer than {MOST_PASTED_CHARACTERS:,} characters.")
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    if not lines or max(map(len, lines)) > LONGEST_LINE:
        raise InputError(f"Paste one covariate to a line, of at most {LONGEST_LINE} characters.")
    first = lines[0]
    has_header = not _PASTED_ROW.match(first) and any(
        column_role(cell) in ("coefficient", "ratio", "estimate")
        for cell in [first, *re.split(r"[\s,;]+", first)]
    )
    if "\t" in first:
        rows = [line.split("\t") for line in lines]
        return _frame(rows[0], rows[1:]) if has_header else _frame(["name", "estimate", "95% CI"], rows)
    if has_header and re.search("[,;]", first) and ";" not in first:
        return read_table(text.encode(), name="pasted.csv")
    if has_header and ";" in first:
        return _frame(first.split(";"), [line.split(";") for line in lines[1:]])
    if has_header and "se(coef)" in first:
        return _console_table(first, lines[1:])
    header = "estimate"
    if has_header:
        header = first
    rows = [_split_line(line) for line in lines[has_header:]]
    return _frame(["name", header], rows)


def _split_line(line: str) -> list[str]:
    match = _PASTED_ROW.match(line)
    if match:
        return [match["name"].strip(), match["estimate"]]
    if re.search(r"\d[.·]\d++\D*+$", line):
        raise InputError(f"Write the line {quoted([line])} as a name, then numbers such as 1.33 (1.15–1.54).")
    return [line.strip(), ""]


def _console_table(header: str, lines: list[str]) -> pd.DataFrame:
    """What R prints for a Cox model, up to its second block of columns."""
    names = header.replace("robust se", "robust_se").split()
    rows = []
    for line in lines:
        cells = re.sub(r"[\s*.]+$", "", line).replace("< ", "<").rsplit(maxsplit=len(names))
        if len(cells) <= len(names) or not re.fullmatch(f"{_NUMBER}|NA", cells[1]):
            break
        rows.append([cell.replace("NA", "") if cell == "NA" else cell for cell in cells])
    return _frame(["name", *names], rows)


def _frame(header: list[str], rows: list[list[str]]) -> pd.DataFrame:
    return pd.DataFrame([(row + [""] * len(header))[: len(header)] for row in rows], columns=header)

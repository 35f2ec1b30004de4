"""Tables from text as it is typed, or copied from a spreadsheet, a PDF or a console."""

import re

import pandas as pd

from transcox_core.data.errors import InputError, quoted
from transcox_core.data.grid import joined_header
from transcox_core.data.names import name_words
from transcox_core.data.tables import read_table
from transcox_core.data.units import unit_in_name
from transcox_core.models.published.baseline import kind_named
from transcox_core.models.published.notation import ESTIMATE_ROLES, NUMBER, column_role

MOST_PASTED_CHARACTERS, LONGEST_LINE = 200_000, 600

# Possessive quantifiers keep a long line of digits or spaces from being tried in every way.
_VALUE = r"[-−–]?(?>\d*+[.,·]\d++|\d++)"
_PASTED_ROW = re.compile(
    rf"(?P<name>.*?[^\s,;:])[\s,;:]++(?P<estimate>(?:{_VALUE}[\s*]*+[(\[][^()\[\]]*+[)\]]"
    rf"|{_VALUE}[\s,;]++{_VALUE}\s*+(?:[-–]|to)\s*+{_VALUE}"
    r"|(?:1(?:[.,·]0+)?\s*+)?\(?ref(?:erence|erent)?\.?\)?)"
    rf"(?=[\s*†‡,;]*+(?:p?\s*+[<=]?\s*+{_VALUE}[\s*]*+)?$)|[-−–]?\d*+[.,·]\d++$)",
    re.IGNORECASE,
)
# In "Age 1.02 0.01" either could be the estimate. In "Size > 2.5 1.33" the first belongs to the name.
_TWO_BARE_NUMBERS = re.compile(r"[^\s<>≤≥=](\s++[-−–]?\d*+[.,·]\d++){2}$")


def pasted_effects(text: str) -> pd.DataFrame:
    """A table of effects from lines as they are typed, or copied from a spreadsheet, a PDF or R's console."""
    if len(text) > MOST_PASTED_CHARACTERS:
        raise InputError(f"The pasted table is longer than {MOST_PASTED_CHARACTERS:,} characters.")
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    if not lines or max(map(len, lines)) > LONGEST_LINE:
        raise InputError(f"Paste one covariate to a line, of at most {LONGEST_LINE} characters.")
    for number, line in enumerate(lines):
        if "\t" not in line and re.fullmatch(r"[^,;]*\sse\(coef\)\s[^,;]*", line):
            return _r_console_table(line, lines[number + 1 :])
        if "\t" not in line and re.match(r"\s*_t \|", line):
            return _stata_console_table(line, lines[number + 1 :])
    if len(lines) > 1 and "\t" not in lines[0] and "\t" in lines[1] and _is_header(lines[1]):
        lines = lines[1:]  # A title
    first, has_header = lines[0], _is_header(lines[0])
    if "\t" in first:
        rows = [line.split("\t") for line in lines]
        if not has_header:
            return _frame(["name", "estimate", "95% CI"], rows)
        header, last = joined_header(rows, 0)
        if column_role(header[0]) in ESTIMATE_ROLES:
            header.insert(0, "name")  # R writes no name above its row names.
        return _frame(header, rows[last + 1 :])
    if not has_header:
        return _frame(["name", "estimate"], [_split_line(line) for line in lines])
    if ";" in first:
        return _frame(first.split(";"), [line.split(";") for line in lines[1:]])
    if "," in first:
        return read_table(text.encode(), name="pasted.csv")
    return _frame(["name", first], [_split_line(line) for line in lines[1:]])


def _is_header(line: str) -> bool:
    roles = map(column_role, [line, *re.split(r"[\s,;]+", line)])
    return not _PASTED_ROW.match(line) and any(role in ESTIMATE_ROLES for role in roles)


def pasted_survival(text: str) -> pd.DataFrame:
    """A baseline from lines such as '1 0.88', '3 years: 59%' or '5;0,44', below an optional header."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    header = lines.pop(0) if lines and not lines[0][0].isdigit() else ""
    rows = []
    for line in lines:
        pair = re.fullmatch(r"(\d[^\t;:=]*?)(?:\s*[\t;:=]\s*|,?\s+|,(?=\d*\.))([\d.,·]+ ?%?)", line[:100])
        if pair is None:
            raise InputError(f"Write the line {quoted([line])} as a time and then survival, such as 5 0.44.")
        rows.append(pair.groups())
    named = kind_named(name_words(header)) or "survival"
    return pd.DataFrame(rows, columns=[f"time {unit_in_name(header) or ''}".strip(), named])


def _split_line(line: str) -> list[str]:
    match = _PASTED_ROW.match(line)
    if match and not _TWO_BARE_NUMBERS.search(match[0]):
        return [match["name"].strip(), match["estimate"]]
    if match or re.search(r"\d[.·]\d++\D*+$", line):
        raise InputError(f"Write the line {quoted([line])} as a name, then numbers such as 1.33 (1.15–1.54).")
    return [line.strip(), ""]


def _r_console_table(header: str, lines: list[str]) -> pd.DataFrame:
    """What R prints for a Cox model, up to its second block of columns."""
    names = header.replace("robust se", "robust_se").split()
    rows = []
    for line in lines:
        cells = re.sub(r"[\s*.]+$", "", line).replace("< ", "<").rsplit(maxsplit=len(names))
        if len(cells) <= len(names) or not re.fullmatch(f"{NUMBER}|NA", cells[1]):
            break
        rows.append(["" if cell == "NA" else cell for cell in cells])
    if not rows:
        raise InputError("The rows do not line up with this header. Save the table as CSV, and upload it.")
    return _frame(["name", *names], rows)


def _stata_console_table(header: str, lines: list[str]) -> pd.DataFrame:
    """What stcox prints, down to the rule below it. A factor's name stands alone above its levels."""
    rows = []
    for line in lines[1:]:
        name, bar, numbers = line.partition("|")
        if not bar:
            break
        cells = numbers.split()
        if name.strip():
            rows.append([name.strip(), *([" ".join(cells)] if "(base)" in cells else cells)])
    estimate = "Haz. ratio" if "haz" in header.lower() else "Coefficient"
    level = re.search(r"\[(\d\d)", header)
    return _frame(
        ["name", estimate, "Std. err.", "z", "p", f"lower {level[1] if level else 95}%", "upper"], rows
    )


def _frame(header: list[str], rows: list[list[str]]) -> pd.DataFrame:
    """Cells beyond the header are kept, as they may be another model's."""
    width = max(map(len, [header, *rows]))
    names = [*header, *(f"column {j + 1}" for j in range(len(header), width))]
    return pd.DataFrame([row + [""] * (width - len(row)) for row in rows], columns=names)

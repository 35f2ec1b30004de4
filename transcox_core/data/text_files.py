"""Delimited text, as any spreadsheet or statistics program saves it."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import Any

import chardet
import pandas as pd

from transcox_core.data.errors import InputError, Question
from transcox_core.data.grid import SAMPLE_ROWS, find_header, finished_table, joined_header, sample_texts
from transcox_core.data.limits import check_shape
from transcox_core.data.numeric_text import holds_padded_identifiers, is_value
from transcox_core.data.spelling import decimal_marks

# Among so few letters and so many digits, further code pages cannot be told from the Western one.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_DELIMITERS = "\t;,| "
_SAMPLE_CHARACTERS = 2_000_000
# The commonest words for a missing value, so that large numeric columns never pass through text.
_MISSING = ["", " ", ".", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "Unknown", "unknown", "Blank(s)"]
_OTHER_DOCUMENT = re.compile(r'\s*(<[?!]|<html|<table|\{\s*["\\]|\[\s*\{|%PDF)', re.IGNORECASE)
_THOUSANDS = {mark: re.compile(rf"-?[1-9]\d{{0,2}}\{mark}\d{{3}}") for mark in ".,"}


def read_text(data: bytes, owner: str, decimal: str | None, stated: str | None) -> pd.DataFrame:
    encoding = stated or chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
    # Unreadable bytes are spelled out, so that two levels never become one.
    stream = io.TextIOWrapper(io.BytesIO(data), encoding or "ascii", errors="backslashreplace")
    lines = io.StringIO(stream.read(_SAMPLE_CHARACTERS)).readlines()[: 2 * SAMPLE_ROWS]
    if encoding is None or _OTHER_DOCUMENT.match("".join(lines[:3])):
        raise InputError(f"There is no table in {owner}. Save it as CSV, or as an Excel workbook.")

    delimiter = _find_delimiter(lines, owner)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    raw, ends = zip(*((row, reader.line_num) for row in islice(reader, SAMPLE_ROWS)), strict=True)
    check_shape(0, max(map(len, raw)), owner)
    rows = sample_texts(raw)
    header, position = joined_header(rows, find_header(rows, owner))
    body = [row for row in rows[position + 1 :] if any(row)]
    header[0] = header[0].removeprefix("# ").strip()
    if all(len(row) == len(header) + 1 for row in body) and any(row[-1] for row in body):
        header.insert(0, "")  # R writes no name above its row names.
    width = max(len(row) for row in [header, *body])
    check_shape((data.count(b"\n") or data.count(b"\r")) - ends[position], width, owner)

    decimal = decimal or _find_decimal(body, delimiter, owner)
    stream.seek(0)
    for _ in range(ends[position]):
        stream.readline()
    text_columns = {
        j: str
        for j, name in enumerate(header)
        if holds_padded_identifiers(name, [row[j] for row in body if j < len(row)])
    }
    table = _parse(
        stream, width, owner, position + 2, sep=delimiter, decimal=decimal or ".", dtype=text_columns
    )
    overflow = table.iloc[:, len(header) :].notna().any(axis=1)
    if overflow.any():
        raise _too_many_cells(int(overflow.to_numpy().argmax()) + position + 2, owner)
    table = finished_table(table, header, position + 2, decimal)
    table.attrs["taken_for_western"] = not stated and "1252" in encoding
    # cBioPortal files start with the columns' labels, descriptions and types, as comments.
    if position > 2 and rows[2][:1] == ["#STRING"] and len(rows[0]) == len(header):
        table.attrs["labels"] = dict(zip(header, [rows[0][0].lstrip("#"), *rows[0][1:]], strict=True))
    return table


def _find_delimiter(lines: list[str], owner: str) -> str:
    """Of the delimiters that cut most rows alike, the one that frees the most numbers.

    Decimal commas also cut every row alike, but into pieces such as '5;1;Dead'.
    """
    regular, numbers = {}, {}
    for delimiter in _DELIMITERS:
        rows = [row for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True) if len(row) > 1]
        regular[delimiter] = max(Counter(map(len, rows)).values(), default=0)
        numbers[delimiter] = sum(is_value(cell.strip()) for row in rows[-20:] for cell in row[:100])
    spaced = regular.pop(" ")
    best = max(regular.values())
    if (
        numbers[" "]
        and spaced >= 0.9 * (sum(not line.isspace() for line in lines) - 1)
        and 2 * best <= spaced
    ):
        return " "
    if best:
        likely = [delimiter for delimiter in regular if regular[delimiter] >= 0.6 * best]
        return max(likely, key=lambda delimiter: (numbers[delimiter], regular[delimiter]))
    raise InputError(f"There is no table in {owner}: no commas, semicolons or tabs divide it into columns.")


def _find_decimal(body: list[list[str]], delimiter: str, owner: str) -> str | None:
    marks = decimal_marks({text for row in body for text in row})
    if marks:
        return marks.pop() if len(marks) == 1 else None
    for column in zip(*(row for row in body if len(row) == len(body[0])), strict=True):
        has_whole_numbers = any(text.isdigit() for text in column)
        if delimiter == "," and has_whole_numbers and any(map(_THOUSANDS[","].fullmatch, column)):
            return "."
        text = next(filter(_THOUSANDS["."].fullmatch, column), None)
        if text and delimiter != "," and (has_whole_numbers or delimiter == ";"):
            problem = f"In {owner}, '{text}' may mean {text.replace('.', '')}."
            raise Question(f"{problem} Is the decimal mark a comma or a point?", "decimal", ",")
    return None


def _parse(stream: io.TextIOBase, width: int, owner: str, first_row: int, **options: Any) -> pd.DataFrame:
    try:
        chunks = pd.read_csv(
            stream,
            **options,
            header=None,
            names=range(width),
            keep_default_na=False,
            na_values=_MISSING,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            chunksize=1 + 2_000_000 // width,
        )
        return pd.concat(chunks)
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise _too_many_cells(int(line[1]) + first_row - 1, owner) from None
        raise InputError(
            f"A quotation mark in {owner} is never closed, so the file may be cut short."
        ) from None


def _too_many_cells(row: int, owner: str) -> InputError:
    return InputError(
        f"Row {row} of {owner} has more cells than there are column names. "
        "A value there may hold the delimiter, and need quotation marks."
    )

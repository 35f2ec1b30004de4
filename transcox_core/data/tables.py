"""The one reader: any supported file to a table, in memory."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, Any

import pandas as pd

from transcox_core.data.errors import InputError
from transcox_core.data.limits import MAX_FILE_BYTES, check_shape
from transcox_core.data.statistics_files import read_labelled, read_parquet
from transcox_core.data.text_files import read_text
from transcox_core.data.workbooks import open_workbook, read_workbook, sheets_with_tables

File = str | PathLike[str] | bytes | IO[Any]

_SIGNATURES = {
    "workbook": (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
    "parquet": (b"PAR1",),
    "sav": (b"$FL2", b"$FL3"),
    "dta": (b"<stata_dta>", *(bytes([release, order, 1]) for release in range(110, 116) for order in (1, 2))),
    "sas7bdat": (bytes(12) + b"\xc2\xea\x81\x60",),
    "xport": (b"HEADER RECORD*******LIB",),
}


def read_table(
    file: File,
    sheet: str | int | None = None,
    decimal: str | None = None,
    value_labels: File | None = None,
    name: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read CSV or TSV, an Excel or OpenDocument workbook, or an SPSS, Stata, SAS or Parquet file.

    `file` is a path, bytes or an open file; its kind is told from its content. `sheet` chooses among a
    workbook's sheets. `decimal` ("." or ",") settles numbers such as 1,475. `value_labels` is a SAS format
    catalogue. `name` is what messages call the file. `encoding`, such as "cp1250", is for text that is
    neither Unicode nor Western European.
    """
    if decimal not in (None, ".", ","):
        raise InputError("The decimal mark must be '.' or ','.")
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise InputError(f"'{encoding}' is no encoding. Give one such as cp1250, cp1251 or utf-8.") from None
    data, owner = file_content(file, name)
    kind = _kind(data)
    with _damage_reported(owner):
        if kind == "text":
            table = read_text(data, owner, decimal, encoding)
        elif kind == "workbook":
            table = read_workbook(data, owner, sheet, decimal)
        elif kind == "parquet":
            table = read_parquet(data, owner)
        else:
            catalogue = None if value_labels is None else file_content(value_labels)[0]
            table = read_labelled(data, owner, kind, decimal, catalogue)
    if table.empty:
        raise InputError(f"There are no rows in {owner}.")
    check_shape(len(table), len(table.columns), owner)
    return table


def sheet_names(file: File, name: str | None = None) -> list[str]:
    """The sheets of a workbook that hold a table; none for other kinds of file."""
    data, owner = file_content(file, name)
    with _damage_reported(owner):
        return sheets_with_tables(open_workbook(data, owner)) if _kind(data) == "workbook" else []


def file_content(file: File, name: str | None = None) -> tuple[bytes, str]:
    """A file's bytes, and what messages call it."""
    if isinstance(file, str | PathLike):
        try:
            with Path(file).open("rb") as opened:
                size = Path(file).stat().st_size
                _check_size(size, f"'{Path(file).name}'")
                return file_content(opened.read(size or MAX_FILE_BYTES + 1), name or Path(file).name)
        except OSError as error:
            raise InputError(f"'{file}' cannot be opened: {error.strerror}.") from None
    name = name or getattr(file, "name", None)
    owner = f"'{Path(name).name}'" if isinstance(name, str) else "the file"
    if isinstance(file, bytes):
        data = file
    else:
        content = file.getvalue() if hasattr(file, "getvalue") else file.read(MAX_FILE_BYTES + 1)
        data = content.encode() if isinstance(content, str) else content
    _check_size(len(data), owner)
    if not data or data.isspace():
        raise InputError(f"There is nothing in {owner}: it is empty.")
    return data, owner


def _check_size(size: int, owner: str) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"The size of {owner} is over the limit of {MAX_FILE_BYTES / 1e6:.0f} MB.")


def _kind(data: bytes) -> str:
    return next((kind for kind, starts in _SIGNATURES.items() if data.startswith(starts)), "text")


@contextmanager
def _damage_reported(owner: str) -> Iterator[None]:
    try:
        yield
    except (InputError, ImportError, KeyboardInterrupt, SystemExit):
        raise
    # Each library has its own exceptions for a damaged file, and Rust's panics are not even Exceptions.
    except BaseException as error:
        raise InputError(
            f"Reading {owner} failed: it is damaged, protected by a password, or no table."
        ) from error

"""Excel and OpenDocument workbooks."""

import io
import zipfile

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum

from transcox_core.data.errors import InputError, Question, quoted
from transcox_core.data.grid import find_header, finished_table, joined_header, sample_texts
from transcox_core.data.spelling import decimal_marks
from transcox_core.data.workbook_size import check_workbook_size


def open_workbook(data: bytes, owner: str) -> CalamineWorkbook:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_workbook_size(archive, len(data), owner)
    return CalamineWorkbook.from_filelike(io.BytesIO(data))


def sheets_with_tables(workbook: CalamineWorkbook) -> list[str]:
    """The sheets that hold more than a line or a column of notes."""
    names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if len(names) == 1:
        return names
    sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    return [sheet.name for sheet in sheets if min(sheet.height, sheet.width) > 1]


def read_workbook(data: bytes, owner: str, sheet: str | int | None, decimal: str | None) -> pd.DataFrame:
    workbook = open_workbook(data, owner)
    if sheet is None:
        names = sheets_with_tables(workbook) or workbook.sheet_names[:1]
        if len(names) > 1:
            raise Question(
                f"The sheets of {owner} are {quoted(names)}. Which holds the cohort?", "sheet", names[0]
            )
        sheet = names[0]
    elif isinstance(sheet, int) and 0 <= sheet < len(workbook.sheet_names):
        sheet = workbook.sheet_names[sheet]
    if sheet not in workbook.sheet_names:
        raise InputError(f"There is no sheet '{sheet}' in {owner}, only {quoted(workbook.sheet_names)}.")
    cells = workbook.get_sheet_by_name(str(sheet), load_merged_cells=False)
    rows = cells.to_python()
    sample = sample_texts(rows)
    header, position = joined_header(sample, find_header(sample, owner))
    grid = np.array(rows[position + 1 :], dtype=object).reshape(-1, len(rows[0]))
    grid[grid == ""] = np.nan
    marks = decimal_marks(cell for cell in grid[: len(sample)].flat if isinstance(cell, str))
    decimal = decimal or (marks.pop() if len(marks) == 1 else None)
    first_row = (cells.start or (0, 0))[0] + position + 2
    return finished_table(pd.DataFrame(grid).infer_objects(), header, first_row, decimal)

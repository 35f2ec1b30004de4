"""Excel and OpenDocument workbooks."""

import io
import zipfile

import numpy as np
import pandas as pd
from python_calamine import CalamineSheet, CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum

from transcox_core.data.errors import InputError, Question, quoted
from transcox_core.data.grid import find_header, finished_table, joined_header, sample_texts
from transcox_core.data.spelling import decimal_marks
from transcox_core.data.workbook_size import check_workbook_size

Merges = list[tuple[tuple[int, int], tuple[int, int]]]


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
    cells, merges = _sheet_with_merges(workbook, str(sheet))
    rows = cells.to_python()
    sample = sample_texts(rows)
    header, position = joined_header(sample, find_header(sample, owner))
    grid = np.array(rows[position + 1 :], dtype=object).reshape(-1, len(rows[0]))
    grid[grid == ""] = np.nan
    marks = decimal_marks(cell for cell in grid[: len(sample)].flat if isinstance(cell, str))
    decimal = decimal or (marks.pop() if len(marks) == 1 else None)
    top, left = cells.start or (0, 0)
    merged = _fill_down(grid, merges, top + position + 1, left)
    table = finished_table(pd.DataFrame(grid).infer_objects(), header, top + position + 2, decimal)
    table.attrs["merged"] = [header[j] for j in sorted(merged)]
    return table


def _sheet_with_merges(workbook: CalamineWorkbook, name: str) -> tuple[CalamineSheet, Merges]:
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # OpenDocument
        return workbook.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


def _fill_down(grid: np.ndarray, merges: Merges, top: int, left: int) -> set[int]:
    """Gives each row the value of a cell merged over several, and returns the columns changed.

    The grid starts at the sheet's row `top` and column `left`.
    """
    changed = set()
    for (first, column), (last, last_column) in sorted(merges):
        i, j = first - top, column - left
        is_inside = 0 <= i < len(grid) - 1 and 0 <= j < grid.shape[1]
        runs_down = is_inside and first < last and column == last_column
        if runs_down and pd.notna(grid[i, j]) and pd.isna(grid[i + 1, j]):
            grid[i : last - top + 1, j] = grid[i, j]
            changed.add(j)
    return changed

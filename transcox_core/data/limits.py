"""The largest input accepted. Anything larger is refused before it is loaded."""

from transcox_core.data.errors import InputError

MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000
MAX_WORKBOOK_CELLS = 10_000_000
MAX_TERMS = 200
LARGEST_NUMBER = 1e100  # Beyond this, sums of squares overflow.


def check_shape(rows: int, columns: int, owner: str, most_cells: int = MAX_CELLS) -> None:
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, most_cells, "cells"),
    ):
        if count > limit:
            raise InputError(f"There are {count:,} {what} in {owner}, and the limit is {limit:,}.")


def check_unpacked(size: int, owner: str, limit: int = MAX_UNPACKED_BYTES) -> None:
    if size > limit:
        raise InputError(
            f"Unpacking {owner} would take {size / 1e6:,.0f} MB or more, and the limit is "
            f"{limit / 1e6:,.0f} MB. Save the table as CSV."
        )

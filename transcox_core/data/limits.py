"""The largest input accepted. Anything larger is refused before it is loaded."""

MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000
MAX_WORKBOOK_CELLS = 10_000_000
MAX_TERMS = 200

"""Files with typed columns: SPSS, Stata, SAS and Parquet."""

import io

import pandas as pd

from transcox_core.data.errors import InputError
from transcox_core.data.limits import MAX_ROWS, check_shape, check_unpacked
from transcox_core.data.numeric_text import recognise_numbers


def read_labelled(
    data: bytes, owner: str, kind: str, decimal: str | None, formats: bytes | None
) -> pd.DataFrame:
    """Codes are replaced by their value labels. SAS keeps those in a catalogue, `formats`."""
    import pyreadstat

    if kind == "xport" and len(data) % 80:  # It states no number of rows, but is written in 80-byte records.
        raise InputError(f"The end of {owner} is missing, so it was cut short.")
    read = getattr(pyreadstat, f"read_{kind}")
    _, about = read(io.BytesIO(data), metadataonly=True)
    check_shape(about.number_rows or 0, about.number_columns, owner)
    options: dict[str, object] = {"apply_value_formats": True} if kind in ("sav", "dta") else {}
    if formats and kind == "sas7bdat":
        options["catalog_file"] = io.BytesIO(formats)
    table, about = read(io.BytesIO(data), row_limit=MAX_ROWS + 1, **options)
    table = recognise_numbers(table, decimal)
    table.attrs["labels"] = {name: label for name, label in about.column_names_to_labels.items() if label}
    table.attrs["first_row"] = 1
    return table


def read_parquet(data: bytes, owner: str) -> pd.DataFrame:
    import pyarrow.parquet as parquet

    about = parquet.read_metadata(io.BytesIO(data))
    check_shape(about.num_rows, about.num_columns, owner)
    groups = map(about.row_group, range(about.num_row_groups))
    check_unpacked(sum(group.total_byte_size for group in groups), owner)
    # As dictionaries, texts are held once however often they repeat.
    file = parquet.ParquetFile(io.BytesIO(data), read_dictionary=about.schema.names)
    table = file.read().to_pandas(ignore_metadata=True, date_as_object=False)
    table = table.drop(columns="__index_level_0__", errors="ignore")
    table.attrs["first_row"] = 1
    return table

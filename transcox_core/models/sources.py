"""Opening a source's file, which holds either rows or a summary."""

import re
from typing import Any

from transcox_core.data.tables import File, file_content, read_table
from transcox_core.models.study import Source
from transcox_core.models.summary_file import read_summary


def read_source(file: File, name: str | None = None, **file_options: Any) -> Source:
    """A summary if the file is JSON; otherwise a table, read with `read_table`'s keywords."""
    data, owner = file_content(file, name)
    if owner.lower().endswith(".json'") or re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"', data):
        return read_summary(data)
    return read_table(data, name=owner.strip("'"), **file_options)

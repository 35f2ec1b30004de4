"""How large a zipped workbook becomes when it is opened, measured without opening it.

A few kilobytes can describe billions of cells: one value in the far corner, a row repeated a million times,
or one long text used everywhere.
"""

import re
import zipfile
from xml.parsers import expat

from transcox_core.data.errors import InputError
from transcox_core.data.limits import MAX_UNPACKED_BYTES, MAX_WORKBOOK_CELLS, check_shape, check_unpacked

_ALWAYS_ALLOWED_BYTES = 50_000_000
_MOST_COMPRESSION = 100  # Real sheets shrink 5 to 50 times.


def check_workbook_size(archive: zipfile.ZipFile, size: int, owner: str) -> None:
    names = archive.namelist()
    if "xl/workbook.xml" not in names and "content.xml" not in names:
        raise InputError(f"There is no table in {owner}. Unpack it, or save it as CSV, .xlsx or .ods.")
    limit = min(MAX_UNPACKED_BYTES, max(_ALWAYS_ALLOWED_BYTES, _MOST_COMPRESSION * size))
    check_unpacked(sum(member.file_size for member in archive.infolist()), owner, limit)
    extent = _Extent(owner)
    parts = [name for name in names if re.search(r"worksheets/[^/]+$|sharedStrings|^content\.xml", name)]
    for name in sorted(parts, key=lambda name: "sharedStrings" not in name):
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.CharacterDataHandler = extent.start, extent.text
        with archive.open(name) as part:
            parser.ParseFile(part)


class _Extent:
    """Follows the XML of either format, and stops as soon as the filled part of a sheet passes a limit."""

    def __init__(self, owner: str) -> None:
        self.owner = owner
        self.text_lengths: list[int] = []
        self.characters = self.row = self.column = self.height = self.width = 0
        self.rows_repeated = self.columns_repeated = 1
        self.reading = ""

    def start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if tag == "c":
            self._place(attributes.get("r"))
            self.reading = "text number" if attributes.get("t") == "s" else ""
        elif tag in ("v", "is"):
            self._fill()
        elif tag in ("row", "table-row"):
            self.row = int(attributes.get("r", self.row + 1))
            self.rows_repeated = int(attributes.get("table:number-rows-repeated", 1))
            self.row, self.column = self.row + self.rows_repeated - 1, 0
        elif tag in ("table-cell", "covered-table-cell"):
            self.columns_repeated = int(attributes.get("table:number-columns-repeated", 1))
            self.column += self.columns_repeated
            self.reading = "repeated text"
            if "office:value-type" in attributes:
                self._fill()
        elif tag == "si":
            self.text_lengths.append(0)
            self.reading = "shared text"
        elif tag in ("worksheet", "table"):
            self.row = self.height = self.width = 0
            self.reading = ""

    def text(self, text: str) -> None:
        if self.reading == "shared text":
            self.text_lengths[-1] += len(text)
        elif self.reading == "repeated text":
            self.characters += len(text) * self.rows_repeated * self.columns_repeated
        elif self.reading == "text number" and text.isdigit() and int(text) < len(self.text_lengths):
            self.characters += self.text_lengths[int(text)]
        check_unpacked(self.characters, self.owner)

    def _place(self, reference: str | None) -> None:
        if reference is None:
            self.column += 1
            return
        letters = reference.rstrip("0123456789")
        self.row, self.column = int(reference[len(letters) :]), 0
        for letter in letters.upper():
            self.column = 26 * self.column + ord(letter) - 64

    def _fill(self) -> None:
        if self.row > self.height or self.column > self.width:
            self.height, self.width = max(self.height, self.row), max(self.width, self.column)
            check_shape(self.height, self.width, self.owner, MAX_WORKBOOK_CELLS)

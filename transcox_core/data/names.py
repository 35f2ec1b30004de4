"""Column names: finding one however it is spelled, and the words that it is made of."""

import re
import unicodedata
from collections.abc import Hashable, Iterable

from transcox_core.data.errors import InputError, quoted

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z][a-z]|ID\b)")
# In capitals, other words this short are taken for acronyms, such as ER, BMI and ECOG.
_SHORT_WORD = re.compile(
    r"age|and|at|by|cell|dose|for|from|in|node|no|of|or|per|race|risk|sex|side|site|size|to|type|use|year"
)
_SPACING = re.compile(r"[\s_.]+")


def name_key(name: object) -> str:
    """Equal for names that differ only in case and spacing, such as 'Tumour size ' and 'tumour_size'."""
    return _SPACING.sub(" ", unicodedata.normalize("NFKC", str(name))).strip().casefold()


def name_words(name: object) -> str:
    """A name as lower-case words with single spaces: 'vitalStatus_2' gives 'vital status 2'."""
    return _WORD_BREAK.sub(" ", str(name)).strip().casefold()


def repeated_name(name: str, position: int) -> str:
    """The name given to each of several columns that have one heading."""
    return f"{name} (column {position})"


def base_name(name: object) -> str:
    return re.sub(r" \(column \d+\)$", "", str(name))


def find_column(columns: Iterable[Hashable], name: object) -> Hashable | None:
    """The column with this name, or else the only one that differs just in case and spacing."""
    columns = list(columns)
    matches = [column for column in columns if column == name]
    if not matches:
        key = name_key(name)
        matches = [column for column in columns if name_key(column) == key]
        matches = matches or [column for column in columns if name_key(base_name(column)) == key]
    if len(matches) > 1:
        raise InputError(f"More than one column is named '{name}'. Rename or remove all but one.")
    return matches[0] if matches else None


def require_column(columns: Iterable[Hashable], name: object, owner: str) -> Hashable:
    columns = list(columns)
    column = find_column(columns, name)
    if column is None:
        raise InputError(f"There is no column '{name}' in {owner}. Its columns are {quoted(columns, 30)}.")
    return column


def readable_label(name: str) -> str:
    """'Age at diagnosis' for AGE_AT_DIAGNOSIS. Acronyms stay, as do names with digits, such as size_20_50."""
    words = name.split("_")
    if not all(word.isalpha() for word in words) or (len(words) == 1 and not name.isupper()):
        return name
    label = " ".join(
        word.lower() if len(word) > 4 or _SHORT_WORD.fullmatch(word.lower()) else word for word in words
    )
    return label[0].upper() + label[1:]

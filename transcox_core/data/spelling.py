"""How people write one value: a number, a level, or nothing."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

# "None" is absent on purpose: it is a level (no chemotherapy). So is "-", the opposite of "+".
_MISSING = re.compile(
    r"[\[(<]?(|\.|\?+|--+|n\.?/?a\.?|nan|nat|null|n/?k|unk|unknown|missing|blank|blank\(s\)|k\.a\.|unbekannt"
    r"|not(available|known|recorded|reported|stated|evaluated)|#n/a|#null!)[\])>]?"
)
_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "–": "-", "—": "-", "−": "-"})
_DIGITS = str.maketrans("０１２３４５６７８９．，－−", "0123456789.,--")
_GROUP_MARKS = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}(\{group}\d{{3}})+)(\{mark}\d*)?|\{mark}\d+)(e[+-]?\d+)?|[+-]?inf(inity)?",
        re.IGNORECASE | re.ASCII,
    )
    for mark, group in (".,", ",.")
}
_YES = ("yes", "y", "true", "checked", "ja", "oui", "sí", "wahr", "vrai")
_NO = ("no", "n", "false", "unchecked", "nein", "non", "falsch", "faux")
YES_NO = dict.fromkeys(_YES, 1) | dict.fromkeys(_NO, 0)


def as_text(value: object) -> str:
    """A cell as it is shown: 2.0 is '2', and stray spaces are gone."""
    if isinstance(value, float | np.floating):
        return f"{value + 0.0:.15g}"
    return " ".join(str(value).replace("\u200b", "").replace("\ufeff", "").split())


def cell_text(cell: object) -> str:
    """As `as_text`, but empty for a cell with no value."""
    return "" if pd.api.types.is_scalar(cell) and pd.isna(cell) else as_text(cell)


def level_key(value: object) -> str:
    """Equal for spellings of one level: 'Yes' and 'YES ', '2' and 2.0, '≤20' and '<= 20'."""
    text = as_text(value)
    number = parse_number(text, ".") if "," not in text else None
    if number is not None:
        return as_text(number)
    return unicodedata.normalize("NFKC", text).translate(_SIGNS).casefold().replace(" ", "")


def keys_meant(values: Iterable[object]) -> set[str]:
    """The level keys that a user means by these values. True is also 1, and false 0."""
    keys = {level_key(value) for value in values}
    return keys.union(*(pair for pair in ({"true", "1"}, {"false", "0"}) if pair & keys))


def means_missing(key: str) -> bool:
    return _MISSING.fullmatch(key) is not None


def parse_number(text: str, decimal: str) -> float | None:
    """The number written with this decimal mark, with or without grouped thousands; else None."""
    text = _GROUP_MARKS.sub("", text if text.isascii() else text.translate(_DIGITS))
    if not _NUMBER[decimal].fullmatch(text):
        return None
    return float(text.replace("," if decimal == "." else ".", "").replace(",", "."))


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that these texts prove. '4,5' proves a comma; '1,475' proves nothing."""
    marks = set()
    for text in texts:
        if "," in text or "." in text:
            possible = [mark for mark in ".," if parse_number(text, mark) is not None]
            if len(possible) == 1:
                marks.add(possible[0])
    return marks

"""Dates as people write them, turned into days."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from transcox_core.data.cells import Cells

_CLOCK = r"(?:[ T,:]+(\d{1,2}:\d\d.*))?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[./-] ?(\d\d?)[./-] ?(\d\d?)\.?{_CLOCK}|((?:19|20)\d\d)(\d\d)(\d\d)")
_YEAR_LAST = re.compile(rf"(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{{4}}|\d\d)\.?{_CLOCK}")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_NAMED_MONTH = [
    re.compile(
        rf"(?:[a-z]+, )?{first}[ /-]?{second}(?:,? |[/-]|(?<=[a-z]))(?P<year>\d{{4}}|\d\d){_CLOCK}", re.I
    )
    for first, second in ((_DAY, _MONTH), (_MONTH, _DAY))
]
_COMPACT = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d")
_SPREADSHEET_DAY_OF_1970 = 25_569
_SPREADSHEET_DAY = re.compile(r"[1-6]\d{4}(\.\d+)?")


def looks_like_date(text: str) -> bool:
    return not text.isdigit() and _iso(text, True) is not None


def are_spreadsheet_days(numbers: np.ndarray) -> bool:
    """Whether all are dates from 1970 to 2064 as a spreadsheet counts them. No follow-up starts so late."""
    return bool(numbers.min() >= _SPREADSHEET_DAY_OF_1970 and numbers.max() < 60_000)


def are_compact_dates(numbers: np.ndarray) -> bool:
    """Whether these are dates written as 20240131. The first rows show it."""
    if numbers[0] < 19_000_000:
        return False
    head = numbers[:200][~np.isnan(numbers[:200])]
    return len(head) > 0 and all(_COMPACT.fullmatch(f"{number:.15g}") for number in head)


def day_first_evidence(texts: Iterable[str]) -> tuple[set[bool], str | None]:
    """The orders that these dates prove (True for day first), and one date that reads both ways."""
    orders, ambiguous = set(), None
    for text in texts:
        if match := _YEAR_LAST.fullmatch(text):
            first, second = int(match[1]), int(match[2])
            if (first > 12) != (second > 12):
                orders.add(first > 12)
            elif first != second:
                ambiguous = ambiguous or text
    return orders, ambiguous


def days_since_1970(cells: Cells, day_first: bool) -> np.ndarray:
    """NaN where a cell is missing or is no date."""
    texts = cells.levels.texts
    stamps = pd.to_datetime(
        pd.Series([_iso(text, day_first) for text in texts], dtype=object),
        format="ISO8601",
        errors="coerce",
        utc=True,
    )
    days = ((stamps - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)).to_numpy(copy=True)
    for i in np.flatnonzero(np.isnan(days)):
        if _SPREADSHEET_DAY.fullmatch(texts[i]):
            days[i] = float(texts[i]) - _SPREADSHEET_DAY_OF_1970
    return cells.levels.spread(days, np.nan)


def _iso(text: str, day_first: bool) -> str | None:
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day, clock = match.groups("")[:4] if match[1] else (*match.groups("")[4:], "")
    elif match := _YEAR_LAST.fullmatch(text):
        first, second, year, clock = match.groups("")
        day, month = (first, second) if day_first else (second, first)
    elif match := _NAMED_MONTH[0].fullmatch(text) or _NAMED_MONTH[1].fullmatch(text):
        day, month = match["day"], str(_MONTHS.index(match["month"].lower()) + 1)
        year, clock = match.groups("")[2:]
    else:
        return None
    if len(year) == 2:  # Follow-up is in the past.
        year = f"{20 if int(year) <= pd.Timestamp.now().year % 100 + 1 else 19}{year}"
    return f"{year}-{month:0>2}-{day:0>2} {_iso_clock(clock)}".strip()


def _iso_clock(clock: str) -> str:
    match = re.fullmatch(r"(\d+)(:[\d:.]+) ?([ap])\.?m\.?", clock, re.IGNORECASE)
    return f"{int(match[1]) % 12 + 12 * (match[3].lower() == 'p')}{match[2]}" if match else clock

"""Units of time."""

import re

from transcox_core.data.errors import InputError, quoted
from transcox_core.data.names import name_words

DAYS_IN = {"days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}

_SPELLINGS = {
    "days": re.compile(r"days?\b|\b(tagen?|jours|d[ií]as)\b| d$"),
    "weeks": re.compile(r"weeks?\b|\b(wks?|wochen|semaines)\b"),
    "months": re.compile(r"months?\b|\b(mos?|mths?|monaten?|mois|meses)\b"),
    "years": re.compile(r"years?\b|\b(yrs?|jahren?|ans|años)\b"),
}


def unit_in_name(name: object) -> str | None:
    """The unit that a column's name states, as 'OS_MONTHS' does. '5 year follow-up' states none."""
    words = re.sub(r"\d+ ?[a-z]+", "", name_words(name))
    units = [unit for unit, spelling in _SPELLINGS.items() if spelling.search(words)]
    return units[0] if len(units) == 1 else None


def standard_unit(unit: str) -> str:
    """'months' from 'Month' or 'months'."""
    standard = unit_in_name(unit)
    if standard is None:
        raise InputError(f"The time unit '{unit}' is not one of {quoted(DAYS_IN)}.")
    return standard


def conversion(unit: str | None, new_unit: str | None) -> float:
    """What a time in `unit` is multiplied by to be in `new_unit`; 1 if either is unknown."""
    return DAYS_IN[unit] / DAYS_IN[new_unit] if unit and new_unit else 1.0

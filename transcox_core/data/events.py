"""Which values of a column mean the event, censoring, and a competing death."""

import re
from collections.abc import Hashable
from typing import NoReturn

import numpy as np

from transcox_core.data.cells import Cells
from transcox_core.data.cohort import Outcome
from transcox_core.data.errors import InputError, Question, quoted
from transcox_core.data.names import name_words
from transcox_core.data.options import Reading, as_list
from transcox_core.data.spelling import YES_NO, keys_meant

# Under such a name, 1 or "yes" is as likely to mean "no event".
_REVERSIBLE_NAME = re.compile(
    r"vital|alive|living|cens|cnsr|surviv|\bsurv\b|free\b|\bnon? ?(event|death|relapse|recurrence)|\bned\b"
    r"|\blife\b|\bvs\b|remission|ongoing|\blebt|le[bv]en|zens[iu]|frei\b|vivant|\bvi(vos?|e|ta)\b|sobreviv|sobrevida"
    r"|sopravv|жив|生存|存活|생존"
)
_DEATH = re.compile(r"\b(dead|death|died|deceased|expired|dod|doc|verstorben|tot|décédée?|fallecid[oa])\b")
_OTHER_CAUSE = re.compile(r"\b(other|another|unrelated|non ?cancer|intercurrent|doc|not attributable)\b")
_THIS_CAUSE = re.compile(r"\b(disease|cancer|tumou?r|melanoma|attributable|dod|specific|dss|b?css)\b")
_CAUSE_SPECIFIC = re.compile(r"\b(specific|dss|b?css)\b")
_EVENT = re.compile(r"\b(event|recur\w*|relapsed?|progress(ed|ion)|failed|failure)\b")
_NO_EVENT = re.compile(
    r"\b(alive|living|censor\w*|survived|ned|lost|lebt|lebend|vivante?|viv[oa])\b|free\b"
    r"|\b(no|not|without) (event|recur|relapse|progress|dead|death|deceased)"
)


def read_events(
    cells: Cells, column: Hashable, reading: Reading, owner: str, prefix: str
) -> tuple[np.ndarray, np.ndarray | None, Outcome]:
    """Each row's event and competing event, and how they were read. No cell may be missing."""
    values = sorted(cells.levels.texts)

    def ask(problem: str, argument: str, example: object) -> NoReturn:
        problem = f"The column '{column}' in {owner} holds {quoted(values)}. {problem}"
        raise Question(problem, prefix + argument, example, str(column))

    if reading.event_value is None:
        events = _plain_events(values, column)
        if events is None:
            ask("Which of them is the event?", "event_value", None)
    else:
        events = values_among(cells, reading.event_value)
    if not events:
        wanted = "" if reading.event_value is None else f", never {quoted(as_list(reading.event_value))}"
        raise InputError(f"There are no events in {owner}: '{column}' holds {quoted(values)}{wanted}.")
    censored, competing = (values_among(cells, v) for v in (reading.censored_value, reading.competing_value))
    stated = [*events, *censored, *competing]
    if twice := {value for value in stated if stated.count(value) > 1}:
        raise InputError(f"In the column '{column}', {quoted(sorted(twice))} is given two meanings.")

    rest = [value for value in values if value not in stated]
    if reading.competing_value is None and _DEATH.search(name_words(" ".join(events))):
        competing = [value for value in rest if _meaning(value) == "other death"]
        rest = [value for value in rest if value not in competing]
    if rest and reading.censored_value is not None:
        ask(f"Is {quoted(rest)} the event, censored, or a competing death?", "censored_value", None)
    if reading.competing_value is None and len(rest) > 1 and {*map(_meaning, rest)} != {"censored"}:
        problem = f"Which of {quoted(rest)}, if any, is a death from another cause? The rest are censored."
        ask(problem, "competing_value", None)
    outcome = _describe(column, events, censored + rest, competing)
    return cells.among(events), cells.among(competing) if competing else None, outcome


def values_among(cells: Cells, wanted: object) -> list[str]:
    """The column's own spellings of the wanted values that it holds."""
    keys = keys_meant(as_list(wanted))
    return sorted(
        text for text, key in zip(cells.levels.texts, cells.levels.keys, strict=True) if key in keys
    )


def _meaning(value: str) -> str | None:
    words = name_words(value)
    if _NO_EVENT.search(words):
        # "Alive with recurrence" is the event for one question and censored for another.
        return None if re.search(r"\bwith\b", words) else "censored"
    if _DEATH.search(words):
        return "other death" if _OTHER_CAUSE.search(words) else "event"
    return "event" if _EVENT.search(words) and not re.search(r"\b(no|not|non|never)\b", words) else None


def _plain_events(values: list[str], column: Hashable) -> list[str] | None:
    """The event's values where nobody could read the column otherwise."""
    answers = [{"0": 0, "1": 1}.get(value, YES_NO.get(value.casefold())) for value in values]
    if None not in answers:
        name = name_words(column)
        if _REVERSIBLE_NAME.search(name) and not re.search(r"\bevent$", re.sub("non? event", "", name)):
            return None
        return [value for value, answer in zip(values, answers, strict=True) if answer]
    meanings = sorted(_meaning(value) or "" for value in values)
    if meanings in (["censored", "event"], ["censored"], ["event"]):
        return [value for value in values if _meaning(value) == "event"]
    return None


def _describe(column: Hashable, events: list[str], censored: list[str], competing: list[str]) -> Outcome:
    event_words = [name_words(value) for value in events]
    bare = all(value.isdigit() or value.casefold() in YES_NO for value in events)
    if bare:
        event_words = [name_words(column)]
    is_death = all(_DEATH.search(words) for words in event_words)
    names_a_cause = all(_THIS_CAUSE.search(words) for words in event_words)
    one_cause = names_a_cause and (is_death or _CAUSE_SPECIFIC.search(event_words[0]))
    censored_deaths = any(
        _DEATH.search(words) and not re.search(r"\b(no|not) de", words) for words in map(name_words, censored)
    )
    one_cause = one_cause or _CAUSE_SPECIFIC.search(name_words(column))
    hidden = censored_deaths or bool(one_cause and not competing)
    name = "the event"
    if is_death:
        name = "death from the disease" if hidden or competing else "death"
    reading = f"Event is {' or '.join(events)}"
    return Outcome(name, reading, hidden, tuple(events), tuple(censored), tuple(competing))

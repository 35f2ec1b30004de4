"""An outcome's name turned into the phrases that a patient is told."""

import re
from typing import NamedTuple

from transcox_core.data.cohort import Cohort

_DEATH = r"(?:death|dead|died|mortality|deceased)"
_ANY_DEATH = re.compile(
    rf"(?:(?:all|any)[- ]cause |overall |any )?(?:{_DEATH}|survival)(?: (?:from|of) any cause)?|os",
    re.IGNORECASE,
)
_NAMED_CAUSE = re.compile(rf"{_DEATH} ((?:from|of|due to) .+)", re.IGNORECASE)
_ONE_CAUSE = re.compile(
    rf".+[- ]specific survival|(?!.*\b(?:and|with|plus)\b)[\w -]+ {_DEATH}|dss|b?css", re.IGNORECASE
)
_FREE_SURVIVAL = re.compile(r"(.+)[- ]free survival", re.IGNORECASE)


class Phrases(NamedTuple):
    """`had` and `free` complete "patients like this …"; `state` completes "time spent …"."""

    name: str
    had: str
    free: str
    state: str
    hidden: bool  # other deaths are among the censored, so nobody may be called alive


def survival_title(cohort: Cohort) -> str:
    """What a Kaplan–Meier curve of the cohort shows. It censors deaths from other causes."""
    hidden = cohort.outcome.hides_other_deaths or cohort.competing is not None
    state = outcome_phrases(cohort.outcome.name, False, hidden).state
    return state[0].upper() + state[1:]


def outcome_phrases(name: str, competes: bool, hidden: bool) -> Phrases:
    """A patient is called alive only where the name or the competing cause covers every death."""
    if found := _FREE_SURVIVAL.fullmatch(name):
        name = f"{found[1]} or death"
    parts = [part.strip() for part in re.split(r",? or |, |/", name)]
    others = " or ".join(part for part in parts if not _ANY_DEATH.fullmatch(part))
    if not others and not (competes or hidden):
        return Phrases("death", "have died", "are alive", "alive", False)
    if not others or (len(parts) == 1 and (_NAMED_CAUSE.fullmatch(name) or _ONE_CAUSE.fullmatch(name))):
        if not others or not re.search(_DEATH, name, re.IGNORECASE):
            name = "death from the disease"
        named = _NAMED_CAUSE.fullmatch(name)
        had = f"have died {named[1]}" if named else f"have had {name}"
        if competes and not hidden:
            return Phrases(name, had, "are alive", "alive", False)
        return Phrases(name, had, had.replace("have", "have not", 1), f"without {name}", True)
    with_death = others != " or ".join(parts)
    had = f"have had {others} or died" if with_death else f"have had {name}"
    state = f"alive without {others}" if (competes or with_death) and not hidden else f"free of {name}"
    return Phrases(name, had, f"are {state}", state, hidden)

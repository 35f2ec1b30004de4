"""Which of the target's columns and levels a published row speaks of.

A match is made unasked only when every word of the row is accounted for. "Age over 50" shares a word with
a column of ages, and its hazard ratio taken per year would be a plausible wrong model.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from transcox_core.data.cells import Cells
from transcox_core.data.cohort import Cohort
from transcox_core.data.encoding import Covariate
from transcox_core.data.errors import InputError, quoted
from transcox_core.data.limits import MAX_TERMS
from transcox_core.data.screening import holds_numbers
from transcox_core.data.spelling import YES_NO, level_key
from transcox_core.models.published.effects import Effect
from transcox_core.models.published.words import (
    ABSENT,
    FILLER,
    FILLER_FOR_AMOUNTS,
    FILLER_FOR_GROUPS,
    PRESENT,
    UNITS,
    split_versus,
    words_of,
)

MOST_CODES = 12
OR = " or "

# What R and patsy put around a column's name: d$age, factor(grade), relevel(grade, ref = "2"), C(grade)[T.3].
_CODE_WRAPPING = re.compile(
    r"^(?:(?:as\.factor|factor|relevel|C)\()+(?:\w+\$)?([^(),]*)(?:\)?,(?:[^()]|\([^()]*\))*)?\)"
    r"|^\w+\$|`|(?<=\[)T\."
)
# SPSS's grade(1) is its first contrast: which level, and against which, only its codings table says.
_NUMBERED_CONTRAST = re.compile(r"\w\(\d+\)$")
_PER = re.compile(
    r"\b(?:per|each|every)\s+((?>\d+(?:\.\d+)?)(?! ?%)|decade)|^I\((?=.*/)|/ ?(\d+(?:\.\d+)?)\)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Term:
    """A column as a published model takes it: one level, a logarithm, or `per` so many of its units."""

    column: str
    level: str | None = None
    log_shift: float | None = None
    per: float = 1.0
    pooled: tuple[str, ...] = ()  # the target's levels that `level` joins, if several

    @property
    def levels(self) -> tuple[str, ...]:
        return self.pooled if self.pooled or self.level is None else (self.level,)

    def __str__(self) -> str:
        if self.level is not None:
            return f"{self.column}={self.level}"
        if self.log_shift is not None:
            return f"log({self.column}{' + 1' if self.log_shift else ''})"
        return self.column if self.per == 1 else f"{self.column}/{self.per:g}"


class TargetColumns:
    """The target's columns, as things that a published model may have used."""

    def __init__(self, target: Cohort | pd.DataFrame) -> None:
        self.table = target.values if isinstance(target, Cohort) else target.rename(columns=str)
        self.covariates: dict[str, Covariate] = {}
        # For a number, its values if they are few enough to be codes.
        self.levels: dict[str, tuple[str, ...]] = {}
        for name, column in self.table.items():
            cells = Cells.of(column)
            few = len(cells.levels.texts) <= (MOST_CODES if holds_numbers([cells]) else MAX_TERMS)
            found = tuple(sorted(cells.levels.texts)) if few else ()
            if isinstance(target, Cohort):
                self.covariates[name] = target.encoding[name]
            elif found or holds_numbers([cells]):
                words = cells.is_text and (np.isnan(cells.level_numbers).all() or not holds_numbers([cells]))
                self.covariates[name] = Covariate(name, levels=found if words else ())
            if name in self.covariates:
                self.levels[name] = self.covariates[name].levels or found

    def is_flag(self, column: str) -> bool:
        return not self.covariates[column].levels and {*self.levels[column]} in ({"0", "1"}, {"0"}, {"1"})

    @cached_property
    def terms(self) -> list[Term]:
        terms = []
        for name, covariate in self.covariates.items():
            if self.is_flag(name):
                terms += [Term(name), Term(name, "0")]
                continue
            if not covariate.levels:
                terms += [Term(name), Term(name, log_shift=0.0), Term(name, log_shift=1.0)]
            terms += [Term(name, level) for level in self.levels[name]]
        return terms

    def parse(self, written: str) -> Term:
        """The term written as 'age', 'age/10', 'grade=3', 'grade=2 or 3' or 'log(nodes + 1)'."""
        known = {level_key(term): term for term in self.terms}
        known |= {level_key(f"{name}=1"): Term(name) for name in self.covariates if self.is_flag(name)}
        if level_key(written) in known:
            return known[level_key(written)]
        column, _, levels = written.partition("=")
        parts = [known.get(level_key(f"{column}={level}")) for level in levels.split(OR)]
        pooled = tuple(part.level for part in parts if part and part.level is not None)
        if parts[0] and len(pooled) == len(parts):
            return Term(parts[0].column, OR.join(pooled), pooled=pooled)
        scaled = re.fullmatch(r"(.*)/(\d*\.?\d+)", level_key(written))
        term = known.get(scaled[1]) if scaled else None
        if scaled and term and term == Term(term.column) and float(scaled[2]) > 0:
            return replace(term, per=float(scaled[2]))
        raise InputError(f"The target has no term {quoted([written])}. It has {quoted(self.terms, 30)}.")

    def match(self, effect: Effect) -> Term | None:
        """The one term that accounts for all of the row's words, with its heading's or without."""
        if _NUMBERED_CONTRAST.search(effect.text):
            return None
        texts = [f"{effect.heading} {effect.text}"] if effect.heading else []
        if "per" not in words_of(effect.heading):  # "Per SD" cannot be passed over, as "Tumour factors" can.
            texts.append(effect.text)
        return next(filter(None, (self._as_coded(text) or self._as_worded(text) for text in texts)), None)

    def likeliest_first(self, effect: Effect) -> list[Term]:
        said = words_of(effect.name)

        def likeness(term: Term) -> float:
            own = self._all_words(term.column) | set(self._level_words[term.level or ""])
            if term.level == "0":
                own |= ABSENT
            shared = sum(any(word[:4] == other[:4] for other in own) for word in said)
            return shared if term == Term(term.column) else shared - 0.1

        return sorted(self.terms, key=likeness, reverse=True)

    def levels_named(self, column: str, text: str) -> tuple[str, ...]:
        """The level of that column that these words name, or the several in 'I–II' or '1 or 2'."""
        said, levels = words_of(text), self.levels[column]
        spare = {*self._all_words(column), *UNITS, *FILLER, *FILLER_FOR_GROUPS}
        for level in levels:
            own = self._level_words[level]
            if own and own <= said and set(said - own) <= spare:
                return (level,)
        codes = set(said) - spare - {"or", "and"}
        if len(codes) < 2 or not all(code.isdigit() and len(code) == 1 for code in codes):
            return ()
        if re.search(r"[-–]|\bto\b", text):
            codes = set(map(str, range(int(min(codes)), int(max(codes)) + 1)))
        numbered = {level: set(self._level_words[level]) - spare for level in levels}
        return tuple(level for level, words in numbered.items() if len(words) == 1 and words <= codes)

    def _all_words(self, column: str) -> set[str]:
        name, label = self._name_words[column]
        return {*name, *label}

    @cached_property
    def _name_words(self) -> dict[str, tuple[Counter[str], Counter[str]]]:
        return {name: (words_of(name), words_of(c.label)) for name, c in self.covariates.items()}

    @cached_property
    def _level_words(self) -> dict[str, Counter[str]]:
        return {level: words_of(level) for levels in [*self.levels.values(), ("",)] for level in levels}

    @cached_property
    def _coded(self) -> dict[str, Term]:
        """Each term as R, Stata, lifelines and pandas spell it."""
        coded: dict[str, Term] = {}
        for term in sorted(self.terms, key=lambda term: term.level is None):
            name = term.column
            if term.level is not None:
                forms = [f"{name}{glue}{term.level}" for glue in ("", "_", "=")]
                forms += [f"{name}[{term.level}]", f"{term.level}.{name}"]
            elif term.log_shift is None:
                forms = [name]
            elif term.log_shift:
                forms = [f"log({name}+1)", f"log(1+{name})", f"log1p({name})"]
            else:
                forms = [f"log({name})", f"ln({name})"]
            coded |= {level_key(form): term for form in forms}
        return coded

    def _as_coded(self, text: str) -> Term | None:
        unwrapped = _CODE_WRAPPING.sub(lambda found: found[1] or "", text).removeprefix("np.")
        return self._coded.get(level_key(text)) or self._coded.get(level_key(unwrapped))

    def _as_worded(self, text: str) -> Term | None:
        subject, against = split_versus(_CODE_WRAPPING.sub(lambda found: f"{found[1] or ''} ", text))
        per, said = _step(subject), words_of(_PER.sub(" per ", subject))
        fits = {}
        for term in self.terms:
            if term.log_shift is not None or per == 0 or (per != 1 and self.is_group(term)):
                continue
            for name in self._name_words[term.column]:
                if not (name and name <= said):
                    continue
                if (spare := self._spare_words(term, name, said, words_of(against))) is not None:
                    fits[replace(term, per=per)] = spare + 0.5 * (term.level is not None)
        best = [term for term, spare in fits.items() if spare == min(fits.values())]
        return best[0] if len(best) == 1 else None

    def is_group(self, term: Term) -> bool:
        return term.level is not None or (term.column in self.covariates and self.is_flag(term.column))

    def _spare_words(
        self, term: Term, name: Counter[str], said: Counter[str], against: Counter[str]
    ) -> int | None:
        """How many harmless words are left when the term's are taken away; None if any other is."""
        rest, level = said - name, self._level_words[term.level or ""]
        unit = set(words_of(self.covariates[term.column].unit))
        harmless = {*name, *self._name_words[term.column][1], *unit, *FILLER}
        says_yes = self.is_flag(term.column) if term.level is None else YES_NO.get(level_key(term.level)) == 1
        if says_yes:
            if not set(against) <= ABSENT | harmless | FILLER_FOR_GROUPS:
                return None
            harmless |= PRESENT | FILLER_FOR_GROUPS
            if any(map(str.isdigit, name)) and not unit:  # As size_20_50 is "Size 20–50 mm"
                harmless |= UNITS
        elif term.level is not None:
            if not (level and level <= rest):
                return None
            rest -= level
            harmless |= FILLER_FOR_GROUPS | (set() if unit else UNITS)
        else:
            # "Positive nodes" may be a count or a yes and no; "per" settles it. Only age has an obvious unit.
            harmless |= FILLER_FOR_AMOUNTS | ({"positive"} if {"per", "number"} & set(said) else set())
            harmless |= {"year"} if "age" in name and not unit else set()
            if against:
                return None
        interacts = any(
            Counter([word]) == own[0] for word in set(rest) - set(name) for own in self._name_words.values()
        )
        return rest.total() if set(rest) <= harmless and not interacts else None


def _step(text: str) -> float:
    """How many units an effect is for: 10 in 'per 10 years', 'per decade' and 'I(age/10)'."""
    step = next((step for found in _PER.findall(text) for step in found if step), "1")
    return 10.0 if step.casefold() == "decade" else float(step)

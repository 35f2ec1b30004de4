"""Which of the target's columns and levels a published row speaks of.

A match is made unasked only when every word of the row is accounted for. "Age over 50" shares a word with
a column of ages, and its hazard ratio taken per year would be a plausible wrong model.
"""

import re
import unicodedata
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

MOST_CODES = 12

_SAME_WORDS = {
    r"≥|\bat least\b": " >= ",
    r"≤|\bup to\b": " <= ",
    r"\b(over|above|gt|(more|greater|larger|older) than)\b": " > ",
    r"\b(under|below|lt|(less|fewer|smaller|younger) than)\b": " < ",
    r"(\d+) ?(\+|or more|or older)(?!\w)": r" >= \1 ",
    r"\+(?= *($|\)))|\bpos\b": " positive ",
    r"(?<!\d)[-−–](?= *($|\)))|\bneg\b": " negative ",
    r"(?<=\d) to (?=\d)": " ",
    r"\btumor": "tumour",
    r"\b(yrs?|y)\b(?<!^y)": "year",
}
_NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_CODE_WRAPPING = re.compile(r"^(?:as\.factor|factor|C)\((.*?)\)|`|(?<=\[)T\.")
_VERSUS = re.compile(r"\b(?:vs?\b\.?|versus|compared (?:with|to)|ref(?:erence)?\b ?[.:=]*)", re.IGNORECASE)
_PER = re.compile(r"\b(?:per|each|every)\s+(\d+(?:\.\d+)?|decade)|^I\((?=.*/)|/ ?(\d+)\)$", re.IGNORECASE)

_FILLER = {
    "tumour",
    "histological",
    "histologic",
    "at",
    "diagnosi",
    "of",
    "the",
    "lymph",
    "patient",
    "primary",
}
_FILLER_FOR_AMOUNTS = {
    "per",
    "each",
    "every",
    "unit",
    "increase",
    "additional",
    "continuou",
    "number",
    "in",
    "one",
}
_FILLER_FOR_GROUPS = {"therapy", "treatment", "statu", "group", "category", "level"}
_UNITS = {"mm", "cm", "year"}
_PRESENT = {"yes", "true", "1", "positive", "present", "given", "received", "use"}
_ABSENT = {"no", "false", "0", "negative", "absent", "none"}


@dataclass(frozen=True)
class Term:
    """A column as a published model takes it: one level, a logarithm, or `per` so many of its units."""

    column: str
    level: str | None = None
    log_shift: float | None = None
    per: float = 1.0

    def __str__(self) -> str:
        if self.level is not None:
            return f"{self.column}={self.level}"
        if self.log_shift is not None:
            return f"log({self.column}{' + 1' if self.log_shift else ''})"
        return self.column if self.per == 1 else f"{self.column}/{self.per:g}"


def words_of(text: str) -> Counter[str]:
    """The words, numbers and comparisons in a name, each in one spelling."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|_", " ", unicodedata.normalize("NFKC", text)).casefold()
    for pattern, same in _SAME_WORDS.items():
        text = re.sub(pattern, same, text)
    found = re.findall(r"\d+(?:\.\d+)?|[<>]=?|[^\W\d_]+|[*×^²]", text)
    return Counter(_NUMERALS.get(word, word.removesuffix("s") if len(word) > 3 else word) for word in found)


class TargetColumns:
    """The target's columns, as things that a published model may have used."""

    def __init__(self, target: Cohort | pd.DataFrame) -> None:
        self.table = target.values if isinstance(target, Cohort) else target.rename(columns=str)
        self.covariates: dict[str, Covariate] = {}
        self.levels: dict[
            str, tuple[str, ...]
        ] = {}  # for a number, its values if they are few enough to be codes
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
        """The term written as 'age', 'age/10', 'grade=3', 'log(nodes)' or 'log(nodes + 1)'."""
        known = {level_key(term): term for term in self.terms}
        known |= {level_key(f"{name}=1"): Term(name) for name in self.covariates if self.is_flag(name)}
        if level_key(written) in known:
            return known[level_key(written)]
        scaled = re.fullmatch(r"(.*)/(\d*\.?\d+)", level_key(written))
        term = known.get(scaled[1]) if scaled else None
        if scaled and term and term == Term(term.column) and float(scaled[2]) > 0:
            return replace(term, per=float(scaled[2]))
        raise InputError(f"The target has no term {quoted([written])}. It has {quoted(self.terms, 30)}.")

    def match(self, effect: Effect) -> Term | None:
        """The one term that accounts for all of the row's words, with its heading's or without."""
        for text in filter(None, [effect.heading and f"{effect.heading} {effect.text}", effect.text]):
            found = self._as_coded(text) or self._as_worded(text)
            if found:
                return found
        return None

    def likeliest_first(self, effect: Effect) -> list[Term]:
        said = words_of(effect.name)

        def likeness(term: Term) -> float:
            own = (
                self._names(term.column)[0]
                + self._names(term.column)[1]
                + self._level_words[term.level or ""]
            )
            return sum(any(w[:4] == word[:4] for w in own) for word in said) - 0.1 * (
                term != Term(term.column)
            )

        return sorted(self.terms, key=likeness, reverse=True)

    def level_named(self, column: str, text: str) -> str | None:
        """The level of that column that these words name."""
        said = words_of(text)
        spare = {*self._names(column)[0], *self._names(column)[1], *_UNITS, *_FILLER, *_FILLER_FOR_GROUPS}
        for level in self.levels[column]:
            own = self._level_words[level]
            if own and own <= said and set(said - own) <= spare:
                return level
        return None

    def _names(self, column: str) -> tuple[Counter[str], Counter[str]]:
        return self._name_words[column]

    @cached_property
    def _name_words(self) -> dict[str, tuple[Counter[str], Counter[str]]]:
        return {name: (words_of(name), words_of(c.label)) for name, c in self.covariates.items()}

    @cached_property
    def _level_words(self) -> dict[str, Counter[str]]:
        return {level: words_of(level) for levels in [*self.levels.values(), ("",)] for level in levels}

    @cached_property
    def _coded(self) -> dict[str, Term]:
        """Each term as R, lifelines and pandas spell it."""
        coded: dict[str, Term] = {}
        for term in sorted(self.terms, key=lambda term: term.level is None):
            name = term.column
            if term.level is not None:
                forms = [f"{name}{glue}{term.level}" for glue in ("", "_", "=")] + [f"{name}[{term.level}]"]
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
        steps = [step for found in _PER.findall(subject) for step in found if step]
        per = 10.0 if steps[:1] == ["decade"] else float(steps[0]) if steps and steps[0][0].isdigit() else 1.0
        said = words_of(_PER.sub(" per ", subject))
        fits = {}
        for term in self.terms:
            for name in self._names(term.column) if term.log_shift is None else ():
                spare = (
                    self._spare_words(term, name, said, words_of(against)) if name and name <= said else None
                )
                if spare is not None and (per == 1 or (per > 0 and not self.is_group(term))):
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
        harmless = {*name, *self._names(term.column)[1], *unit, *_FILLER}
        says_yes = self.is_flag(term.column) if term.level is None else YES_NO.get(level_key(term.level)) == 1
        if says_yes:
            if not set(against) <= _ABSENT | harmless | _FILLER_FOR_GROUPS:
                return None
            harmless |= (
                _PRESENT
                | _FILLER_FOR_GROUPS
                | (_UNITS if any(map(str.isdigit, name)) and not unit else set())
            )
        elif term.level is not None:
            if not (level and level <= rest):
                return None
            rest -= level
            harmless |= _FILLER_FOR_GROUPS | (set() if unit else _UNITS)
        else:
            # "Positive nodes" may be a count or a yes and no; "per" settles it. Only age has an obvious unit.
            harmless |= _FILLER_FOR_AMOUNTS | ({"positive"} if {"per", "number"} & set(said) else set())
            harmless |= {"year"} if "age" in name and not unit else set()
            if against:
                return None
        interacts = any(
            Counter([word]) == own[0] for word in set(rest) - set(name) for own in self._name_words.values()
        )
        return rest.total() if set(rest) <= harmless and not interacts else None


def split_versus(text: str) -> tuple[str, str]:
    """'Grade 3' and '1' from 'Grade 3 vs 1'."""
    subject, *against = _VERSUS.split(text, maxsplit=1)
    return subject, "".join(against)

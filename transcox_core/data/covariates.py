"""Learning one covariate from every cohort that holds it: its kind, its transform and its levels."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from transcox_core.data.cells import Cells
from transcox_core.data.encoding import Covariate
from transcox_core.data.errors import InputError, Question, quoted
from transcox_core.data.limits import MAX_TERMS
from transcox_core.data.names import readable_label
from transcox_core.data.options import Recipe, as_list, is_listed, setting_for
from transcox_core.data.records import Records
from transcox_core.data.screening import holds_numbers, is_date_column
from transcox_core.data.spelling import YES_NO, as_text, level_key, parse_number

_LEARN_LEVELS = ("",)  # Marks a categorical covariate until the complete rows, and so its levels, are known.
_MOST_CODES = 12
_RANKS = [
    r"no|none|unchecked|never|absent|neg.*|normal|-",
    "low|mild",
    "moderate|intermediate|medium",
    "high|severe",
]


def describe(
    name: str, held: Sequence[tuple[Records, Hashable]], lent: Sequence[Covariate], recipe: Recipe
) -> Covariate:
    """A covariate without its final levels. `lent` is the same covariate in each summary that has it."""
    columns = [records.cells(column) for records, column in held]
    first = lent[0] if lent else Covariate(name)
    merged = {as_text(raw): as_text(new) for raw, new in setting_for(recipe.merge_levels, name, {}).items()}
    renamed = {level_key(raw): level for raw, level in merged.items()}
    # A patient is entered by level, so a level's own name must lead to that level.
    for level in merged.values():
        if level_key(renamed.get(level_key(level), level)) != level_key(level):
            raise InputError(f"In '{name}', '{level}' is both a level to merge into and merged itself.")
    if any(cells.is_text and is_date_column(name, cells) for cells in columns):
        raise InputError(f"'{name}' holds dates, which cannot be a covariate. Use an age or a year instead.")
    inherited = {raw: renamed.get(level_key(level), level) for own in lent for raw, level in own.merged}
    codes = [
        *(code for own in lent for code in own.missing_codes),
        *as_list(setting_for(recipe.missing_codes, name)),
    ]
    bands = _cut_points(name, setting_for(recipe.bands, name)) or first.bands
    log = first.log or is_listed(recipe.log, name)
    categorical = bool(bands or merged or first.levels) or is_listed(recipe.categorical, name)
    if not (categorical or log or lent):
        # True and false are 1 and 0, also where an empty cell has made text of them.
        others = [c for c in columns if not (c.is_text and set(c.levels.keys) <= {"true", "false"})]
        categorical = not holds_numbers(others) or any(map(is_yes_no, others))
    if categorical and not (bands or merged or is_listed(recipe.categorical, name)):
        _require_bands(name, held, first)
    if log and categorical:
        raise InputError(f"'{name}' cannot be both a logarithm and a set of categories.")
    covariate = Covariate(
        name,
        setting_for(recipe.labels, name)
        or (_own_label(name, held[0][0]) if first.label == first.name else first.label),
        setting_for(recipe.units, name) or first.unit,
        _LEARN_LEVELS if categorical else (),
        log,
        first.log_shift if lent else float(log and any((cells.numbers == 0).any() for cells in columns)),
        bands,
        tuple((inherited | merged).items()),
        tuple(dict.fromkeys(map(as_text, codes))),
        not (categorical or log) and all(map(_is_zero_one, columns)),
    )
    for own in lent:
        if _form(own) != _form(covariate) or (own.bands and own.bands != bands):
            raise InputError(
                f"A source summary takes '{name}' as {_form(own)}, and a summary cannot be refitted. "
                f"Here it would be {_form(covariate)}{' cut elsewhere' if own.bands else ''}."
            )
    for records, column in held:
        cells = records.cells(column)
        if cells.is_text and not is_yes_no(cells) and (not categorical or (bands and holds_numbers([cells]))):
            records.refuse_words(column, could_be_levels=not (lent or bands or log))
    return covariate


def _own_label(name: str, target: Records) -> str:
    """The label that the file stores for the column, unless others have it too; else its name, tidied."""
    stored = target.table.attrs.get("labels", {})
    is_distinct = name in stored and list(stored.values()).count(stored[name]) == 1
    return stored[name] if is_distinct else readable_label(name)


def _require_bands(name: str, held: Sequence[tuple[Records, Hashable]], lent: Covariate) -> None:
    """A measurement in one cohort is not to become dozens of levels because another has it in bands."""
    columns = {records.owner: records.cells(column) for records, column in held}
    levels = list(lent.levels) or next(
        (c.levels.texts for c in columns.values() if not holds_numbers([c])), []
    )
    for owner, cells in columns.items():
        if holds_numbers([cells]) and not cells.has_at_most(max(_MOST_CODES, len(levels))):
            ordered = in_reading_order(levels)
            ends = [re.findall(r"\d+(?:\.\d+)?", level)[-1:] for level in ordered[:-1]]
            raise Question(
                f"'{name}' is a number in {owner}, but elsewhere it has the levels {quoted(ordered)}. "
                "Cut it into the same bands, or leave it out.",
                "bands",
                {name: [float(end[0]) for end in ends]} if ends and all(ends) else None,
                name,
            )


def is_yes_no(cells: Cells) -> bool:
    return cells.is_text and all(key in YES_NO for key in cells.levels.keys)


def _is_zero_one(cells: Cells) -> bool:
    numbers = cells.numbers
    return bool(((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all())


def _form(covariate: Covariate) -> str:
    if covariate.log:
        return "log(1 + value)" if covariate.log_shift else "log(value)"
    return "categories" if covariate.levels else "a plain number"


def _cut_points(name: str, cuts: object) -> tuple[float, ...]:
    if cuts is not None and not as_list(cuts):
        raise Question(f"Where should '{name}' be cut into bands?", "bands", {name: [20, 50]}, name)
    numbers = [parse_number(as_text(cut), ".") for cut in as_list(cuts)]
    finite = {number for number in numbers if number is not None and math.isfinite(number)}
    if not finite.issuperset(numbers):
        raise InputError(f"The cut points for '{name}' must be numbers, such as 20 and 50.")
    return tuple(sorted(finite))


def count_levels(covariate: Covariate, cells: Cells) -> Counter[str]:
    """Patients in each level that is present."""
    codes, names = covariate.named_levels(cells)
    if len(names) > 10 * MAX_TERMS:
        raise InputError(
            f"'{covariate.name}' has {len(names):,} levels, and the limit is {MAX_TERMS} model terms. "
            "Leave it out, or merge its levels."
        )
    counts: Counter[str] = Counter()
    for name, count in zip(names, np.bincount(codes + 1, minlength=len(names) + 1)[1:].tolist(), strict=True):
        counts[name] += count
    return +counts


def with_levels(
    covariate: Covariate, cohorts: Sequence[tuple[str, Counter[str]]], reference: object
) -> tuple[Covariate, list[list[str]]]:
    """The covariate with every cohort's levels, and each cohort's own levels in that common spelling.

    `cohorts` pairs an owner with its counts, the target first. Earlier cohorts decide the spelling.
    """
    keys = {level_key(level) for _, counts in cohorts for level in counts}
    # Yes/No in one cohort and 1/0 in another are the same two levels.
    answers = {key: str(yes) for key, yes in YES_NO.items()} if keys <= {*YES_NO, "0", "1"} else {}

    def identity(level: object) -> str:
        return answers.get(level_key(level), level_key(level))

    spelling = {identity(band): band for band in covariate.band_names} if covariate.bands else {}
    written = [level for _, counts in cohorts for level in counts]
    for level in sorted(written, key=str.isdigit) if answers else written:
        spelling.setdefault(identity(level), level)
    own = [[spelling[identity(level)] for level in counts] for _, counts in cohorts]
    for (owner, _), levels in zip(cohorts[1:], own[1:], strict=True):
        if min(len(own[0]), len(levels)) > 1 and set(own[0]).isdisjoint(levels):
            here, there = (quoted(in_reading_order(some)) for some in (own[0], levels))
            raise Question(
                f"'{covariate.name}' has no level in common: {cohorts[0][0]} has {here}, and {owner} has "
                f"{there}. Match the levels, or leave the covariate out.",
                "merge_levels",
                column=covariate.name,
            )
    union = in_reading_order([level for levels in own for level in levels])
    if reference is None:
        counts = dict(zip(own[0], cohorts[0][1].values(), strict=True))
        enough = 0.05 * sum(counts.values())
        first = min(
            union,
            key=lambda level: (
                -sum(level in levels for levels in own[1:]) if level in counts else 1,
                counts.get(level, 0) < enough,
            ),
        )
    else:
        first = spelling.get(identity(reference), "")
        if first not in union:
            raise InputError(
                f"'{covariate.name}' has no level '{reference}'. Its levels are {quoted(union)}."
            )
    return replace(covariate, levels=(first, *(level for level in union if level != first))), own


def in_reading_order(levels: Sequence[str]) -> list[str]:
    """As a reader expects: No before Yes, ≤20 before 20–50 before >50, 2 before 10."""

    def order(level: str) -> tuple[object, ...]:
        key = level_key(level)
        rank = next((i for i, words in enumerate(_RANKS) if re.fullmatch(words, key)), len(_RANKS))
        match = re.match(r"([^\d<>]*?)([<>]?)=?((?<![a-z])-?\d+\.?\d*|\d+)", key)
        if not match:
            return rank, key, 0.0, 0, key
        return rank, match[1], float(match[3]), {"<": -1, "": 0, ">": 1}[match[2]], key

    return sorted(set(levels), key=order)

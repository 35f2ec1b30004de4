"""From a table's rows to a model's terms: each row's column, and each covariate's reference level."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from transcox_core.data.encoding import Covariate, Encoding
from transcox_core.data.errors import InputError, Question, quoted
from transcox_core.data.options import as_list, setting_for
from transcox_core.data.spelling import as_text, level_key
from transcox_core.models.published.effects import Effect
from transcox_core.models.published.matching import OR, TargetColumns, Term
from transcox_core.models.published.words import split_versus

Matches = list[tuple[Effect, Term]]


def match_rows(
    effects: list[Effect], columns: TargetColumns | None, given: Mapping[str, str | Term | None]
) -> Matches:
    """Each estimated row with its term, grouped by column. With no target, names stay as they are."""
    estimated = [effect for effect in effects if effect.coefficient is not None]
    if unknown := set(given) - {effect.name for effect in effects}:
        raise InputError(
            f"The table has no row {quoted(sorted(unknown))}. It has {quoted(e.name for e in estimated)}."
        )
    by_column: dict[str, Matches] = {}
    for effect in estimated:
        term = _term(effect, columns, given)
        rows = by_column.setdefault(term.column, [])
        for other, taken in rows:
            if not (term.levels and taken.levels) or set(term.levels) & set(taken.levels):
                both = quoted([other.name, effect.name])
                raise Question(f"{both} cannot both stand for '{term.column}' in this way.", "terms")
        rows.append((effect, term))
    return [row for rows in by_column.values() for row in rows]


def _term(effect: Effect, columns: TargetColumns | None, given: Mapping[str, str | Term | None]) -> Term:
    written = given.get(effect.name)
    if isinstance(written, Term):
        return written
    if columns is None or (written is None and effect.name in given):
        return Term(written or effect.name)
    term = columns.match(effect) if written is None else columns.parse(written)
    if term is None:
        guess = next(map(str, columns.likeliest_first(effect)), None)
        raise Question(
            f"Which of the target's columns is {quoted([effect.name])}? Write 'column', 'column=level', "
            "'column=level or level', 'column/10' for an effect per 10 units, or 'log(column)'; or None if "
            "the target lacks it.",
            "terms",
            {effect.name: guess},
            effect.name,
        )
    return term


def build_encoding(
    matches: Matches, effects: list[Effect], columns: TargetColumns | None, references: Mapping[str, Any]
) -> Encoding:
    """An encoding whose terms are the matched rows, in their order."""
    covariates = []
    for name in dict.fromkeys(term.column for _, term in matches):
        rows = [(effect, term) for effect, term in matches if term.column == name]
        first = rows[0][1]
        own = columns.covariates.get(name, Covariate(name)) if columns else Covariate(name)
        if first.level is None or columns is None:
            if own.levels:
                raise InputError(
                    f"'{name}' has levels in the target, so match {quoted([rows[0][0].name])} to one."
                )
            covariates.append(replace(own, log=first.log_shift is not None, log_shift=first.log_shift or 0.0))
            continue
        given = [as_text(level) for level in as_list(setting_for(references, name))]
        reference = given or _reference(name, rows, effects, columns)
        covariates.append(_with_levels(own, reference, [term.levels for _, term in rows]))
    return Encoding(tuple(covariates))


def unlisted_levels(name: str, matches: Matches, columns: TargetColumns) -> list[str]:
    listed = {level for _, term in matches if term.column == name for level in term.levels}
    return [level for level in columns.levels[name] if level not in listed]


def _reference(name: str, rows: Matches, effects: list[Effect], columns: TargetColumns) -> list[str]:
    """The levels that the table names as its reference, or if it names none the only one without a row."""
    unlisted = unlisted_levels(name, rows, columns)
    texts = [*(effect.text for effect, _ in rows), rows[0][0].heading]
    stated = [against for text in texts if (against := split_versus(text)[1]).strip()]
    stated += [effect.text for effect in _reference_rows(rows, effects)]
    named = {columns.levels_named(name, text) for text in stated} or {(level,) for level in unlisted}
    if len(named) == 1 and (levels := named.pop()) and set(levels) <= set(unlisted):
        return list(levels)
    raise Question(
        f"Which levels of '{name}' does the table compare {quoted(term.level for _, term in rows)} with?",
        "reference_levels",
        {name: unlisted or "its name"},
        name,
    )


def _reference_rows(rows: Matches, effects: list[Effect]) -> list[Effect]:
    """The row without an estimate just above these, or among or below them if they open a heading."""
    first, last = (effects.index(effect) for effect, _ in (rows[0], rows[-1]))
    heading = effects[first].heading
    if heading and (first == 0 or effects[first - 1].heading != heading):
        near = [effect for effect in effects[first : last + 2] if effect.heading == heading]
    else:
        near = effects[max(first - 1, 0) : first]
    return [effect for effect in near if effect.coefficient is None]


def _with_levels(own: Covariate, reference: list[str], listed: list[tuple[str, ...]]) -> Covariate:
    """Levels that share the reference, or share a row, are merged."""
    if {level_key(level) for level in reference} & {level_key(level) for row in listed for level in row}:
        raise InputError(f"A level of '{own.name}' that has its own row cannot be the reference.")
    groups = {OR.join(group): group for group in [reference, *listed]}
    joined = {level: name for name, group in groups.items() if len(group) > 1 for level in group}
    merged = {raw: joined.get(level, level) for raw, level in own.merged} | joined
    return replace(own, levels=tuple(groups), merged=tuple(merged.items()), log=False, log_shift=0.0)

"""Lining cohorts up: one set of covariates, one encoding, complete rows."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from transcox_core.data.cells import Cells
from transcox_core.data.cohort import Cohort, Flow
from transcox_core.data.covariates import count_levels, describe, with_levels
from transcox_core.data.encoding import Covariate, Encoding
from transcox_core.data.errors import InputError, Question, quoted
from transcox_core.data.limits import MAX_TERMS
from transcox_core.data.names import base_name, find_column, require_column
from transcox_core.data.options import Recipe, as_list, is_listed, setting_for
from transcox_core.data.records import Records
from transcox_core.data.screening import costly_together, holders, reason_in_content, reason_in_name
from transcox_core.data.spelling import level_key

NOT_IN_SOURCE = "not in the source"


@dataclass(frozen=True)
class Lender:
    """A source known only by its model's covariates. `columns` maps their names to the target's."""

    name: str
    encoding: Encoding
    columns: Mapping[str, str]

    def matches(self, target: Records) -> dict[Hashable, Covariate]:
        """The target's column for each covariate that has one."""
        found = (
            (
                find_column(target.columns, setting_for(self.columns, covariate.name, covariate.name)),
                covariate,
            )
            for covariate in self.encoding.covariates
        )
        return {column: covariate for column, covariate in found if column is not None}


@dataclass(frozen=True)
class Alignment:
    """Every cohort on one encoding, with NaN for the covariates that a source lacks.

    `lent` gives each lender's encoding with the target's spelling of names and levels.
    """

    cohorts: list[Cohort]
    lent: list[Encoding]
    skipped: dict[Hashable, str]


def screen_columns(
    cohorts: Sequence[Records], lenders: Sequence[Lender], recipe: Recipe
) -> dict[Hashable, str | None]:
    """For each of the target's columns but time and event: why it is no default covariate, or None."""
    target = cohorts[0]
    lent = {column for lender in lenders for column in lender.matches(target)}

    def reason(column: Hashable) -> str | None:
        if column in lent:
            return "left out on request" if is_listed(recipe.ignore_source_covariates, column) else None
        if ruled_out := reason_in_name(column):
            return ruled_out
        name = base_name(column) if len(cohorts) > 1 and isinstance(column, str) else column
        if (lenders or len(cohorts) > 1) and not holders(name, cohorts[1:]):
            return NOT_IN_SOURCE
        return reason_in_content(require_column(target.columns, name, target.owner), cohorts)

    reasons = {column: reason(column) for column in target.columns if column not in target.outcome_columns}
    optional = [column for column in reasons if not reasons[column] and column not in lent]
    return reasons | costly_together(optional, cohorts)


def align(cohorts: Sequence[Records], lenders: Sequence[Lender], recipe: Recipe) -> Alignment:
    """`cohorts` starts with the target."""
    columns, skipped = _choose(cohorts, lenders, recipe)
    matches = [lender.matches(cohorts[0]) for lender in lenders]
    for lender, match in zip(lenders, matches, strict=True):
        _require_covariates(lender, [match[column].name for column in columns if column in match], recipe)

    drafts, cells = [], [dict[str, Cells]() for _ in cohorts]
    for column in columns:
        held = holders(column, cohorts)
        if not held or held[0][0] is not cohorts[0]:
            raise InputError(f"The covariate '{column}' is missing for every patient in {cohorts[0].owner}.")
        lent = [match[column] for match in matches if column in match]
        drafts.append(draft := describe(str(column), held, lent, recipe))
        for records, own in held:
            cells[cohorts.index(records)][draft.name] = records.cells(own).without(draft.missing_codes)
    complete = [_Complete(records, own) for records, own in zip(cohorts, cells, strict=True)]

    covariates, respelled = [], [dict[str, Covariate]() for _ in lenders]
    for column, covariate in zip(columns, drafts, strict=True):
        models = [i for i, match in enumerate(matches) if column in match]
        levels: list[list[str]] = [[] for _ in models]
        if covariate.levels:
            counts = [
                (cohort.records.owner, count_levels(covariate, cohort.cells[covariate.name]))
                for cohort in complete
                if covariate.name in cohort.cells
            ]
            counts += [(f"'{lenders[i].name}'", _lent_levels(covariate, matches[i][column])) for i in models]
            covariate, levels = with_levels(covariate, counts, setting_for(recipe.reference_levels, column))
        covariates.append(covariate)
        for i, own_levels in zip(models, levels[len(levels) - len(models) :], strict=True):
            original = matches[i][column]
            if (original.name, original.levels) != (covariate.name, tuple(own_levels)):
                respelled[i][original.name] = replace(covariate, levels=tuple(own_levels))

    encoding = Encoding(tuple(covariates))
    return Alignment(
        [cohort.encode(encoding) for cohort in complete],
        [_respell(lender.encoding, changes) for lender, changes in zip(lenders, respelled, strict=True)],
        skipped,
    )


def encode_like(records: Records, encoding: Encoding) -> Cohort:
    """Further patients on a fixed encoding. Those with a level that it lacks are left out, and counted."""
    cells = {}
    for covariate in encoding.covariates:
        column = records.column_for(covariate.name)
        if column is None:
            raise InputError(f"There is no column '{covariate.name}' in {records.owner}.")
        cells[covariate.name] = records.cells(column).without(covariate.missing_codes)
    complete = _Complete(records, cells)
    for covariate in encoding.covariates:
        if not covariate.takes_number:
            own = complete.cells[covariate.name]
            known = covariate.level_positions(own) >= 0
            unseen = quoted(sorted(own.subset(~known).levels.texts))
            complete.keep(known, f"{covariate.name} is {unseen}, which the model has not seen")
    return complete.encode(encoding)


class _Complete:
    """A cohort's rows that have every covariate."""

    def __init__(self, records: Records, cells: dict[str, Cells]) -> None:
        self.records, self.cells = records, cells
        self.kept = np.arange(len(records.rows))
        self.left_out = list(records.left_out)
        for name in cells:
            if self.cells[name].missing.any():
                self.keep(~self.cells[name].missing, f"{name} is missing")

    def keep(self, rows: np.ndarray, reason: str) -> None:
        if not rows.all():
            self.left_out.append((reason, int(np.count_nonzero(~rows))))
            self.kept = self.kept[rows]
            self.cells = {name: cells.subset(rows) for name, cells in self.cells.items()}

    def encode(self, encoding: Encoding) -> Cohort:
        records, kept = self.records, self.kept
        if not records.event[kept].any():
            reasons = "; ".join(f"{count:,} where {reason}" for reason, count in self.left_out)
            raise InputError(f"There are no events in {records.owner} once rows are left out ({reasons}).")
        x = np.full((len(encoding.terms), len(kept)), np.nan)
        raw = {}
        for covariate in encoding.covariates:
            if (cells := self.cells.get(covariate.name)) is None:
                continue
            x[encoding.slices[covariate.name]] = block = covariate.encode(cells).T
            if np.isnan(block).any():
                position = int(np.isnan(block[0]).argmax())
                raise InputError(f"In {records.place(kept[position])}, {covariate.explain(cells, position)}.")
            if (covariate.log or covariate.bands) and not cells.words.any():
                raw[covariate.name] = cells.numbers.copy()
        competing = None if records.competing is None else records.competing[kept]
        return Cohort(
            records.name,
            records.time[kept],
            records.event[kept],
            np.ascontiguousarray(x.T),
            encoding,
            Flow(len(records.table), tuple(self.left_out)),
            competing if competing is not None and competing.any() else None,
            records.time_unit,
            records.outcome,
            records.rows[kept],
            raw,
        )


def _choose(
    cohorts: Sequence[Records], lenders: Sequence[Lender], recipe: Recipe
) -> tuple[list[Hashable], dict[Hashable, str]]:
    target = cohorts[0]
    for name in [*recipe.transformed, *recipe.missing_codes]:
        if all(find_column(records.columns, name) is None for records in cohorts):
            require_column(target.columns, name, target.owner)
    if recipe.covariates is None:
        reasons = screen_columns(cohorts, lenders, recipe)
        columns = [column for column, reason in reasons.items() if reason is None]
        skipped = {column: reason for column, reason in reasons.items() if reason}
    else:
        named = (require_column(target.columns, name, target.owner) for name in as_list(recipe.covariates))
        columns, skipped = list(dict.fromkeys(named)), {}
    if len(columns) > MAX_TERMS:
        raise InputError(f"There are {len(columns):,} covariates, and the limit is {MAX_TERMS} model terms.")
    if not columns:
        why = "; ".join(f"'{column}': {reason}" for column, reason in list(skipped.items())[:8])
        raise Question(f"No column is a covariate{f' ({why})' if why else ''}. Choose one.", "covariates")
    for records in cohorts:
        own = [records.column_for(column) for column in columns]
        if outcome := [column for column in own if column in records.outcome_columns]:
            raise InputError(f"{quoted(outcome)} is the outcome in {records.owner}, so it is no covariate.")
        if columns and all(column is None for column in own):
            problem = f"None of the covariates {quoted(columns)} is in {records.owner}. Match its columns."
            raise Question(problem, "source_columns", {"its column": str(columns[0])})
    return columns, skipped


def _require_covariates(lender: Lender, used: list[str], recipe: Recipe) -> None:
    lacking = [name for name in lender.encoding.names if name not in used]
    ignored = recipe.ignore_source_covariates
    if not all(
        is_listed(ignored, name) or is_listed(ignored, setting_for(lender.columns, name)) for name in lacking
    ):
        raise Question(
            f"The model of '{lender.name}' uses {quoted(lacking)}, which the target's covariates lack. "
            "Match the target's columns to it, or go on without.",
            "ignore_source_covariates",
            lacking,
        )


def _lent_levels(draft: Covariate, lent: Covariate) -> Counter[str]:
    merged = {level_key(raw): level for raw, level in draft.merged if (raw, level) not in lent.merged}
    levels = [merged.get(level_key(level), level) for level in lent.levels]
    if len(set(map(level_key, levels))) < len(levels):
        raise InputError(f"A source summary keeps the levels {quoted(lent.levels)} of '{draft.name}' apart.")
    return Counter(levels)


def _respell(encoding: Encoding, changes: dict[str, Covariate]) -> Encoding:
    if not changes:
        return encoding
    return Encoding(tuple(changes.get(covariate.name, covariate) for covariate in encoding.covariates))

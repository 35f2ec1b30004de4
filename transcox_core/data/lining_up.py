"""Lining cohorts up: one set of covariates, one encoding, complete rows."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

from transcox_core.data.cells import Cells
from transcox_core.data.cohort import Cohort
from transcox_core.data.complete_rows import CompleteRows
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
class SummaryColumns:
    """A source known only by its model's covariates. `columns` maps their names to the target's."""

    name: str
    encoding: Encoding
    columns: Mapping[str, str]

    def matches(self, target: Records) -> dict[Hashable, Covariate]:
        """The target's column for each covariate that has one."""
        matches = {}
        for covariate in self.encoding.covariates:
            column = find_column(target.columns, setting_for(self.columns, covariate.name, covariate.name))
            if column is not None:
                matches[column] = covariate
        return matches


@dataclass(frozen=True)
class LinedUp:
    """Every cohort on one encoding, with NaN for the covariates that a source lacks.

    `lent` gives each summary's encoding with the target's spelling of names and levels.
    """

    cohorts: list[Cohort]
    lent: list[Encoding]
    skipped: dict[Hashable, str]


def screen_columns(
    cohorts: Sequence[Records], summaries: Sequence[SummaryColumns], recipe: Recipe
) -> dict[Hashable, str | None]:
    """For each of the target's columns but time and event: why it is no default covariate, or None."""
    target = cohorts[0]
    lent = {column for summary in summaries for column in summary.matches(target)}

    def reason(column: Hashable) -> str | None:
        if column in lent:
            return "left out on request" if is_listed(recipe.ignore_source_covariates, column) else None
        if ruled_out := reason_in_name(column):
            return ruled_out
        name = base_name(column) if len(cohorts) > 1 and isinstance(column, str) else column
        if (summaries or len(cohorts) > 1) and not holders(name, cohorts[1:]):
            return NOT_IN_SOURCE
        return reason_in_content(require_column(target.columns, name, target.owner), cohorts)

    reasons = {column: reason(column) for column in target.columns if column not in target.outcome_columns}
    optional = [column for column in reasons if not reasons[column] and column not in lent]
    return reasons | costly_together(optional, cohorts)


def line_up(cohorts: Sequence[Records], summaries: Sequence[SummaryColumns], recipe: Recipe) -> LinedUp:
    """`cohorts` starts with the target."""
    columns, skipped = _choose(cohorts, summaries, recipe)
    matches = [summary.matches(cohorts[0]) for summary in summaries]
    for summary, match in zip(summaries, matches, strict=True):
        _require_covariates(summary, [match[column].name for column in columns if column in match], recipe)

    drafts, cells = [], [dict[str, Cells]() for _ in cohorts]
    for column in columns:
        held = holders(column, cohorts)
        if not held or held[0][0] is not cohorts[0]:
            raise InputError(f"The covariate '{column}' is missing for every patient in {cohorts[0].owner}.")
        lent = [match[column] for match in matches if column in match]
        drafts.append(draft := describe(str(column), held, lent, recipe))
        for records, own in held:
            cells[cohorts.index(records)][draft.name] = records.cells(own).without(draft.missing_codes)
    complete = [CompleteRows(records, own) for records, own in zip(cohorts, cells, strict=True)]

    covariates, respelled = [], [dict[str, Covariate]() for _ in summaries]
    for column, draft in zip(columns, drafts, strict=True):
        theirs = {i: match[column] for i, match in enumerate(matches) if column in match}
        named = [(summaries[i].name, original) for i, original in theirs.items()]
        covariate, levels = _join_levels(draft, complete, named, setting_for(recipe.reference_levels, column))
        covariates.append(covariate)
        for (i, original), own_levels in zip(theirs.items(), levels, strict=True):
            if (original.name, original.levels) != (covariate.name, tuple(own_levels)):
                respelled[i][original.name] = replace(covariate, levels=tuple(own_levels))

    encoding = Encoding(tuple(covariates))
    lent_encodings = [_respell(s.encoding, changes) for s, changes in zip(summaries, respelled, strict=True)]
    return LinedUp([cohort.encode(encoding) for cohort in complete], lent_encodings, skipped)


def _join_levels(
    draft: Covariate,
    cohorts: Sequence[CompleteRows],
    lent: Sequence[tuple[str, Covariate]],
    reference: object,
) -> tuple[Covariate, list[list[str]]]:
    """The covariate with everyone's levels, and each named summary's own levels in that spelling."""
    if not draft.levels:
        return draft, [[] for _ in lent]
    counts = [
        (cohort.records.owner, count_levels(draft, cohort.cells[draft.name]))
        for cohort in cohorts
        if draft.name in cohort.cells
    ]
    lent_counts = [(f"'{name}'", _lent_levels(draft, covariate)) for name, covariate in lent]
    covariate, levels = with_levels(draft, counts + lent_counts, reference)
    return covariate, levels[len(counts) :]


def _choose(
    cohorts: Sequence[Records], summaries: Sequence[SummaryColumns], recipe: Recipe
) -> tuple[list[Hashable], dict[Hashable, str]]:
    target = cohorts[0]
    for name in [*recipe.transformed, *recipe.missing_codes]:
        if all(find_column(records.columns, name) is None for records in cohorts):
            require_column(target.columns, name, target.owner)
    if recipe.covariates is None:
        reasons = screen_columns(cohorts, summaries, recipe)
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


def _require_covariates(summary: SummaryColumns, used: list[str], recipe: Recipe) -> None:
    lacking = [name for name in summary.encoding.names if name not in used]
    ignored = recipe.ignore_source_covariates
    if not all(
        is_listed(ignored, name) or is_listed(ignored, setting_for(summary.columns, name)) for name in lacking
    ):
        raise Question(
            f"The model of '{summary.name}' uses {quoted(lacking)}, which the target's covariates lack. "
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

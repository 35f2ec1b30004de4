"""What the user should know about the cohorts before trusting a fit."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from transcox_core.data.cohort import Cohort
from transcox_core.data.encoding import Encoding
from transcox_core.data.errors import quoted
from transcox_core.data.filters import OUTSIDE_FILTER
from transcox_core.data.names import require_column
from transcox_core.data.records import Records
from transcox_core.data.screening import is_identifier_name
from transcox_core.data.spelling import as_text

_REPEATED_DIGITS = {sign * int(digit * n) for sign in (1, -1) for digit in "789" for n in range(1, 7)}
_USUAL_CODES = _REPEATED_DIGITS | {-1, 97, 98, 997, 998}
# Cancer registries keep the values just below these for further codes.
_FIRST_RESERVED = {98: 95, 99: 95, 998: 988, 999: 988, 9999: 9988}


def cohort_notes(cohort: Cohort, records: Records) -> Iterator[str]:
    """Rows left out, letters in doubt, and values that look like codes for 'unknown'."""
    flow, owner, attrs = cohort.flow, records.owner, records.table.attrs
    if lost := [(reason, n) for reason, n in flow.left_out if not reason.startswith(OUTSIDE_FILTER)]:
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in lost)
        count = sum(n for _, n in lost)
        verb = "were" if count > 1 else "was"
        yield f"In {owner}, {count:,} of {flow.used + count:,} rows {verb} left out ({reasons})."
    if footer_rows := attrs.get("footer_rows"):
        rows = "the last row was" if footer_rows == 1 else f"the last {footer_rows} rows were"
        yield f"In {owner}, {rows} taken for totals or remarks, not patients."
    if "taken_for_western" in attrs and (doubtful := _doubtful_letters(cohort, records)):
        yield (
            f"In {owner}, the file does not say how its letters are encoded. If {quoted(doubtful, 3)} is "
            "misspelled, save the file as CSV UTF-8, or state its encoding."
        )
    if cohort.outcome.hides_other_deaths:
        yield (
            f"In {owner}, deaths from other causes count as censored, "
            "so risks are as if no other cause of death existed."
        )
    columns = {" to ".join(map(str, records.time_columns)): records.time}
    for covariate in cohort.encoding.covariates:
        if covariate.takes_number and (column := records.column_for(covariate.name)) is not None:
            columns[covariate.name] = records.cells(column).without(covariate.missing_codes).numbers
    for name, numbers in columns.items():
        for value, start, end in _isolated_values(numbers):
            yield (
                f"In {owner}, {quoted([name])} holds {value:g}, far from its other values ({start:g} to "
                f"{end:g}). If that is a code for unknown, mark it as missing."
            )


def _doubtful_letters(cohort: Cohort, records: Records) -> list[str]:
    """The covariates' names and levels that another code page would spell otherwise."""
    columns = [column for column in map(records.column_for, cohort.encoding.names) if column is not None]
    texts = [*map(str, columns)]
    texts += [text for cells in map(records.cells, columns) if cells.is_text for text in cells.levels.texts]
    western = records.table.attrs["taken_for_western"]
    return [text for text in texts if "\\x" in text or (western and not text.isascii())]


def _isolated_values(numbers: np.ndarray) -> Iterator[tuple[float, float, float]]:
    """The largest or smallest value if it stands apart, with the range of the others."""
    least, most = float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))
    head = numbers[:50].tolist()
    # Most columns have a value near each end among their first rows, which settles it without a search.
    for value, other_end in ((most, least), (least, most)):
        is_code, reach = value in _USUAL_CODES, abs(value - other_end)
        if (value, other_end) in ((0, 1), (1, 0)) or not reach > 0:
            continue
        if not is_code and any(0 < abs(value - number) < reach * 5 / 6 for number in head):
            continue
        codes = [code for code in _USUAL_CODES if abs(code) > 9] if is_code and abs(value) > 9 else []
        if value in _FIRST_RESERVED:
            codes += range(_FIRST_RESERVED[int(value)], int(value))
        others = numbers[np.isfinite(numbers) & ~np.isin(numbers, [value, *codes])]
        if not len(others) or (start := others.min()) == (end := others.max()):
            continue
        is_negative_code = is_code and value < 0 <= start and value != -end
        if is_negative_code or max(value - end, start - value) > _gap_allowed(value) * (end - start):
            yield value, start, end


def _gap_allowed(value: float) -> float:
    """How far it may lie from the other values, in multiples of their range."""
    if value in _FIRST_RESERVED:
        return 0.5
    return 1 if value in _USUAL_CODES else 5


def _numbers(cohort: Cohort) -> dict[str, np.ndarray]:
    """The raw numbers of each covariate that has them."""
    numbers = {name: cohort.numbers_of(name) for name in cohort.encoding.names}
    return {name: own for name, own in numbers.items() if own is not None}


def comparison_notes(target: Cohort, source: Cohort, owner: str) -> Iterator[str]:
    """Covariates that seem to be on another scale in the source."""
    step = slice(None, None, 1 + len(source) // 2_000)
    here, there = _numbers(target), _numbers(source.subset(step))
    names = [name for name in here if name in there and not np.isnan(there[name][0])]
    if not names:
        return
    for name, ours, theirs in zip(names, _extents(here, names), _extents(there, names), strict=True):
        mostly_one_value = ours[0] == ours[1] or theirs[0] == theirs[1]
        ends = slice(2, 4) if mostly_one_value else slice(0, 2)
        (low, high), (other_low, other_high) = ours[ends], theirs[ends]
        narrow, wide = sorted([high - low, other_high - other_low])
        stretched = wide > 5 * narrow and not mostly_one_value
        if narrow > 0 and (stretched or low >= other_high or other_low >= high):
            yield (
                f"'{name}' may be on another scale in {owner}: most of its values lie between "
                f"{other_low:.4g} and {other_high:.4g}, and the target's between {low:.4g} and {high:.4g}. "
                "Check its unit and coding."
            )


def _extents(numbers: dict[str, np.ndarray], names: list[str]) -> list[list[float]]:
    """For each name: the 10th and 90th centiles, the least value and the greatest."""
    ordered = np.sort([numbers[name] for name in names], axis=1)
    return ordered[:, [round(q * (ordered.shape[1] - 1)) for q in (0.1, 0.9, 0, 1)]].tolist()


def centre_notes(target: Cohort, encoding: Encoding, centre: np.ndarray, owner: str) -> Iterator[str]:
    """The same for a summary, of which only the typical patient is known."""
    low, high = target.x.min(axis=0).tolist(), target.x.max(axis=0).tolist()
    for name, own in encoding.slices.items():
        if name in target.encoding.slices and not encoding[name].levels:
            term = target.encoding.slices[name].start
            if low[term] < high[term] and not low[term] <= centre[own.start] <= high[term]:
                yield (
                    f"'{name}' may be on another scale in {owner}: its typical value there lies outside "
                    "all of the target's. Check its unit and coding."
                )


def coverage_notes(target: Cohort, lent: Sequence[dict[str, tuple[str, ...]]]) -> Iterator[str]:
    """What only one side can tell. `lent` maps each source's covariates to their levels."""
    varies = (target.x != target.x[0]).any(axis=0).tolist()
    for covariate in target.encoding.covariates:
        name, held = covariate.name, [own[covariate.name] for own in lent if covariate.name in own]
        if not any(varies[target.encoding.slices[name]]):
            value = as_text(target.subset(np.arange(1)).values[name].iloc[0])
            effect = "comes from the source alone" if held else "cannot be estimated"
            yield f"'{name}' is constant in the target (always {value}), so its effect {effect}."
        elif lent and not held:
            yield f"No source has '{name}', so its effect is estimated from the target alone."
        elif covariate.levels and held:
            there = {level for levels in held for level in levels}
            here = set(target.levels_of(name).unique())
            if local := sorted(here - there):
                yield f"In '{name}', only the target has {quoted(local)}, so that is estimated locally."
            if borrowed := sorted(there - here):
                yield f"In '{name}', only the source has {quoted(borrowed)}, so that effect is borrowed."


def identifier_notes(cohorts: Sequence[Records]) -> Iterator[str]:
    """The same identifier twice in one table, or in two."""
    for records in cohorts:
        for column in filter(is_identifier_name, records.columns):
            identifiers = _identifiers(records, column)
            again = identifiers[identifiers.duplicated()]
            if 0 < len(again) < 0.75 * len(identifiers):  # With more repeats it names centres, not patients.
                yield (
                    f"In {records.owner}, the same '{column}' appears more than once ({_some(again)}). "
                    "Each patient should have one row."
                )
    for name in filter(is_identifier_name, cohorts[0].columns):
        columns = [(records, records.column_for(name)) for records in cohorts]
        for (one, own), (other, its) in combinations([pair for pair in columns if pair[1] is not None], 2):
            ours, theirs = _identifiers(one, own), _identifiers(other, its)
            if (ours.dtype.kind in "if") != (theirs.dtype.kind in "if"):
                ours, theirs = ours.map(as_text), theirs.map(as_text)
            if len(shared := theirs[theirs.isin(ours)]):
                yield (
                    f"The same '{name}' is in both {one.owner} and {other.owner} ({_some(shared)}). If those "
                    "are the same patients, remove them from one: counted twice, they flatter the source."
                )


def _identifiers(records: Records, column: Hashable) -> pd.Series:
    """Kept as they are, since a million of them are too many to compare by spelling."""
    values = records.table[require_column(records.columns, column, records.owner)].iloc[records.rows].dropna()
    return values if values.dtype.kind in "if" else values.astype(str).str.strip().str.upper()


def _some(identifiers: pd.Series) -> str:
    distinct = identifiers.unique()
    more = f", and {len(distinct) - 3:,} more" if len(distinct) > 3 else ""
    return quoted(map(as_text, distinct[:3])) + more

"""Which columns are covariates when the user does not say."""

import math
import re
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from transcox_core.data.cells import Cells
from transcox_core.data.dates import are_compact_dates, looks_like_date
from transcox_core.data.limits import LARGEST_NUMBER
from transcox_core.data.names import name_words
from transcox_core.data.records import Records

_COSTLY_SHARE = 0.2
_COSTLY_SHARE_TOGETHER = 1 / 3
_MOST_LEVELS = 50
_ENOUGH_ROWS = 30
_FEW_VALUES = 12
_OUTCOME_REASON = "another record of the outcome"
_BOOKKEEPING_REASON = "the database's own bookkeeping"

_PERSON = r"(pat(ient(en)?)?|subj(ect)?|case|record|study|sample|hospital|nhs|participant|person|fall|chart)"
_IDENTIFIER = re.compile(
    rf"\b(id|pid|uid|uuid|mrn|ssn|identifier|usubjid|barcode|accession)\b"
    rf"|^{_PERSON} ?(id|no|nr|num|number|nummer|code|key)$"
    r"|^(patient|subject|case|participant)$"
)
_ROW_NUMBER = re.compile(r"^(unnamed \d+|index|row|row ?(names?|number|no)|no|nr|obs|)$")
_DATE = re.compile(r"\b(dob|dt|birthday)\b|(?<!candi)(?<!up)date\b|^date|datum\b")
_FREE_TEXT = re.compile(
    r"\b(notes?|comments?|remarks?|surname|initials|address|phone|zip|post(al)? ?code)\b"
    r"|^((first|last|patient) ?)?name$"
)
_OUTCOME = re.compile(
    r"\b(os|pfs|dfs|rfs|dss|efs|b?css|dmfs|dfi|pfi|ttp|tte|surv|surviv\w*|deaths?|died|dead|deceased|vital"
    r"|alive|events?|cens|censor\w*|cnsr|recur\w*|relapsed?|progress(ed|ion)|outcome"
    r"|follow ?up|fu|mort|mortality|cod|last (contact|visit|seen)|(rec|surv)time"
    r"|rezidiv\w*|sterbe\w*|tod(es\w*)?|verstorben|\w*überleben\w*|décès|récidive|recidiva|muerte|[óo]bito)\b"
    r"|^(d|r|fu|rfs|os|pfs|dfs|e|s|obs)?(time|status|stat)( ?(days|weeks|months|years|\d))?$"
    r"|^(days|weeks|months|years|duration|cause)$|^(time|days|months|years) to last"
    r"|^age (at )?(end|exit|last)\b"
)
_BOOKKEEPING = re.compile(r"^redcap |^(data access group|event name|complete( column \d+)?)$|\btimestamp$")
_BEFORE_BASELINE = re.compile(r"\b(prior|previous|history|baseline|family|score|5 fu)\b")


def is_identifier_name(name: Hashable) -> bool:
    return _IDENTIFIER.search(name_words(name)) is not None


def is_date_column(name: Hashable, cells: Cells) -> bool:
    if not cells.is_text:
        return _DATE.search(name_words(name)) is not None
    texts = cells.levels.texts[:20]
    return sum(map(looks_like_date, texts)) > len(texts) / 2


def holders(name: Hashable, cohorts: Sequence[Records]) -> list[tuple[Records, Hashable]]:
    """The cohorts that have any value for one of the target's columns, each with its own name for it."""
    columns = [(records, records.column_for(name)) for records in cohorts]
    return [
        (records, column)
        for records, column in columns
        if column is not None and not records.cells(column).missing.all()
    ]


def holds_numbers(columns: Sequence[Cells]) -> bool:
    """Whether these are numbers, if with a few stray words, and not categories such as 1, 2, 3a and 3b."""
    texts = [cells for cells in columns if cells.is_text]
    if not texts:
        return True
    if any(np.count_nonzero(c.words) > np.count_nonzero(~c.missing) / 2 and not _grouped(c) for c in texts):
        return False
    words = sum(int(cells.words.sum()) for cells in texts)
    present = sum(int((~cells.missing).sum()) for cells in columns)
    spelled = {key for cells in texts for key in cells.levels.keys if re.fullmatch(r"[-+]?[\d.,]+", key)}
    if words <= max(0.05 * present, present > 4) or any(map(_grouped, texts)):
        return True
    return len(spelled) > 15 and words < present / 2


def _grouped(cells: Cells) -> bool:
    """Whether it holds numbers such as '1,475', which wait for their decimal mark."""
    return any(re.fullmatch(r"-?\d+,\d{3}", key) for key in cells.levels.keys)


def reason_in_content(name: Hashable, cohorts: Sequence[Records]) -> str | None:
    """Why the values of a column of the first cohort, the target, rule it out as a default covariate."""
    held = holders(name, cohorts)
    if not held or held[0][0] is not cohorts[0]:
        return "empty"
    if any(column in records.outcome_columns for records, column in held):
        return _OUTCOME_REASON
    columns = [records.cells(column) for records, column in held]
    if reason := _reason_in_values(name, columns):
        return reason
    if all(_restates_outcome(records, column) for records, column in held):
        return _OUTCOME_REASON
    return _cost(held)


def reason_in_name(name: Hashable) -> str | None:
    """Why a column's name alone rules it out as a default covariate."""
    words = name_words(name)
    if _IDENTIFIER.search(words) or _ROW_NUMBER.search(words):
        return "an identifier"
    if _DATE.search(words):
        return "a date"
    if _FREE_TEXT.search(words):
        return "free text"
    if _BOOKKEEPING.search(words):
        return _BOOKKEEPING_REASON
    if _OUTCOME.search(words) and not _BEFORE_BASELINE.search(words):
        return _OUTCOME_REASON
    return None


def _reason_in_values(name: Hashable, columns: list[Cells]) -> str | None:
    if any(is_date_column(name, c) if c.is_text else are_compact_dates(c.numbers) for c in columns):
        return "a date"
    # REDCap marks each form 0, 1 or 2. A 0/1 column, such as resection_complete, is a finding.
    if str(name).endswith("_complete") and columns[0].has_at_most(3) and columns[0].among([2]).any():
        return _BOOKKEEPING_REASON
    if holds_numbers(columns):
        if any(_counts_rows(cells.numbers) for cells in columns):
            return "an identifier"
    else:
        for cells in columns:
            levels = len(cells.levels.texts) if cells.is_text else 0
            if levels > _MOST_LEVELS or levels > max(10, np.count_nonzero(~cells.missing) / 2):
                return f"an identifier or free text ({levels:,} different values)"
    first = int(columns[0].missing.argmin())
    only = [columns[0].text_at(first)]
    if not columns[0].is_constant:
        return None
    if all(cells.is_constant and cells.among(only).any() for cells in columns):
        return "the same for every patient"
    marks_cohort = len(columns) > 1 and not any(cells.among(only).any() for cells in columns[1:])
    few_values = all(cells.has_at_most(_MOST_LEVELS) for cells in columns)
    return "it only tells the cohorts apart" if marks_cohort and few_values else None


def _counts_rows(numbers: np.ndarray) -> bool:
    """Whole numbers that are all different and nearly consecutive."""
    count = len(numbers)
    if count < _ENOUGH_ROWS or not count - 1 <= np.ptp(numbers) <= 2 * count:
        return False
    return bool((numbers == np.round(numbers)).all()) and len(np.unique(numbers)) == len(numbers)


def _restates_outcome(records: Records, column: Hashable) -> bool:
    """Whether the column all but gives away the event or the time. A few thousand rows show it."""
    if len(records.rows) < _ENOUGH_ROWS:
        return False
    step = slice(None, None, 1 + len(records.rows) // 2_000)
    cells, event, time = records.cells(column), records.event[step], records.time[step]
    numbers = cells.numbers[step]
    likeness = abs(correlation(numbers, time))
    if likeness > 0.97 or (likeness > 0.5 and abs(correlation(numbers, np.log1p(time))) > 0.97):
        return True
    first_values = {number for number in numbers[:_ENOUGH_ROWS].tolist() if not math.isnan(number)}
    if not cells.is_text and len(first_values) > _FEW_VALUES:
        return False
    codes = cells.levels.codes[step] + 1 if cells.is_text else pd.factorize(numbers)[0] + 1
    events, patients = np.bincount(codes, weights=event), np.bincount(codes)
    rarer = min(events.sum(), len(event) - events.sum())
    return (
        len(patients[patients > 0]) <= _FEW_VALUES
        and rarer >= 5
        and np.minimum(events, patients - events).sum() <= 0.05 * rarer
    )


def correlation(a: np.ndarray, b: np.ndarray) -> float:
    finite = np.abs(a) < LARGEST_NUMBER
    if not finite.all():
        a, b = a[finite], b[finite]
    if len(a) < _ENOUGH_ROWS:
        return 0.0
    a, b = a - a.sum() / len(a), b - b.sum() / len(b)
    spread = np.sqrt((a @ a) * (b @ b))
    return float(a @ b / spread) if spread else 0.0


def _cost(held: list[tuple[Records, Hashable]]) -> str | None:
    for records, column in held:
        missing = int(np.count_nonzero(records.cells(column).missing))
        if missing > _COSTLY_SHARE * len(records.rows):
            return _missing_words(records, missing)
    return None


def costly_together(names: Sequence[Hashable], cohorts: Sequence[Records]) -> dict[Hashable, str]:
    """Columns to skip, costliest first, where many small gaps would add up to many patients."""
    skipped: dict[Hashable, str] = {}
    for records in cohorts:
        own = {name: records.column_for(name) for name in names if name not in skipped}
        gaps = {name: records.cells(column).missing for name, column in own.items() if column is not None}
        gaps = {name: missing for name, missing in gaps.items() if missing.any() and not missing.all()}
        for name in sorted(gaps, key=lambda name: (-gaps[name].sum(), str(name))):
            if np.any(list(gaps.values()), axis=0).mean() <= _COSTLY_SHARE_TOGETHER:
                break
            skipped[name] = f"{_missing_words(records, int(gaps.pop(name).sum()))}, on top of other gaps"
    return skipped


def _missing_words(records: Records, missing: int) -> str:
    return f"missing for {missing:,} of {len(records.rows):,} patients in {records.owner}"

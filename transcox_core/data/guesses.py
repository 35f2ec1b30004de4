"""First suggestions for the Data page. Each is shown to the user, and none is made between equals."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

import numpy as np
import pandas as pd

from transcox_core.data.cells import Cells
from transcox_core.data.dates import days_since_1970
from transcox_core.data.names import name_key, name_words
from transcox_core.data.screening import is_date_column

MOST_EVENT_VALUES = 30
_SAMPLE_ROWS = 2_000
_TIME = re.compile(
    r"time\b|\b(duration|follow ?up|fu|survival|(os|pfs|dfs|rfs|dss) (days|months|years))\b"
    r"|^(days|months|years|t)$"
)
_NOT_TIME = re.compile(r"\b(age|birth|dob|born)\b")
_EVENT = re.compile(
    r"\b(event|death|dead|died|deceased|censor\w*|outcome|recur\w*|relapse|vital|alive)\b|^(fu)?stat(us)?$"
    r"|\b(os|pfs|dfs|rfs|dss|survival|patient|follow ?up) status$"
)


def guess_outcome_columns(table: pd.DataFrame) -> dict[str, Any]:
    """`duration_col` and `event_col`, each only where one column stands out."""
    sample = table.iloc[:: 1 + len(table) // _SAMPLE_ROWS]
    cells = {name: Cells.of(column) for name, column in sample.items() if not column.isna().all()}
    dates = [
        name for name in cells if is_date_column(name, cells[name]) and not _NOT_TIME.search(name_words(name))
    ]
    times = [
        name
        for name in cells
        if _TIME.search(name_words(name))
        and not _NOT_TIME.search(name_words(name))
        and name not in dates
        and len(cells[name].levels.texts) > 3
        and cells[name].words.mean() < 0.9
    ]
    time: Any = _standing_out(times, ["time"])
    if not times and len(dates) == 2:
        time = sorted(dates, key=lambda name: np.nan_to_num(days_since_1970(cells[name], True)).max())
        first, second = (days_since_1970(cells[name], True) for name in time)
        time = time if np.sum(first <= second) >= np.sum(first > second) else time[::-1]
    events = [
        name
        for name in cells
        if _EVENT.search(name_words(name))
        and name not in [*times, *dates]
        and len(cells[name].levels.texts) <= MOST_EVENT_VALUES
    ]
    partner = (
        [f"{name_words(time).split()[0]} {word}" for word in ("status", "event")]
        if isinstance(time, str)
        else []
    )
    guesses = {"duration_col": time, "event_col": _standing_out(events, ["event", "status", *partner])}
    return {name: column for name, column in guesses.items() if column is not None}


def _standing_out(columns: list[Any], usual: list[str]) -> Any:
    for name in usual:
        if len(matches := [column for column in columns if name_words(column) == name]) == 1:
            return matches[0]
    return columns[0] if len(columns) == 1 else None


def suggest_matches(theirs: Sequence[str], ours: Sequence[str]) -> dict[str, str]:
    """Pairs of names that look alike, such as 'hormon' and 'Hormone therapy'. Each name is used once."""
    scored = sorted(((_likeness(a, b), a, b) for a in theirs[:100] for b in ours[:100]), reverse=True)
    matches: dict[str, str] = {}
    for likeness, their, our in scored:
        if likeness >= 0.7 and their not in matches and our not in matches.values():
            matches[their] = our
    return matches


def _likeness(one: str, other: str) -> float:
    ratio = SequenceMatcher(None, name_key(one), name_key(other)).ratio()
    fewer, more = sorted([name_words(one).split(), name_words(other).split()], key=len)
    contained = fewer and all(
        any(a == b or (min(len(a), len(b)) >= 4 and (a.startswith(b) or b.startswith(a))) for b in more)
        for a in fewer
    )
    return 0.7 + 0.3 * ratio if contained else ratio

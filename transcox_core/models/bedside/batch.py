"""Risks for a table of patients. Every row keeps its place."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from transcox_core.data.encoding import Patients, as_table
from transcox_core.data.errors import InputError
from transcox_core.data.spelling import as_text
from transcox_core.models.base import checked_times

if TYPE_CHECKING:
    from transcox_core.models.transcox import TransCoxFitter

MOST_TIMES = 200
MOST_RISKS = 20_000_000
# Keeps the working arrays in the processor's cache, so that time grows only as the rows do.
ROWS_AT_ONCE = 20_000


def score_patients(model: TransCoxFitter, patients: Patients, times: ArrayLike) -> pd.DataFrame:
    """For each time `risk_T`, `lower_T` and `upper_T`; then `problem`, which says why a row has no risk,
    and `caution`, which says why one should be doubted."""
    case_mix, table = model.setting_.case_mix, as_table(patients)
    horizons = pd.unique(checked_times(times, model.follow_up_, model.time_unit_))
    if len(horizons) > MOST_TIMES or len(horizons) * len(table) > MOST_RISKS:
        raise InputError(
            f"The limit is {MOST_TIMES} times and {MOST_RISKS:,} risks at once. Give fewer times."
        )
    # Read whole, as a column's other values settle what one such as "1,250" means.
    x, problems, cautions = case_mix.check(table)
    x[list(problems)] = case_mix.typical_row
    numbers = np.empty((len(horizons), 3, len(table)))
    for start in range(0, len(table), ROWS_AT_ONCE):
        block = slice(start, start + ROWS_AT_ONCE)
        numbers[:, :, block] = np.stack(model.causes_.risk_estimate(x[block], horizons), axis=1)
    numbers[:, :, list(problems)] = np.nan
    names = [f"{part}_{time:.10g}" for time in horizons for part in ("risk", "lower", "upper")]
    result = pd.DataFrame(numbers.reshape(len(names), len(table)).T, table.index, names, copy=False)
    for name, messages in (("problem", problems), ("caution", cautions)):
        column = np.empty(len(table), dtype=object)
        column[:] = ""
        column[list(messages)] = ["; ".join(row) for row in messages.values()]
        result[name] = column
    return result


def with_scores(table: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """The patients' own columns, then their scores to four decimals."""
    earlier = {name: f"{name} (earlier)" for name in scores if name in table}
    floats = table.select_dtypes("float")
    # A blank makes floats of whole numbers, and an identifier would then come back as 12345.0.
    whole = ((floats % 1 == 0) & (floats.abs() < 2**53) | floats.isna()).all()
    table = table.astype(dict.fromkeys(whole.index[whole], "Int64"))
    for name in table.select_dtypes("object"):
        if pd.api.types.infer_dtype(table[name]) != "string":  # A column of numbers and words becomes words.
            table[name] = table[name].map(as_text, na_action="ignore")
    return pd.concat([table.rename(columns=earlier), scores.round(4)], axis=1)

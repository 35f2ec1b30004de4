"""The built-in example: a small trial cohort as target, and a tumour bank as source."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries assets/ inside the package; a checkout has it at its top.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"

TARGET_PATIENTS = 200
_SIZES = ("≤20", "20–50", ">50")
_LOGGED = ("Positive nodes", "Progesterone receptor", "Oestrogen receptor")


@dataclass(frozen=True, eq=False)
class Example:
    """Tables as a user would bring them. `options` are the keywords with which `fit` reads them."""

    target: pd.DataFrame
    source: Any  # a DataFrame or a SourceSummary
    options: Mapping[str, Any]
    names: tuple[str, str]  # of the target and the source
    validation: pd.DataFrame | None = None
    synthetic: bool = False


def breast_cancer_example() -> Example:
    """200 GBSG patients, the other 486 for validation, and Rotterdam's 1,546 node-positive patients."""
    gbsg, rotterdam = (pd.read_csv(ASSETS / f"{name}.csv") for name in ("gbsg", "rotterdam"))
    trial = _readable(gbsg, gbsg["rfstime"], gbsg["status"] == 1, np.searchsorted([20, 50], gbsg["size"]))
    bank = rotterdam[rotterdam["nodes"] > 0].reset_index(drop=True)
    # A death after follow-up for recurrence had ended is censored at that end.
    event = (bank["recur"] == 1) | ((bank["death"] == 1) & (bank["dtime"] == bank["rtime"]))
    source = _readable(bank, bank["rtime"], event, bank["size"].map({"<=20": 0, "20-50": 1, ">50": 2}))
    # RandomState's stream is frozen, so every release of NumPy draws the same patients.
    drawn = np.random.RandomState(0).permutation(len(trial)) < TARGET_PATIENTS
    options = {
        "duration_col": "Follow-up (days)",
        "event_col": "Outcome",
        "event_value": "Recurrence or death",
        "time_unit": "days",
        "outcome_name": "recurrence or death",
        "covariates": list(trial.columns[2:]),
        "log": list(_LOGGED),
        "units": {"Age": "years", "Tumour size": "mm"} | dict.fromkeys(_LOGGED[1:], "fmol/mg"),
    }
    target, validation = (trial[rows].reset_index(drop=True) for rows in (drawn, ~drawn))
    return Example(target, source, options, ("GBSG", "Rotterdam"), validation)


def _readable(rows: pd.DataFrame, time: pd.Series, event: pd.Series, size_band: Any) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Follow-up (days)": time,
            "Outcome": np.where(event, "Recurrence or death", "Censored"),
            "Age": rows["age"],
            "Postmenopausal": np.where(rows["meno"] == 1, "Yes", "No"),
            "Tumour size": np.array(_SIZES)[size_band],
            "Grade": np.where(rows["grade"] == 3, "3", "1 or 2"),
            "Positive nodes": rows["nodes"],
            "Progesterone receptor": rows["pgr"],
            "Oestrogen receptor": rows["er"],
            "Hormone therapy": np.where(rows["hormon"] == 1, "Yes", "No"),
        }
    )

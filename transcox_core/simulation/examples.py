"""Synthetic cohorts, as the tables that a user would bring."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from transcox_core.data.cohort import Cohort
from transcox_core.data.examples import Example
from transcox_core.models.study import Study, summarize


class _Clinic(NamedTuple):
    """One cohort of the paper's application, from its Figure 4 and Table 1."""

    patients: int
    age: tuple[float, float]  # median, and the standard deviation that the quartiles imply
    grade_three: float
    races: tuple[float, float, float]
    stage_c: float
    trimodality: float
    coefficients: tuple[float, ...]  # age per AGE_STEP, grade III, Black, other race, stage IIIC, trimodality
    median_follow_up_years: float


# The hospital's coefficients are the paper's Trans-Cox estimates; the registry's are its own Cox fit.
_HOSPITAL = _Clinic(
    251, (50, 11.1), 0.82, (0.75, 0.10, 0.15), 0.27, 0.78, (0.091, 0.616, 0.272, -0.128, -0.059, -0.838), 5.19
)
_REGISTRY = _Clinic(
    6420, (55, 13.3), 0.67, (0.81, 0.15, 0.04), 0.13, 0.93, (0.208, 0.347, 0.429, -0.113, 0.386, -0.589), 7.05
)
_AGE_STEP = 13.3
_CENSORED = 0.57


def inflammatory_breast_cancer_example() -> Example:
    """No real patient is in it. The paper gives no baseline, so each is constant and gives 57% censoring."""
    random = np.random.default_rng(0)
    target, registry = _draw(_HOSPITAL, random), _draw(_REGISTRY, random)
    names = ("Synthetic hospital", "Synthetic registry")
    options: dict[str, Any] = {
        "duration_col": "Follow-up (months)",
        "event_col": "Vital status",
        "event_value": "Dead",
        "time_unit": "months",
        "outcome_name": "death",
        "covariates": list(target.columns[2:]),
        "units": {"Age": "years"},
        "reference_levels": {"Grade": "I or II", "Race": "White", "Stage": "IIIB"},
    }
    return Example(
        target, summarize(registry, name=names[1], warn=False, **options), options, names, synthetic=True
    )


def draw_as_example(study: Study) -> Example:
    """A simulated draw with one source, with its times read as years."""
    options = {
        "duration_col": "Time (years)",
        "event_col": "Event",
        "covariates": study.target.encoding.names,
    }
    source = study.source_cohorts[0]
    return Example(
        _table(study.target), _table(source), options, (study.target.name, source.name), synthetic=True
    )


def _table(cohort: Cohort) -> pd.DataFrame:
    outcome = pd.DataFrame({"Time (years)": cohort.time, "Event": cohort.event.astype(int)})
    return outcome.join(cohort.values)


def _draw(clinic: _Clinic, random: np.random.Generator) -> pd.DataFrame:
    count = clinic.patients
    age = np.clip(random.normal(*clinic.age, count), 20, 90).round()
    race = random.choice(["White", "Black", "Other"], count, p=clinic.races)
    grade, stage, treated = (
        random.random((3, count)) < np.c_[[clinic.grade_three, clinic.stage_c, clinic.trimodality]]
    )
    x = np.column_stack((age / _AGE_STEP, grade, race == "Black", race == "Other", stage, treated))
    death = random.exponential(size=count) / np.exp(x @ clinic.coefficients)
    censoring = random.uniform(0, 24 * clinic.median_follow_up_years, count)
    death /= np.quantile(death / censoring, 1 - _CENSORED)
    return pd.DataFrame(
        {
            "Follow-up (months)": np.minimum(death, censoring).round(1),
            "Vital status": np.where(death <= censoring, "Dead", "Alive"),
            "Age": age,
            "Grade": np.where(grade, "III", "I or II"),
            "Race": race,
            "Stage": np.where(stage, "IIIC", "IIIB"),
            "Trimodality treatment": np.where(treated, "Yes", "No"),
        }
    )

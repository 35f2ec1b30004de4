"""A patient beside copies with something changed, as plain text."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from transcox_core.models.bedside.prognosis import Prognosis
from transcox_core.numerics.arrays import Floats
from transcox_core.reporting.bedside.statements import patient_cautions
from transcox_core.reporting.bedside.wording import Wording, percent_interval, signed_points, value_words

NOT_CAUSAL = (
    "These differences are associations in observational data, not the effect of a treatment. Patients who "
    "were treated differently also differed in other ways."
)


def change_words(patient: Prognosis, other: Prognosis) -> str:
    changes = [
        f"{each.covariate.label}: {value_words(each, other.values[each.covariate.name])}"
        for each in patient.model.setting_.case_mix.inputs
        if other.values[each.covariate.name] != patient.values[each.covariate.name]
    ]
    return "; ".join(changes) or "Nothing changed"


def what_if_table(
    patient: Prognosis, others: Mapping[str, Prognosis], words: Wording, horizon: float
) -> pd.DataFrame:
    rows = [["This patient", "As entered", percent_interval(patient.risk(horizon).at(0)), ""]]
    for name, other in others.items():
        gap, lower, upper = (signed_points(float(part)) for part in other.difference(patient, horizon).at(0))
        risk = percent_interval(other.risk(horizon).at(0))
        rows.append([name, change_words(patient, other), risk, f"{gap} ({lower} to {upper})"])
    return pd.DataFrame(
        rows,
        columns=["Profile", "What differs", f"Risk by {words.when(horizon)}", "Difference per 100 patients"],
    )


def what_if_sentence(patient: Prognosis, other: Prognosis, words: Wording, horizon: float) -> str:
    def amount(gap: Floats) -> str:
        return f"{signed_points(float(gap)).lstrip('+−')} {'more' if gap > 0 else 'fewer'}"

    gap, lower, upper = other.difference(patient, horizon).at(0)
    if np.abs([gap, lower, upper]).max() < 5e-4:
        return f"{change_words(patient, other)}. The risk is the same."
    likely = f"{amount(lower)} and {amount(upper)}"
    if lower * upper > 0:
        nearer, further = sorted((lower, upper), key=abs)
        likely = f"{amount(nearer).partition(' ')[0]} and {amount(further)}"
    return (
        f"With {change_words(patient, other)}, about {amount(gap)} of 100 {words.had} "
        f"by {words.when(horizon)}{words.proviso} (likely between {likely})."
    )


def what_if_cautions(patient: Prognosis, others: Mapping[str, Prognosis], horizon: float) -> list[str]:
    """The cautions that the patient's own result does not already carry."""
    return [
        f"{name}: {caution}"
        for name, other in others.items()
        for caution in patient_cautions(other, horizon, besides=patient)
    ]

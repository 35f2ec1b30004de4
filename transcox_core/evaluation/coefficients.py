"""The Trans-Cox paper's Table 1: each method's coefficients side by side."""

from typing import Any

import pandas as pd

from transcox_core.data.errors import InputError
from transcox_core.evaluation.candidates import candidates
from transcox_core.models.study import Study

METHODS = ("transcox", "target", "source", "pooled", "stratified")


def coefficients_by_method(study: Study, source: int = 0) -> tuple[dict[str, pd.DataFrame], dict[str, str]]:
    """The `summary` of each method that can be fitted, and the reason for each that cannot."""
    makers: dict[str, Any] = candidates(source)
    summaries, skipped = {}, {}
    for method in METHODS:
        try:
            summaries[method] = makers[method]().fit_study(study).summary
        except InputError as error:
            skipped[method] = str(error)
    return summaries, skipped

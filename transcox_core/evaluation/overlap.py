"""Patients who are in two cohorts, so that testing on them is testing on training data."""

import numpy as np
import pandas as pd

from transcox_core.data.cohort import Cohort


def shared_patients(cohort: Cohort, other: Cohort) -> int:
    """How many of `cohort` have their exact record in `other`; 0 if coincidence could explain them."""
    columns = ~np.isnan(other.x[0])
    likely = np.isin(other.time.round(6), cohort.time.round(6))

    def records(time: np.ndarray, event: np.ndarray, x: np.ndarray) -> np.ndarray:
        table = pd.DataFrame(np.column_stack((time, event, x[:, columns])).round(6))
        return pd.util.hash_pandas_object(table, index=False).to_numpy()

    known = records(other.time[likely], other.event[likely], other.x[likely])
    shared, by_chance = (
        int(np.isin(records(cohort.time, cohort.event, x), known).sum())
        for x in (cohort.x, np.random.default_rng(0).permutation(cohort.x))
    )
    return shared if shared > 3 * by_chance + max(5, 0.05 * len(cohort)) else 0

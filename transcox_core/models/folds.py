"""Dealing patients into folds for cross-validation."""

import numpy as np

from transcox_core.data.cohort import Cohort
from transcox_core.data.errors import InputError
from transcox_core.models.arguments import check_count
from transcox_core.numerics.arrays import Indices

FEWEST_EVENTS_TO_TUNE = 3


def shuffled_by_outcome(cohort: Cohort, rng: np.random.Generator) -> Indices:
    """Rows in random order within each kind of outcome, whatever order the file had."""
    order = rng.permutation(cohort.sorted_rows)
    kind = cohort.event if cohort.competing is None else cohort.event + 2 * cohort.competing
    return order[np.argsort(kind[order], kind="stable")]


def deal_folds(cohort: Cohort, folds: int, rng: np.random.Generator) -> Indices:
    """Each row's fold, stratified by event. A bootstrap's copies of a patient share one."""
    if cohort.rows is None:
        first = patient = np.arange(len(cohort))
    else:
        _, first, patient = np.unique(cohort.rows, return_index=True, return_inverse=True)
    fold = np.empty(len(first), np.intp)
    fold[shuffled_by_outcome(cohort.subset(first), rng)] = np.arange(len(first)) % folds
    return fold[patient]


def tuning_folds(cohort: Cohort, folds: int, seed: int) -> list[np.ndarray]:
    """A mask of the held-out rows for each fold. Every fold holds an event."""
    with_event = np.flatnonzero(cohort.event)
    events = len(with_event if cohort.rows is None else np.unique(cohort.rows[with_event]))
    if events < FEWEST_EVENTS_TO_TUNE:
        raise InputError(
            f"Tuning by cross-validation needs at least {FEWEST_EVENTS_TO_TUNE} events, and there are "
            f"{events}."
        )
    check_count("folds", folds, 2)
    fold = deal_folds(cohort, min(folds, events), np.random.default_rng(seed))
    return [fold == number for number in range(fold.max() + 1)]

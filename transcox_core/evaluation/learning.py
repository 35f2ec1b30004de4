"""Error against the number of local patients, with and without the source."""

from math import ceil

import numpy as np
import pandas as pd

from transcox_core.data.cohort import Cohort
from transcox_core.data.errors import InputError
from transcox_core.evaluation.candidates import candidates
from transcox_core.evaluation.comparison import REFERENCE, Comparison
from transcox_core.evaluation.horizons import last_horizon, scoring_times, usual_horizon
from transcox_core.evaluation.resampling import Progress, Split, cross_validation_splits, predict_splits
from transcox_core.evaluation.validation import FOLDS, usual_repeats
from transcox_core.models.folds import shuffled_by_outcome
from transcox_core.models.study import Study
from transcox_core.numerics.arrays import Indices

SIZES = 6
FEWEST_PATIENTS = 20
FEWEST_EVENTS = 8


def learning_curve(
    study: Study, horizon: float | None = None, seed: int = 0, progress: Progress = lambda fraction: None
) -> pd.DataFrame:
    """The integrated Brier score of Trans-Cox and of Cox alone, by the number of patients they learn from.

    Each training set of a cross-validation is thinned, so every size is tested on the same patients.
    """
    target, rng = study.target, np.random.default_rng(seed)
    largest = len(target) - ceil(len(target) / FOLDS)
    smallest = max(FEWEST_PATIENTS, FEWEST_EVENTS * len(target) / max(target.events, 1), largest / 50)
    if largest < 1.25 * smallest:
        raise InputError("The target has too few patients or events for a learning curve.")
    last = last_horizon(target)
    horizon = usual_horizon(target, last) if horizon is None else horizon
    times = scoring_times(target, last, horizon)
    splits = cross_validation_splits(target, FOLDS, ceil(usual_repeats(len(target)) / 3), rng)
    makers = {model: candidates()[model] for model in ("transcox", REFERENCE)}
    sizes, tables = np.unique(np.geomspace(smallest, largest, SIZES).round().astype(int)), {}
    for done, size in enumerate(sizes):

        def report(fraction: float, done: int = done) -> None:
            progress((done + fraction) / len(sizes))

        thinned = [Split(_thinned(target, split.train, size, rng), *split[1:]) for split in splits]
        held_out = predict_splits(study, target, thinned, makers, times, report)
        comparison = Comparison(held_out, horizon, "cross_validation", "", seed, {})
        tables[size] = comparison.table("integrated_brier").assign(
            failed=[len(held_out.failures[model]) for model in makers]
        )
    return pd.concat(tables, names=["patients"]).reset_index()


def _thinned(cohort: Cohort, rows: Indices, size: int, rng: np.random.Generator) -> Indices:
    """A random `size` of the rows, with the same share of events."""
    spaced = (np.arange(size) + rng.random()) * len(rows) / size
    return rows[shuffled_by_outcome(cohort.subset(rows), rng)[spaced.astype(int)]]

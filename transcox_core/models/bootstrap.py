"""The paper's bootstrap, with the source's own sampling error added."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from transcox_core.models.alignment import Lender
from transcox_core.models.transfer import Transfer
from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.solver import NotConvergedError

BATCH = 25


def resampled_coefficients(
    transfer: Transfer, resamples: int, seed: int, n_jobs: int, progress: Callable[[float], None] | None
) -> Floats:
    """Resamples × terms, NaN where a resample could not be fitted. The result does not depend on `n_jobs`."""
    from joblib import Parallel, delayed

    seeds = np.random.SeedSequence(seed).spawn(resamples)
    # Repeated patients look like bumps in the baseline, and the finer grid hardly moves a coefficient.
    inputs = replace(transfer, follow_bumps=False)
    # max_nbytes=None keeps joblib from handing patients' rows to its workers through a file.
    batches = Parallel(n_jobs, return_as="generator", max_nbytes=None)(
        delayed(_batch)(inputs, seeds[start : start + BATCH]) for start in range(0, resamples, BATCH)
    )
    rows: list[Floats] = []
    for batch in batches:
        rows += batch
        if progress:
            progress(len(rows) / resamples)
    return np.array(rows)


def _batch(transfer: Transfer, seeds: Sequence[np.random.SeedSequence]) -> list[Floats]:
    return [_resample(transfer, np.random.default_rng(seed)) for seed in seeds]


def _resample(transfer: Transfer, random: np.random.Generator) -> Floats:
    failed = np.full(transfer.x.shape[1], np.nan)
    rows = random.integers(len(transfer.time), size=len(transfer.time))
    if not transfer.event[rows].any() or not transfer.time[rows].any():
        return failed
    lenders = [_redrawn(lender, transfer, random) for lender in transfer.lenders]
    again = replace(
        transfer, time=transfer.time[rows], event=transfer.event[rows], x=transfer.x[rows], lenders=lenders
    )
    try:
        return again.hazards.coefficients
    except (NotConvergedError, np.linalg.LinAlgError):
        return failed


def _redrawn(lender: Lender, transfer: Transfer, random: np.random.Generator) -> Lender:
    """The source as another sample of its population might have given it."""
    effects = lender.effects
    errors = np.sqrt(np.maximum(effects.covariance.diagonal(), 1e-300))
    correlation = effects.covariance / np.outer(errors, errors)
    change = errors * random.multivariate_normal(
        np.zeros(len(errors)), correlation, method="eigh", check_valid="ignore"
    )
    if (baseline := effects.baseline) is not None:
        baseline = baseline if transfer.as_published else baseline.pooled
        counts = np.maximum(np.diff(baseline.cumulative_events, prepend=0.0), 1e-3)
        rises = np.diff(baseline.cumulative_hazard, prepend=0.0) * random.gamma(counts) / counts
        # An arbitrary origin is not where the baseline's error is independent of the coefficients'.
        pivot = baseline.at if baseline.at_centre else transfer.x.mean(axis=0)
        baseline = replace(
            baseline, cumulative_hazard=rises.cumsum() * np.exp((baseline.at - pivot) @ change)
        )
    return replace(
        lender, effects=replace(effects, coefficients=effects.coefficients + change, baseline=baseline)
    )

"""What every speed measurement shares: the clock, the cohorts, and the shape of a result."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from transcox_core.simulation.populations import PAPER_COEFFICIENTS
from transcox_core.simulation.scenarios import SOURCE

BUDGET_SECONDS = 2.0
MOST_REPEATS = 50


class Timing(NamedTuple):
    work: str
    seconds: float
    target: str = ""
    remark: str = ""


def median_seconds(work: Callable[[], object]) -> float:
    """Quick work is repeated, and its first run, which pays for imports, is dropped."""
    taken: list[float] = []
    while len(taken) < MOST_REPEATS and (
        sum(taken) < BUDGET_SECONDS or (len(taken) == 1 and taken[0] < 3 * BUDGET_SECONDS)
    ):
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return float(np.median(taken[1:] or taken))


def cohort_table(patients: int, terms: int = 5, seed: int = 0) -> pd.DataFrame:
    """The paper's source population. Beyond its five covariates, every fifth has an effect."""
    coefficients = (*PAPER_COEFFICIENTS, *(0.3 * (term % 5 == 0) for term in range(5, terms)))
    population = replace(SOURCE, patients=patients, coefficients=coefficients)
    cohort = population.draw(np.random.default_rng((seed, patients, terms)), "Cohort")
    return pd.DataFrame({"time": cohort.time, "event": cohort.event.astype(int)}).join(cohort.values.round(4))

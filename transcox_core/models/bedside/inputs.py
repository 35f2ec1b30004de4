"""The values that each covariate took in the cohorts, as aggregates, and what that says of a new value."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from transcox_core.data.cohort import Cohort
from transcox_core.data.encoding import Covariate
from transcox_core.data.names import name_words
from transcox_core.numerics.arrays import Floats, Indices
from transcox_core.numerics.timeline import SMALLEST_GROUP

MOST_GROUPS = 20
OLDEST_AGE = 120


@dataclass(frozen=True)
class Input:
    """One covariate. The target's patients fall into groups: its levels, or ranges of its number."""

    covariate: Covariate
    counts: Floats
    means: Floats | None  # of each range, as the model sees the number; None for levels and for 0/1 columns
    limits: tuple[float, float] | None  # of the raw numbers in all cohorts, rounded outwards
    typical: float | str  # the target's median, or its commonest level

    @property
    def is_flag(self) -> bool:
        """A column of 0s and 1s."""
        return self.means is None and not self.covariate.levels

    @cached_property
    def points(self) -> Floats:
        """Groups × terms: each group as the model sees it."""
        return np.eye(len(self.counts))[:, 1:] if self.means is None else self.means[:, None]

    @cached_property
    def scores(self) -> Floats:
        """Each group on the scale on which covariates are correlated: indicators, or a normal score.

        A rare level passes for the commonest, or its correlations would describe its few patients.
        """
        if self.means is None:
            return np.where(
                self.counts[:, None] < SMALLEST_GROUP, self.points[self.counts.argmax()], self.points
            )
        middles = (self.counts.cumsum() - self.counts / 2) / self.counts.sum()
        return np.array([[NormalDist().inv_cdf(middle)] for middle in middles])

    def score(self, terms: Floats) -> Floats:
        if self.means is None:
            return self.scores[int(terms @ np.arange(1, len(self.counts)))]
        return np.interp(terms, self.means, self.scores[:, 0])

    @property
    def possible(self) -> tuple[float, float]:
        """The raw numbers that a patient can have at all, going by its name, unit and signs."""
        low, high = self.limits or (-np.inf, np.inf)
        covariate, most = self.covariate, np.inf
        is_age = re.search(r"\bage\b", name_words(f"{covariate.name} {covariate.label}"))
        in_years = re.match(r"y|$", covariate.unit.lower()) and 12 < high <= OLDEST_AGE
        if is_age and in_years:
            most = OLDEST_AGE
        if covariate.unit == "%" and high <= 100:
            most = 100
        return 0.0 if low >= 0 else -np.inf, most


def describe_input(covariate: Covariate, target: Cohort, sources: Sequence[Cohort]) -> tuple[Input, Indices]:
    """The covariate's aggregates, and the group of each of the target's patients."""
    terms = target.x[:, target.encoding.slices[covariate.name]]
    own, *others = (_raw_numbers(covariate, cohort) for cohort in (target, *sources))
    numbers = np.concatenate((own, *others))
    limits = _rounded_limits(numbers) if len(own) else None
    if covariate.levels or (covariate.zero_one and limits == (0, 1)):
        groups = (terms @ np.arange(1, terms.shape[1] + 1)).astype(np.intp)
        counts, means = np.bincount(groups, minlength=terms.shape[1] + 1), None
    else:
        groups = _ranges(terms[:, 0])
        counts = np.bincount(groups)
        means = np.maximum.accumulate(np.bincount(groups, terms[:, 0]) / counts)
    if limits is None:
        return Input(covariate, counts.astype(float), means, None, covariate.levels[counts.argmax()]), groups
    median = float(np.quantile(own, 0.5, method="lower"))
    typical = float(np.clip(round(median, _decimals(median, limits[1] - limits[0])), *limits))
    return Input(covariate, counts.astype(float), means, limits, typical), groups


def _raw_numbers(covariate: Covariate, cohort: Cohort) -> Floats:
    numbers = cohort.numbers_of(covariate.name)
    return np.empty(0) if numbers is None else numbers[np.isfinite(numbers)]


def _rounded_limits(numbers: Floats) -> tuple[float, float]:
    low, high = float(numbers.min()), float(numbers.max())
    below, above = _decimals(low, high - low), _decimals(high, high - low)
    return (
        round(float(np.floor(low * 10.0**below + 1e-9)) / 10.0**below, below),
        round(float(np.ceil(high * 10.0**above - 1e-9)) / 10.0**above, above),
    )


def _decimals(value: float, span: float) -> int:
    """Enough for two digits of the value and two of the span."""
    size = min(abs(value) or np.inf, span or abs(value) / 100 or 1.0)
    return int(np.clip(1 - np.floor(np.log10(size)), -100, 100))


def _ranges(numbers: Floats) -> Indices:
    """Each number's group. Groups rise, keep equal numbers together, and none is small."""
    ordered, least = np.sort(numbers), max(SMALLEST_GROUP, len(numbers) // MOST_GROUPS)
    cuts, taken = [], 0
    while taken + least <= len(ordered):
        cut = ordered[taken + least - 1]
        taken = int(np.searchsorted(ordered, cut, side="right"))
        if len(ordered) - taken >= SMALLEST_GROUP:
            cuts.append(cut)
    return np.searchsorted(cuts, numbers)

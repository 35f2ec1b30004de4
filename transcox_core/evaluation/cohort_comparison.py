"""Two cohorts side by side: their characteristics, and their survival."""

from dataclasses import dataclass

import numpy as np

from transcox_core.data.cohort import Cohort
from transcox_core.data.encoding import Covariate
from transcox_core.numerics.arrays import Floats

# Among a few hundred patients chance alone passes the usual threshold of 0.1.
NOTABLE_DIFFERENCE = 0.2


@dataclass(frozen=True)
class Characteristic:
    """One covariate in both cohorts. Each of `target` and `source` holds the count at each of `levels`,
    or with no levels the three quartiles. `source` is None where the source lacks the covariate."""

    covariate: Covariate
    levels: tuple[str, ...]
    target: Floats
    source: Floats | None = None
    difference: float = np.nan  # standardised; target minus source, and unsigned beyond two levels
    test: str = ""
    p: float = np.nan


@dataclass(frozen=True)
class CohortComparison:
    target: Cohort
    source: Cohort
    characteristics: tuple[Characteristic, ...]
    log_rank_z: float  # positive where the target has more events than expected
    log_rank_p: float

    @property
    def notable(self) -> list[Characteristic]:
        """The characteristics that differ by more than a little and more than chance, largest first."""
        rows = [r for r in self.characteristics if abs(r.difference) >= NOTABLE_DIFFERENCE and r.p < 0.05]
        return sorted(rows, key=lambda row: -abs(row.difference))


def compare_cohorts(target: Cohort, source: Cohort) -> CohortComparison:
    """Compare cohorts that share an encoding and a time unit. The tests are R's defaults."""
    from scipy import stats

    rows = tuple(_compare(covariate, target, source) for covariate in target.encoding.covariates)
    samples = [stats.CensoredData.right_censored(cohort.time, ~cohort.event) for cohort in (target, source)]
    with np.errstate(invalid="ignore", divide="ignore"):
        log_rank = stats.logrank(*samples)
    return CohortComparison(target, source, rows, float(log_rank.statistic), float(log_rank.pvalue))


def _compare(covariate: Covariate, target: Cohort, source: Cohort) -> Characteristic:
    name = covariate.name
    lacking = np.isnan(source.x[0, source.encoding.slices[name]]).any()
    cohorts = [target] if lacking else [target, source]
    if covariate.levels:
        levels, columns = covariate.levels, [cohort.levels_of(name).codes for cohort in cohorts]
    else:
        columns = [cohort.values[name].to_numpy() for cohort in cohorts]
        levels = ("0", "1") if all(np.isin(column, (0, 1)).all() for column in columns) else ()
    if levels:
        described = [np.bincount(c.astype(int), minlength=len(levels)).astype(float) for c in columns]
    else:
        described = [np.quantile(column, [0.25, 0.5, 0.75]) for column in columns]
    if lacking:
        return Characteristic(covariate, levels, described[0])
    tested = _compare_counts(np.array(described)) if levels else _compare_numbers(*columns)
    return Characteristic(covariate, levels, described[0], described[1], *tested)


def _wilcoxon(target: Floats, source: Floats) -> float:
    """Exact for small samples without ties. Otherwise by sorting, which is quicker than ranking."""
    from scipy import stats

    ties = np.unique(np.concatenate([target, source]), return_counts=True)[1].astype(float)
    if max(len(target), len(source)) < 50 and ties.max() == 1:
        return stats.mannwhitneyu(target, source, method="exact").pvalue
    source, pairs, total = np.sort(source), len(target) * len(source), ties.sum()
    wins = (source.searchsorted(target, "left") + source.searchsorted(target, "right")).sum() / 2
    variance = pairs / 12 * (total + 1 - ties @ (ties * ties - 1) / (total * (total - 1)))
    return 2 * stats.norm.sf(max(abs(wins - pairs / 2) - 0.5, 0) / np.sqrt(variance))


def _compare_numbers(target: Floats, source: Floats) -> tuple[float, str, float]:
    if (target == target[0]).all() and (source == target[0]).all():
        return 0.0, "", np.nan
    with np.errstate(divide="ignore"):
        difference = (target.mean() - source.mean()) / np.sqrt((target.var(ddof=1) + source.var(ddof=1)) / 2)
    return float(difference), "Wilcoxon", float(_wilcoxon(target, source))


def _compare_counts(counts: Floats) -> tuple[float, str, float]:
    """Yang and Dalton's standardised difference, which for two levels is the usual one for proportions."""
    from scipy import stats

    counts = counts[:, counts.any(axis=0)]
    if counts.shape[1] < 2:
        return 0.0, "", np.nan
    shares = (counts / counts.sum(axis=1, keepdims=True))[:, 1:]
    gap = shares[0] - shares[1]
    if counts.all(axis=0).any():
        covariance = (np.diag(shares.sum(axis=0)) - shares.T @ shares) / 2
        difference = np.sqrt(gap @ np.linalg.solve(covariance, gap))
    else:
        difference = np.inf  # No level in common.
    test = stats.chi2_contingency(counts)
    name = "χ²" if test.expected_freq.min() >= 5 else "χ² (rough: small counts)"
    return float(np.copysign(difference, gap[0]) if len(gap) == 1 else difference), name, float(test.pvalue)

"""The kinds of patient that the cohorts held: it checks new patients, and fills in what is unknown."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from transcox_core.data.cells import Cells
from transcox_core.data.cohort import Cohort
from transcox_core.data.encoding import Encoding
from transcox_core.data.names import find_column
from transcox_core.data.spelling import as_text
from transcox_core.models.bedside.inputs import Input, describe_input
from transcox_core.numerics.arrays import Flags, Floats
from transcox_core.numerics.gaussian import normalized

MOST_COMPLETIONS = 300
# Two 0/1 columns exclude each other if no patient has both, where chance would give this many.
EXPECTED_TOGETHER = 8


class Checked(NamedTuple):
    """Encoded patients. The messages are keyed by position; a row with a problem must not be scored."""

    x: Floats
    problems: dict[int, list[str]]
    cautions: dict[int, list[str]]


@dataclass(frozen=True)
class CaseMix:
    encoding: Encoding
    inputs: tuple[Input, ...]
    covariance: Floats  # of the inputs' scores, in the target
    exclusive: tuple[tuple[int, int], ...]  # pairs of terms that are never both 1

    @classmethod
    def of(cls, target: Cohort, sources: Sequence[Cohort]) -> "CaseMix":
        described = [describe_input(covariate, target, sources) for covariate in target.encoding.covariates]
        scores = np.hstack([each.scores[groups] for each, groups in described])
        scores -= scores.mean(axis=0)
        inputs = tuple(each for each, _ in described)
        flags = [target.encoding.slices[each.covariate.name].start for each in inputs if each.is_flag]
        return cls(
            target.encoding, inputs, scores.T @ scores / len(scores), _exclusive([target, *sources], flags)
        )

    @property
    def typical(self) -> dict[str, float | str]:
        return {each.covariate.name: each.typical for each in self.inputs}

    @cached_property
    def typical_row(self) -> Floats:
        return self.encoding.transform(self.typical)[0]

    def check(self, table: pd.DataFrame, allow_missing: bool = False) -> Checked:
        x, unreadable = self.encoding.encode(table, allow_missing)
        checked = Checked(
            x, defaultdict(list, {row: [why] for row, why in unreadable.items()}), defaultdict(list)
        )
        for each, terms in zip(self.inputs, self._slices, strict=True):
            if (column := find_column(table.columns, each.covariate.name)) is not None:
                _check_input(each, table[column], x[:, terms], checked)
        labels = self.encoding.term_labels
        for one, other in self.exclusive:
            for row in np.flatnonzero((x[:, one] == 1) & (x[:, other] == 1)).tolist():
                checked.cautions[row].append(
                    f"no patient in the cohorts had both '{labels[one]}' and '{labels[other]}'"
                )
        return Checked(x, dict(checked.problems), dict(checked.cautions))

    def allows(self, x: Floats) -> bool:
        """Whether no row has two 0/1 columns together that exclude each other."""
        return not any((x[:, list(pair)] == 1).all(axis=1).any() for pair in self.exclusive)

    def completions(self, patient: Floats) -> tuple[Floats, Floats]:
        """Rows that fill in a patient's NaN terms, and the chance of each given the terms that are known."""
        known, scores = ~np.isnan(patient), np.zeros((1, len(patient)))
        pairs = list(zip(self.inputs, self._slices, strict=True))
        for each, terms in pairs:
            if known[terms].all():
                scores[0, terms] = each.score(patient[terms])
        weights: Floats = np.ones(1)
        x, random = patient[None], np.random.default_rng(0)
        for each, terms in pairs:
            if known[terms].all():
                continue
            chances = self._chances(each, terms, known, scores) * self._allowed(each, terms, x)
            weights = (weights[:, None] * chances / chances.sum(axis=1, keepdims=True)).ravel()
            kept, weights = _thinned(weights, random)
            parents, groups = np.divmod(kept, len(each.counts))
            x, scores = x[parents], scores[parents]
            x[:, terms], scores[:, terms], known[terms] = each.points[groups], each.scores[groups], True
        return x, weights

    @cached_property
    def _slices(self) -> list[slice]:
        return list(self.encoding.slices.values())

    @cached_property
    def _standard(self) -> tuple[Floats, Floats, Floats]:
        """The scores' means, standard deviations and correlations."""
        means = np.concatenate([each.counts @ each.scores / each.counts.sum() for each in self.inputs])
        varies = self.covariance.diagonal() > 1e-12
        scale = np.where(varies, np.sqrt(self.covariance.diagonal()), np.inf)
        return means, scale, self.covariance / np.outer(scale, scale)

    def _chances(self, each: Input, terms: slice, known: Flags, scores: Floats) -> Floats:
        """Rows × groups, by linear discriminant analysis: within a group, the known scores are normal."""
        means, scale, correlation = self._standard
        across = correlation[terms][:, known]
        slopes = np.linalg.pinv(correlation[terms, terms], rcond=1e-4, hermitian=True) @ across
        within = correlation[np.ix_(known, known)] - across.T @ slopes
        # Many known covariates in few patients would tell the groups apart by chance.
        within += np.diag(np.abs(within.diagonal()) * 2 * known.sum() / each.counts.sum() + 0.01)
        centres = (each.scores - means[terms]) / scale[terms] @ slopes
        pulls = np.linalg.solve(within, centres.T)
        log_odds = ((scores - means) / scale)[:, known] @ pulls - np.sum(centres.T * pulls, axis=0) / 2
        return (normalized(log_odds)[0] + 1e-100) * each.counts

    def _allowed(self, each: Input, terms: slice, x: Floats) -> Floats:
        """Rows × groups: next to nothing where a 0/1 column is 1 beside one that excludes it."""
        rivals = [sum(pair) - terms.start for pair in self.exclusive if each.is_flag and terms.start in pair]
        return np.where((x[:, rivals] == 1).any(axis=1, keepdims=True) & (each.points[:, 0] == 1), 1e-12, 1.0)


def _thinned(weights: Floats, random: np.random.Generator) -> tuple[np.ndarray, Floats]:
    """The positions worth keeping, and their weights: all that matter, or an even sample of them."""
    kept = np.flatnonzero(weights > 1e-9)
    if len(kept) <= MOST_COMPLETIONS:
        return kept, weights[kept] / weights[kept].sum()
    offsets = (random.permutation(MOST_COMPLETIONS) + 0.5) / MOST_COMPLETIONS
    drawn = np.searchsorted(weights.cumsum(), (np.arange(MOST_COMPLETIONS) + offsets) / MOST_COMPLETIONS)
    return drawn, np.full(MOST_COMPLETIONS, 1 / MOST_COMPLETIONS)


def _exclusive(cohorts: Sequence[Cohort], flags: list[int]) -> tuple[tuple[int, int], ...]:
    together, expected = np.zeros((2, len(flags), len(flags)))
    for cohort in cohorts:
        ones = (cohort.x[:, flags] == 1).astype(np.float32)
        together += ones.T @ ones
        expected += np.outer(ones.sum(axis=0), ones.sum(axis=0)) / len(ones)
    pairs = np.argwhere(np.triu((together == 0) & (expected >= EXPECTED_TOGETHER)))
    return tuple((flags[one], flags[other]) for one, other in pairs)


def _check_input(each: Input, column: pd.Series, terms: Floats, checked: Checked) -> None:
    covariate, readable = each.covariate, ~np.isnan(terms).any(axis=1)
    for group in np.flatnonzero(each.counts == 0):
        level = covariate.levels[group] if covariate.levels else group
        for row in np.flatnonzero((terms == each.points[group]).all(axis=1)).tolist():
            checked.cautions[row].append(f"no local patient had '{covariate.label}' {level}")
    if each.limits is None:
        return
    numbers = terms[:, 0] if each.is_flag else Cells.of(column).numbers
    (low, high), (least, most) = each.limits, each.possible
    if each.is_flag:
        impossible, rule = (numbers != 0) & (numbers != 1), "be 0 or 1"
    else:
        impossible = (numbers < least) | (numbers > most)
        rule = "not be negative" if most == np.inf else f"be from 0 to {most:g}"
    unusual = ~impossible & ((numbers < low) | (numbers > high))
    for rows, messages, why in (
        (impossible, checked.problems, f"which is impossible: it must {rule}"),
        (unusual, checked.cautions, f"outside what the cohorts held ({as_text(low)} to {as_text(high)})"),
    ):
        for row in np.flatnonzero(rows & readable).tolist():
            messages[row].append(f"'{covariate.label}' is {as_text(numbers[row])}, {why}")

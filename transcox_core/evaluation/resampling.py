"""Fitting every model, tuning included, on some patients and predicting others."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from transcox_core.data.cohort import Cohort
from transcox_core.data.errors import InputError
from transcox_core.evaluation.outcomes import Outcomes
from transcox_core.models.base import Fitter
from transcox_core.models.exit_times import exit_times
from transcox_core.models.folds import deal_folds
from transcox_core.models.study import Study
from transcox_core.numerics.arrays import Flags, Floats, Indices

Progress = Callable[[float], None]
Makers = Mapping[str, Callable[[], Fitter]]

# A bootstrap's samples are scored in batches that together hold out about as much as one cross-validation.
SAMPLES_PER_REPEAT = 5


class Split(NamedTuple):
    train: Indices
    test: Indices
    repeat: int = 0


def cross_validation_splits(
    cohort: Cohort, folds: int, repeats: int, rng: np.random.Generator
) -> list[Split]:
    dealt = [deal_folds(cohort, folds, rng) for _ in range(repeats)]
    return [
        Split(np.flatnonzero(fold != number), np.flatnonzero(fold == number), repeat)
        for repeat, fold in enumerate(dealt)
        for number in range(fold.max() + 1)
    ]


def bootstrap_splits(cohort: Cohort, samples: int, rng: np.random.Generator) -> list[Split]:
    """Samples drawn with replacement, each tested on the patients that it missed."""
    order = cohort.sorted_rows
    drawn = [rng.choice(order, len(order)) for _ in range(samples)]
    return [
        Split(train, np.setdiff1d(order, train), number // SAMPLES_PER_REPEAT)
        for number, train in enumerate(drawn)
    ]


@dataclass(frozen=True)
class Predictions:
    """One row for each time that a patient of `cohort` was predicted. Risks are NaN where a model failed."""

    cohort: Cohort
    outcomes: Outcomes
    patient: Indices
    repeat: Indices
    times: Floats
    risks: dict[str, np.ndarray]  # times × rows
    failures: dict[str, list[str]]  # a reason for each split on which the model failed

    def rows_of(self, patients: Flags | None) -> Flags:
        """Which rows belong to the patients in a mask over `cohort`; with no mask, all."""
        mask = np.ones(len(self.cohort), bool) if patients is None else np.asarray(patients)
        if mask.dtype != bool or mask.shape != (len(self.cohort),):
            raise InputError(
                f"patients must be True or False for each of the {len(self.cohort):,} tested patients. "
                "Make it from the cohort's values, which omit the rows that were left out."
            )
        return mask[self.patient]

    def without(self, models: Collection[str]) -> "Predictions":
        kept = [model for model in self.risks if model not in models]
        return replace(
            self,
            risks={model: self.risks[model] for model in kept},
            failures={model: self.failures[model] for model in kept},
        )

    def shuffled(self, rng: np.random.Generator, copies: int = 5) -> "Predictions":
        """The same risks given to random patients: how each model would score if it knew nothing."""
        rows = np.tile(np.arange(len(self.patient)), copies)
        donors = rng.permutation(rows)
        return replace(
            self,
            outcomes=self.outcomes.subset(rows),
            patient=self.patient[rows],
            repeat=self.repeat[rows],
            risks={model: risk[:, donors] for model, risk in self.risks.items()},
        )


def predict_splits(
    study: Study, tested: Cohort, splits: Sequence[Split], models: Makers, times: Floats, progress: Progress
) -> Predictions:
    """Train on each split's rows of the target, and predict its rows of `tested`."""
    sizes = [len(split.test) for split in splits]
    patient = np.concatenate([split.test for split in splits])
    risks = {model: np.full((len(times), len(patient)), np.nan, np.float32) for model in models}
    failures: dict[str, list[str]] = {model: [] for model in models}
    # Row numbers let a model's own cross-validation recognise copies of a patient.
    target = replace(study.target, rows=np.arange(len(study.target)))
    for number, (split, end) in enumerate(zip(splits, np.cumsum(sizes), strict=True)):
        training, x = study.with_target(target.subset(split.train)), tested.x[split.test]
        for position, (model, make) in enumerate(models.items()):
            progress((number + position / len(models)) / len(splits))
            try:
                risk = _risk_within_reach(make().fit_study(training), x, times)
                risks[model][: len(risk), end - len(x) : end] = risk
            except InputError as error:
                failures[model].append(str(error))
            except (ArithmeticError, ValueError):
                failures[model].append("The fit broke down numerically.")
    competing = None if tested.competing is None else tested.competing[patient]
    split_number = np.repeat(np.arange(len(splits)), sizes)
    outcomes = Outcomes(exit_times(tested)[0][patient], tested.event[patient], competing, split_number)
    repeat = np.repeat([split.repeat for split in splits], sizes)
    return Predictions(tested, outcomes, patient, repeat, times, risks, failures)


def _risk_within_reach(fitter: Fitter, x: Floats, times: Floats) -> Floats:
    """A source alone says nothing past its own follow-up, but can still be scored before that."""
    reach = getattr(fitter, "source_follow_up_", None) or np.inf
    return fitter.risk(x, times[: max(1, int(np.sum(times <= reach * (1 + 1e-9))))])

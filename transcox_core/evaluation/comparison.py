"""Models' scores on patients they never saw, with intervals that count patients and not resamples."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from transcox_core.data.errors import InputError, quoted
from transcox_core.evaluation.measures import MEASURES, Measure
from transcox_core.evaluation.outcomes import Measurement
from transcox_core.evaluation.resampling import Predictions, Progress
from transcox_core.numerics.arrays import Flags, Floats, Indices
from transcox_core.numerics.hazards import Z_95

REFERENCE = "target"
# A model with predictions for fewer of the rows than this has no score: the rest would be a lucky selection.
LEAST_COVERAGE = 0.5


class Interval(NamedTuple):
    estimate: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Score:
    """An estimate, with its error shared out among patients and among the repeats of the resampling."""

    value: float
    by_patient: np.ndarray
    by_repeat: np.ndarray

    @classmethod
    def of(
        cls, estimate: Measurement, predictions: Predictions, rows: Indices, of_pairs: bool = False
    ) -> "Score":
        repeats = predictions.repeat[-1] + 1
        by_patient = np.bincount(predictions.patient[rows], estimate.influence, len(predictions.cohort))
        # A pair is in the influence of both of its rows.
        by_repeat = np.bincount(predictions.repeat[rows], estimate.influence, repeats) / (1 + of_pairs)
        return cls(estimate.value, by_patient, by_repeat * repeats / np.sqrt(max(repeats - 1, 1)))

    def __sub__(self, other: "Score") -> "Score":
        return Score(
            self.value - other.value, self.by_patient - other.by_patient, self.by_repeat - other.by_repeat
        )

    @property
    def variance(self) -> float:
        """That from sampling patients, plus that between single repeats, which stands for the luck of the
        training data. More repeats remove neither."""
        return float(self.by_patient @ self.by_patient + self.by_repeat @ self.by_repeat)

    def interval(self, bounds: tuple[float, float] = (-np.inf, np.inf)) -> Interval:
        margin = Z_95 * np.sqrt(self.variance)
        return Interval(*np.clip([self.value, self.value - margin, self.value + margin], *bounds).tolist())


@dataclass(frozen=True)
class Comparison:
    """Held-out predictions of several models on the same splits.

    Methods take a `horizon` from `times` (by default the comparison's own) and `patients`, a mask that
    picks a subgroup of the tested cohort.
    """

    held_out: Predictions
    horizon: float
    method: str
    description: str
    seed: int
    skipped: dict[str, str]  # models that cannot be fitted to this study, and why
    also_in_source: int = 0  # tested patients whom the source had already learned from
    source_was_useful: bool = True
    reference_fault: str = ""  # why the target alone has only limiting predictions, and no finite estimate
    apparent: Predictions | None = None  # for the bootstrap: the training patients predicted by the full fit
    uninformed: Predictions | None = None  # and those predictions given to random patients

    @property
    def models(self) -> list[str]:
        return list(self.held_out.risks)

    @property
    def times(self) -> Floats:
        return self.held_out.times

    def position(self, horizon: float | None = None) -> int:
        matches = np.isclose(self.times, self.horizon if horizon is None else horizon, atol=0)
        if not matches.any():
            raise InputError(
                f"No predictions were made for time {horizon:g}. Compare again with that horizon."
            )
        return int(matches.argmax())

    def rows(self, models: Sequence[str], horizon: float | None, patients: Flags | None = None) -> Indices:
        """The held-out rows that all of `models` predicted; none, if that is too few to be fair."""
        if unknown := [model for model in models if model not in self.held_out.risks]:
            raise InputError(
                f"{quoted(unknown)} is not among the compared models: {quoted(self.models, 20)}."
            )
        return _predicted_rows(self.held_out, models, self.position(horizon), patients)

    def score(
        self, measure: str, model: str, horizon: float | None = None, patients: Flags | None = None
    ) -> Interval:
        return self._score(measure, model, [model], horizon, patients).interval(MEASURES[measure].bounds)

    def difference(
        self,
        measure: str,
        model: str,
        reference: str = REFERENCE,
        horizon: float | None = None,
        patients: Flags | None = None,
    ) -> Interval:
        """`model` less `reference`, on the resamples that both could be fitted to."""
        pair = [model, reference]
        first, second = (self._score(measure, one, pair, horizon, patients) for one in pair)
        return (first - second).interval()

    def table(
        self, measure: str, horizon: float | None = None, patients: Flags | None = None
    ) -> pd.DataFrame:
        """Each model's score, and its paired difference from Cox on the target alone."""
        rows = {}
        for model in self.models:
            difference = Interval(np.nan, np.nan, np.nan)
            if model != REFERENCE and REFERENCE in self.models:
                difference = self.difference(measure, model, REFERENCE, horizon, patients)
            rows[model] = (*self.score(measure, model, horizon, patients), *difference)
        columns = [*Interval._fields, "difference", "difference_lower", "difference_upper"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("model")

    def over_time(
        self, measure: str, patients: Flags | None = None, progress: Progress | None = None
    ) -> pd.DataFrame:
        """Rows are times and columns are models."""
        scores: dict[str, list[float]] = {model: [] for model in self.models}
        for done, (model, time) in enumerate(product(self.models, self.times), 1):
            scores[model].append(self.score(measure, model, time, patients).estimate)
            if progress:
                progress(done / (len(self.models) * len(self.times)))
        return pd.DataFrame(scores, index=pd.Index(self.times, name="time"))

    def failures(self) -> pd.DataFrame:
        """For each model that failed on a resample: on how many, and the commonest reason."""
        rows = [
            (model, len(reasons), int(self.held_out.outcomes.split[-1]) + 1, max(reasons, key=reasons.count))
            for model, reasons in self.held_out.failures.items()
            if reasons
        ]
        return pd.DataFrame(rows, columns=["model", "failed", "of", "reason"]).set_index("model")

    def _score(
        self, name: str, model: str, shared: Sequence[str], horizon: float | None, patients: Flags | None
    ) -> Score:
        if name not in MEASURES:
            raise InputError(f"'{name}' is not one of the measures: {quoted(MEASURES)}.")
        measure, position = MEASURES[name], self.position(horizon)
        held_out = _measure(self.held_out, measure, model, position, self.rows(shared, horizon, patients))
        if self.apparent is None or self.uninformed is None:
            return held_out
        apparent, uninformed = (
            _measure(part, measure, model, position, _predicted_rows(part, shared, position, patients))
            for part in (self.apparent, self.uninformed)
        )
        return _combine_632_plus(held_out, apparent, uninformed.value)


def _predicted_rows(
    predictions: Predictions, models: Sequence[str], position: int, patients: Flags | None
) -> Indices:
    predicted = np.isfinite([predictions.risks[model][position] for model in models]).all(axis=0)
    predicted &= predicted.mean() >= LEAST_COVERAGE
    return np.flatnonzero(predicted & predictions.rows_of(patients))


def _measure(predictions: Predictions, measure: Measure, model: str, position: int, rows: Indices) -> Score:
    outcomes = predictions.outcomes
    used = slice(0 if measure.integrates else position, position + 1)
    risks = predictions.risks[model][used]
    if len(rows) < len(outcomes):
        outcomes, risks = outcomes.subset(rows), risks[:, rows]
    estimate = measure(outcomes, risks, predictions.times[used]) if len(rows) else Measurement.undefined(0)
    return Score.of(estimate, predictions, rows, measure.of_pairs)


def _combine_632_plus(held_out: Score, apparent: Score, uninformed: float) -> Score:
    """Efron and Tibshirani's blend, which leans on the held-out score the more a model overfits."""
    room = uninformed - apparent.value
    overfitting = np.clip((held_out.value - apparent.value) / room, 0, 1) if abs(room) > 1e-9 else 0.0
    weight = 0.632 / (1 - 0.368 * overfitting)
    return Score(
        weight * held_out.value + (1 - weight) * apparent.value,
        weight * held_out.by_patient + (1 - weight) * apparent.by_patient,
        held_out.by_repeat,
    )

"""Many draws of a scenario, with every method scored against the truth."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from transcox_core.data.errors import InputError
from transcox_core.models.base import IntervalFitter
from transcox_core.models.cox import (
    CoxFitter,
    PooledCoxFitter,
    ProportionalHazardsFitter,
    SourceCoxFitter,
    StratifiedCoxFitter,
)
from transcox_core.models.study import Study
from transcox_core.models.transcox import TransCoxFitter
from transcox_core.numerics.arrays import Floats
from transcox_core.simulation.scenarios import Scenario

Model = TransCoxFitter | ProportionalHazardsFitter

METHODS: dict[str, Callable[[], Model]] = {
    "transcox": TransCoxFitter,
    "published": lambda: TransCoxFitter(as_published=True),
    "target": CoxFitter,
    "source": SourceCoxFitter,
    "pooled": PooledCoxFitter,
    "stratified": StratifiedCoxFitter,
}
CURVE_POINTS = 41


class Score(NamedTuple):
    """One method on one draw; or, stacked, on many. Anything by time is at the scenario's horizons."""

    coefficients: Floats
    baseline: Floats  # cumulative hazard at all covariates zero
    curve: Floats  # the profile patient's survival
    restricted_mean: Floats  # the profile patient's, to the last horizon
    error: Floats  # of survival: mean absolute, over the target's own patients
    bias: Floats
    survival_covered: Floats
    survival_width: Floats
    coefficient_covered: Floats
    coefficient_width: Floats
    borrowed: Floats  # each effect, then the baseline


@dataclass(frozen=True)
class Replicates:
    scenario: Scenario
    draws: int
    scores: dict[str, Score]  # a row for each draw, NaN where the method could not be estimated

    def failures(self, method: str) -> int:
        return int(np.isnan(self.scores[method].error[:, 0]).sum()) if method in self.scores else self.draws

    def ratio(self, method: str, measure: str) -> float:
        """A measure's mean as a ratio to the target alone's, over the draws in which both were fitted."""
        if "target" not in self.scores:
            return np.nan
        own, alone = (getattr(self.scores[name], measure).mean(axis=1) for name in (method, "target"))
        both = ~np.isnan(own + alone)
        return float(own[both].sum() / alone[both].sum()) if both.any() else np.nan

    def table(self) -> pd.DataFrame:
        truth = true_restricted_mean(self.scenario)
        rows = {
            method: {
                "error": _mean(score.error),
                "error ratio": self.ratio(method, "error"),
                "restricted mean bias": _mean(score.restricted_mean) - truth,
                "survival coverage": _mean(score.survival_covered),
                "survival width ratio": self.ratio(method, "survival_width"),
                "coefficient coverage": _mean(score.coefficient_covered),
                "coefficient width ratio": self.ratio(method, "coefficient_width"),
                "failed": self.failures(method),
            }
            for method, score in self.scores.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index")


def profile(scenario: Scenario) -> Floats:
    """The paper's example patient: X2 = X3 = 1, and the rest 0.5."""
    x = np.full((1, len(scenario.target.coefficients)), 0.5)
    x[0, 1:3] = 1.0
    return x


def curve_times(scenario: Scenario) -> Floats:
    return np.linspace(0, max(scenario.horizons), CURVE_POINTS)


def true_curve(scenario: Scenario) -> Floats:
    return scenario.target.survival(profile(scenario), curve_times(scenario))[:, 0]


def true_restricted_mean(scenario: Scenario) -> float:
    return float(np.trapezoid(true_curve(scenario), curve_times(scenario)))


def score_draw(scenario: Scenario, study: Study, methods: Sequence[str] = tuple(METHODS)) -> dict[str, Score]:
    """The scores of the methods that can be estimated on this draw."""
    scores = {}
    for method in methods:
        with suppress(InputError):
            scores[method] = score_model(METHODS[method]().fit_study(study), scenario, study.target.x)
    return scores


def run_replicates(
    scenario: Scenario,
    draws: int = 200,
    seed: int = 0,
    methods: Sequence[str] = tuple(METHODS),
    progress: Callable[[float], None] | None = None,
) -> Replicates:
    results: list[dict[str, Score]] = []
    for draw in range(draws):
        results.append({})
        with suppress(InputError):
            results[-1] = score_draw(scenario, scenario.draw((seed, draw)), methods)
        if progress:
            progress((draw + 1) / draws)
    stacked = {}
    for method in methods:
        if example := next((result[method] for result in results if method in result), None):
            missing = Score(*(np.full(np.shape(part), np.nan) for part in example))
            rows = (result.get(method, missing) for result in results)
            stacked[method] = Score(*map(np.array, zip(*rows, strict=True)))
    return Replicates(scenario, draws, stacked)


def score_model(model: Model, scenario: Scenario, x: Floats) -> Score:
    horizons, times = np.array(scenario.horizons, dtype=float), curve_times(scenario)
    truth, effects = scenario.target.survival(x, horizons), np.array(scenario.target.coefficients)
    gap, curve = model.survival(x, horizons) - truth, model.survival(profile(scenario), times)[:, 0]
    lower, upper = _survival_interval(model, x, horizons)
    low, high = model.coefficient_interval()
    return Score(
        model.hazards_.coefficients,
        model.hazards_.cumulative_hazard(np.zeros((1, x.shape[1])), horizons)[:, 0],
        curve,
        np.atleast_1d(np.trapezoid(curve, times)),
        np.abs(gap).mean(axis=1),
        gap.mean(axis=1),
        np.where(np.isnan(lower), np.nan, (lower <= truth) & (truth <= upper)).mean(axis=1),
        (upper - lower).mean(axis=1),
        ((low <= effects) & (effects <= high)).astype(float),
        high - low,
        _borrowed(model),
    )


def _survival_interval(model: Model, x: Floats, times: Floats) -> tuple[Floats, Floats]:
    if isinstance(model, IntervalFitter):
        return model.survival_interval(x, times)
    unknown = np.full((len(times), len(x)), np.nan)
    return unknown, unknown


def _borrowed(model: Model) -> Floats:
    """Exact zeros of η and ξ. An average has none, so it gives the chance that each part is the same."""
    if not isinstance(model, TransCoxFitter):
        return np.full(len(model.hazards_.coefficients) + 1, np.nan)
    if model.transfer_.is_automatic:
        found = model.transfer_.automatic.differences
        return 1 - np.append(found.terms, max(found.level, found.shape))
    return np.append(model.transfer_.single.eta == 0, np.mean(model.transfer_.single.xi == 0))


def _mean(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan

"""Remake the table of verdicts in docs/validation.md: python -m benchmarks.verdict [--write]"""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.tables import markdown_table, publish, simulation_options
from transcox_core import CoxFitter, TransCoxFitter, compare_models, judge
from transcox_core.evaluation.validation import validation_limit
from transcox_core.evaluation.verdict import MEASURE
from transcox_core.simulation.scenarios import SAME, SCENARIOS, Scenario

NAMES = (
    "Setting 1: the same model",
    "Everything a little different",
    "Reversed effects",
    "Misleading in every way",
    "A target of 50, misleading source",
)
CASES = {name: SCENARIOS[name] for name in NAMES} | {
    "A source with unrelated effects": SAME.with_source(
        coefficients=(0.6, 0.1, 0.9, -0.8, 0.7), level=0.3, shape=1.0
    )
}
FINDINGS = ("better", "better_by_shrinkage", "worse", "alike", "unclear", "too_few_events")


def replicate(scenario: Scenario, seed: int) -> tuple[str, float, float, float]:
    """The verdict, the interval for Trans-Cox's score less the target alone's, and the true difference."""
    study = scenario.draw(seed)
    horizon = min(scenario.horizons[-1], validation_limit(study))
    comparison = compare_models(study, ["transcox"], horizon)
    times = np.append(0, comparison.times[comparison.times <= horizon])
    x = scenario.with_target(patients=4000).target.draw(np.random.default_rng([1, seed]), "New").x
    truth = scenario.target.survival(x, times)
    borrowing, alone = (
        np.mean((model.fit_study(study).survival(x, times) - truth) ** 2, axis=1)
        for model in (TransCoxFitter(), CoxFitter(strict=False))
    )
    _, lower, upper = comparison.difference(MEASURE, "transcox")
    return judge(comparison).finding, lower, upper, float(np.trapezoid(borrowing - alone, times) / horizon)


def scenario_row(name: str, draws: int, seed: int) -> list[str]:
    rows = [replicate(CASES[name], seed + draw) for draw in range(draws)]
    runs = pd.DataFrame(rows, columns=["finding", "lower", "upper", "truth"])
    truth = runs["truth"].mean()
    covered = (runs["lower"] <= truth) & (truth <= runs["upper"])
    shares = [covered.mean(), *((runs["finding"] == finding).mean() for finding in FINDINGS)]
    return [name, f"{truth:+.5f}", *(f"{share:.1%}" for share in shares)]


def main() -> None:
    options = simulation_options(__doc__, draws=200)
    rows = Parallel(-1)(delayed(scenario_row)(name, options.draws, options.seed) for name in CASES)
    heading = ["Scenario", "Mean true difference", "Interval covers it", *(f"`{name}`" for name in FINDINGS)]
    lead = f"{options.draws} draws of each scenario, from seed {options.seed}:"
    publish("validation.md", "verdicts", f"{lead}\n\n{markdown_table(heading, rows)}", options.write)


if __name__ == "__main__":
    main()

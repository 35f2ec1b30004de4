"""How often each verdict is given, and how often its interval holds the truth, on simulated cohorts.

python benchmarks/verdict.py [replicates]
"""

import sys

import numpy as np
import pandas as pd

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


def main(replicates: int) -> None:
    findings = ("better", "better_by_shrinkage", "worse", "alike", "unclear", "too_few_events")
    print(f"| Scenario | Mean true difference | Interval covers it | {' | '.join(findings)} |")
    print("|---" * (3 + len(findings)) + "|")
    for name, scenario in CASES.items():
        rows = [replicate(scenario, seed) for seed in range(replicates)]
        runs = pd.DataFrame(rows, columns=["finding", "lower", "upper", "truth"])
        truth = runs["truth"].mean()
        covered = ((runs["lower"] <= truth) & (truth <= runs["upper"])).mean()
        shares = " | ".join(f"{(runs['finding'] == finding).mean():.1%}" for finding in findings)
        print(f"| {name} | {truth:+.5f} | {covered:.1%} | {shares} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)

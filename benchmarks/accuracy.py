"""Remake the tables of docs/accuracy.md: python -m benchmarks.accuracy [--write]"""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.tables import markdown_table, publish, simulation_options
from transcox_core import CoxFitter, TransCoxFitter, prepare_study
from transcox_core.data.examples import breast_cancer_example
from transcox_core.evaluation.accuracy import integrated_brier_score
from transcox_core.evaluation.outcomes import Outcomes
from transcox_core.models.study import Study
from transcox_core.simulation.replicates import Replicates, run_replicates
from transcox_core.simulation.scenarios import PAPER, SCENARIOS

# Error ratios worked out from the results that the paper's authors stored.
PAPER_RATIOS = dict(zip(PAPER, (0.79, 0.78, 0.60, 0.70), strict=True))
COMPARED = ("transcox", "published", "source", "pooled")
YEARS = 365.25 * np.arange(1, 6)


def simulated(draws: int, seed: int) -> dict[str, Replicates]:
    runs = Parallel(-1)(
        delayed(run_replicates)(scenario, draws, seed, (*COMPARED, "target"))
        for scenario in SCENARIOS.values()
    )
    return dict(zip(SCENARIOS, runs, strict=True))


def error_table(runs: dict[str, Replicates]) -> str:
    ratios = {
        name: [run.ratio(method, "error") if method in run.scores else np.nan for method in COMPARED]
        for name, run in runs.items()
    }
    rows = [(name, [ratios[name][0], PAPER_RATIOS.get(name, np.nan), *ratios[name][1:]]) for name in runs]
    rows.insert(
        len(PAPER), ("**Mean of the four settings**", np.mean([row for _, row in rows[: len(PAPER)]], axis=0))
    )
    heading = [
        "Scenario",
        "Default",
        "The paper's results",
        "As published, solved exactly",
        "Source alone",
        "Pooled",
    ]
    return markdown_table(heading, ([name, *map(_two_places, values)] for name, values in rows))


def interval_table(runs: dict[str, Replicates]) -> str:
    rows = []
    for name, run in runs.items():
        row, each = (
            run.table().loc["transcox"],
            np.nanmean(run.scores["transcox"].coefficient_covered, axis=0),
        )
        coverages = (row["survival coverage"], row["coefficient coverage"], each.min())
        widths = (row["survival width ratio"], row["coefficient width ratio"])
        rows.append(
            [
                name,
                *(f"{value:.1%}" for value in coverages),
                *map(_two_places, widths),
                str(run.failures("transcox")),
            ]
        )
    heading = [
        "Scenario",
        "Survival covered",
        "Hazard ratios covered",
        "The least covered one",
        "Width: survival",
        "Width: hazard ratios",
        "Failed fits",
    ]
    return markdown_table(heading, rows)


def whole_years_table(runs: dict[str, Replicates]) -> str:
    run = runs["Times in whole years"]
    rows = [
        [label, *(f"{bias:+z.3f}" for bias in np.nanmean(run.scores[method].bias, axis=0))]
        for method, label in (("transcox", "Default"), ("target", "Target alone"))
    ]
    return markdown_table(["Model", *(f"Year {year:g}" for year in run.scenario.horizons)], rows)


def real_table(draws: int, seed: int) -> str:
    example = breast_cancer_example()
    gbsg, rotterdam = pd.concat([example.target, example.validation], ignore_index=True), example.source
    pairs = {"GBSG from Rotterdam": (gbsg, rotterdam), "Rotterdam from GBSG": (rotterdam, gbsg)}
    rows = []
    for name, (target, source) in pairs.items():
        study = prepare_study(target, source=source, warn=False, **example.options)
        for patients in (100, 150, 250):
            scores = np.array([held_out_scores(study, patients, (seed, draw)) for draw in range(draws)])
            wins = np.mean(scores[:, 0] < scores[:, 1])
            rows.append(
                [name, str(patients), *(f"{mean:.4f}" for mean in scores.mean(axis=0)), f"{wins:.0%}"]
            )
    return markdown_table(["Pair", "Target patients", "Default", "Target alone", "Splits won"], rows)


def held_out_scores(study: Study, patients: int, seed: tuple[int, int]) -> list[float]:
    """The Brier scores of Trans-Cox and of the target alone, on the patients that they were not fitted to."""
    drawn = np.random.default_rng(seed).permutation(len(study.target)) < patients
    small, rest = study.with_target(study.target.subset(drawn)), study.target.subset(~drawn)
    outcomes = Outcomes(rest.time, rest.event)
    models = (fitter.fit_study(small) for fitter in (TransCoxFitter(), CoxFitter(strict=False)))
    return [integrated_brier_score(outcomes, model.risk(rest.x, YEARS), YEARS).value for model in models]


def _two_places(value: float) -> str:
    return "" if np.isnan(value) else f"{value:.2f}"


def main() -> None:
    options = simulation_options(__doc__, draws=400)
    runs = simulated(options.draws, options.seed)
    tables = {
        "error": error_table(runs),
        "intervals": interval_table(runs),
        "whole years": whole_years_table(runs),
        "real": real_table(options.draws, options.seed),
    }
    for name, table in tables.items():
        publish("accuracy.md", name, table, options.write)


if __name__ == "__main__":
    main()

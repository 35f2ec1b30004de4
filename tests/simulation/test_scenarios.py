import numpy as np
import pytest

from transcox_core import prepare_study
from transcox_core.numerics.curves import kaplan_meier
from transcox_core.simulation.examples import inflammatory_breast_cancer_example
from transcox_core.simulation.populations import Population, Surge
from transcox_core.simulation.replicates import METHODS, run_replicates
from transcox_core.simulation.scenarios import PAPER, SCENARIOS

BOTH = ("transcox", "target")


@pytest.mark.parametrize("changes", [{}, {"surge": Surge(0.2, 0.5, 0.4), "shape": 1.2, "x3": "normal"}])
def test_draws_follow_the_stated_truth(changes):
    population, times = Population(patients=40_000, **changes), np.array([0.3, 0.6, 1.2])
    cohort = population.draw(np.random.default_rng(0), "Target")
    truth = population.survival(cohort.x, times).mean(axis=1)
    assert kaplan_meier(cohort.time, cohort.event).at(times) == pytest.approx(truth, abs=0.01)


def test_the_default_beats_the_paper():
    ratios = [run_replicates(scenario, 40, 1, BOTH).ratio("transcox", "error") for scenario in PAPER.values()]
    assert np.mean(ratios) < 0.62  # the paper's is 0.72


@pytest.mark.parametrize(
    "name",
    [
        "Reversed effects",
        "Everything moderately different",
        "A burst of early deaths",
        "A target of 50, misleading source",
        "A source of 150",
        "Times in whole years",
    ],
)
def test_the_default_does_no_harm_and_covers(name):
    row = run_replicates(SCENARIOS[name], 80, 1, BOTH).table().loc["transcox"]
    assert row["error ratio"] <= 1.05 and row["failed"] == 0
    assert min(row["survival coverage"], row["coefficient coverage"]) >= 0.9
    assert max(row["survival width ratio"], row["coefficient width ratio"]) <= 1.05


def test_pooling_harms_when_the_cohorts_differ():
    table = run_replicates(PAPER["Setting 4: both differ"], 8).table()
    assert list(table.index) == list(METHODS)
    assert table.loc["pooled", "error ratio"] > 3 and table.loc["pooled", "survival coverage"] < 0.1


def test_the_synthetic_example_resembles_the_papers_application():
    example = inflammatory_breast_cancer_example()
    study = prepare_study(example.target, source=example.source, warn=False, **example.options)
    assert (len(study.target), study.target.events, example.source.patients) == (251, 108, 6420)
    effects = dict(zip(example.source.encoding.terms, example.source.effects.coefficients, strict=True))
    assert effects["Trimodality treatment=Yes"] == pytest.approx(-0.589, abs=0.15)
    assert all("Synthetic" in name for name in example.names)

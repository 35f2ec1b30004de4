"""Against coxph fits of every candidate on the textbook's training patients (learners_reference.R)."""

import numpy as np
import pandas as pd
import pytest

from transcox_core import InputError, SelectionCoxFitter
from transcox_core.evaluation.textbook import textbook_split

STUDY = textbook_split()[0]


def subsets(method):
    path = SelectionCoxFitter(method, size=0).fit_study(STUDY).path_
    return [set(row.index[row != 0]) for _, row in path.iterrows()]


@pytest.mark.parametrize(
    ("method", "order"),
    [
        ("forward", "nodes pgr age40 hormon grade er size meno"),
        ("backward", "nodes pgr hormon age40 grade er size meno"),
        ("best_subset", "pgr nodes hormon age40 grade er size meno"),
    ],
)
def test_each_size_holds_the_covariates_that_r_finds(method, order):
    assert subsets(method) == [set(order.split()[:size]) for size in range(9)]


def test_the_chosen_covariates_have_their_cox_coefficients():
    model = SelectionCoxFitter("best_subset", size=3).fit_study(STUDY)
    assert list(model.params_[model.selected_]) == pytest.approx(
        [-0.5409013, 0.04428955, -0.004345033], rel=1e-3
    )


def simulated(noise):
    rng = np.random.default_rng(1)
    table = pd.DataFrame(
        rng.normal(size=(600, noise + 1)), columns=["marker", *(f"x{n}" for n in range(noise))]
    )
    table["stage"] = rng.choice(["a", "b", "c"], 600)
    time = rng.exponential(np.exp(-0.7 * table.marker - (table.stage == "c")))
    return table.assign(time=np.minimum(time, 2), event=(time < 2) * 1)


@pytest.mark.parametrize("method", ["forward", "backward", "best_subset"])
def test_cross_validation_keeps_the_real_covariates_with_all_their_levels(method):
    model = SelectionCoxFitter(method).fit(simulated(5), "time", "event")
    assert {"marker", "stage"} <= set(model.selected_)
    assert model.size_ <= 4
    assert model.params_.filter(like="stage").all()


def test_best_subset_refuses_too_many_covariates():
    with pytest.raises(InputError, match="up to 15 covariates"):
        SelectionCoxFitter("best_subset").fit(simulated(15), "time", "event")

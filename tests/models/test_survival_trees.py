import numpy as np
import pandas as pd
import pytest

from transcox_core import BaggedTreesFitter, RandomSurvivalForestFitter, SurvivalTreeFitter
from transcox_core.evaluation.textbook import textbook_split
from transcox_core.models.folds import tuning_folds
from transcox_core.numerics.curves import aalen_johansen, kaplan_meier

STUDY = textbook_split(age_in_years=True)[0]
TIMES = np.array([1825.0, 0.0, 365.0, 1095.0])


def test_the_textbooks_four_leaves():
    leaves = SurvivalTreeFitter(cp=0.02, min_leaf=2).fit_study(STUDY).summary
    assert dict(zip(leaves.rule, leaves.patients, strict=True)) == {
        "Progesterone receptor ≤ 24.5 fmol/mg and Positive nodes ≤ 6.5": 109,
        "Progesterone receptor ≤ 24.5 fmol/mg and Positive nodes > 6.5": 51,
        "Progesterone receptor > 24.5 fmol/mg and Age ≤ 36.5 years": 9,
        "Progesterone receptor > 24.5 fmol/mg and Age > 36.5 years": 231,
    }


def test_pruning_follows_rparts_table_and_cross_validation_chooses_four_leaves():
    model = SurvivalTreeFitter(min_leaf=2).fit_study(STUDY)
    limits = np.array([1, 0.07556835, 0.03720019, 0.02661914, 0.01716925])  # the textbook's printcp
    table = model.cross_validation_.head(4)
    assert list(table.leaves) == [1, 2, 3, 4]
    assert list(table.index) == pytest.approx(np.sqrt(limits[1:] * limits[:-1]), rel=0.03)
    assert len(model.summary) == 4


def test_a_leaf_predicts_its_patients_kaplan_meier_curve():
    model, cohort = SurvivalTreeFitter(cp=0.01, min_leaf=5).fit_study(STUDY), STUDY.target
    for leaf in model.root_.leaves:
        expected = kaplan_meier(cohort.time[leaf.rows], cohort.event[leaf.rows]).at(TIMES)
        assert (
            pytest.approx(np.tile(expected, (len(leaf.rows), 1)))
            == model.survival(cohort.x[leaf.rows], TIMES).T
        )


def test_with_competing_deaths_a_stump_gives_aalen_johansen(target):
    target["event"] *= np.where(np.arange(len(target)) % 3, 1, 2)
    model = SurvivalTreeFitter(cp=1).fit(target, "time", "event", event_value=1, competing_value=2)
    cohort = model.study_.target
    expected = aalen_johansen(cohort.time, cohort.event, cohort.competing).at(TIMES)
    assert model.predict_risk(target.head(1), TIMES).to_numpy()[:, 0] == pytest.approx(expected, abs=1e-3)


def test_a_bootstrap_tree_counts_each_copy_of_a_patient():
    data, copies = SurvivalTreeFitter(cp=1).fit_study(STUDY).data_, np.arange(400) % 3
    stump, rows = data.grow(copies, min_leaf=400), np.repeat(np.arange(400), copies)
    expected = kaplan_meier(data.time[rows], data.event[rows]).at(TIMES)
    assert data.leaf_survival(stump, copies, data.x[:1], TIMES)[:, 0] == pytest.approx(expected)


@pytest.mark.parametrize("fitter", [BaggedTreesFitter, RandomSurvivalForestFitter])
def test_forests_find_an_interaction_and_the_covariates_in_it(fitter):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((1500, 4)), columns=list("abcd"))
    time = rng.exponential(np.where((table.a > 0.5) & (table.b > 0.5), 0.5, 4))
    model = fitter(trees=60, min_leaf=25).fit(
        table.assign(time=time.clip(0, 3), event=time < 3), "time", "event"
    )
    patients = {"a": [0.8, 0.2], "b": [0.8, 0.8], "c": [0.5, 0.5], "d": [0.5, 0.5]}
    assert model.predict_survival_function(patients, [1]).to_numpy()[0] == pytest.approx(
        np.exp([-2, -0.25]), abs=0.1
    )
    assert model.importance_[["a", "b"]].min() > 10 * model.importance_[["c", "d"]].abs().max()


def test_a_bootstraps_copies_of_a_patient_share_a_tuning_fold(target):
    cohort = SurvivalTreeFitter(cp=1).fit(target, "time", "event").study_.target
    sample = cohort.subset(np.random.default_rng(0).integers(0, 686, 686))
    for fold in tuning_folds(sample, 10, 0):
        assert not set(sample.rows[fold]) & set(sample.rows[~fold])

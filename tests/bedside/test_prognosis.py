from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from transcox_core import CoxFitter, InputError, TransCoxFitter
from transcox_core.models.bedside.explanation import explain
from transcox_core.numerics.curves import aalen_johansen, kaplan_meier
from transcox_core.numerics.hazards import HazardModel
from transcox_core.numerics.incidence import Incidence, mean_gradient
from transcox_core.reporting.bedside.nomogram import nomogram

FIVE_YEARS = 5 * 365.25
OLD = {"age": 75, "stage": 1}


def test_incidence_of_level_hazards_by_hand():
    """With rates a and b, the incidence is a / (a + b) × (1 − exp(−(a + b) t))."""
    own, other = (
        HazardModel(np.zeros(1), np.zeros(1), np.array(times), rate * np.array(times))
        for rate, times in ((0.1, [3.0, 10.0]), (0.3, [1.0, 7.0, 10.0]))
    )
    times = np.array([5.0, 0.0, 10.0])
    risks = Incidence([own, other], times).risk(np.array([[2.0], [1.0]]))
    assert_allclose(risks[:, 0], 0.2 / 0.5 * (1 - np.exp(-0.5 * times)))


@pytest.mark.parametrize("start", [0.0, 2.5])
def test_slopes_match_finite_differences(competing_model, start):
    models, times = competing_model.causes_.estimates, np.array([4.0, 15.0])
    x, weights = np.array([[80.0, 1.0], [55.0, 0.0]]), np.array([0.3, 0.7])

    def scores(models):
        return np.array([each.relative_hazard(x) for each in models])

    slopes = Incidence(models, times, start).slopes(scores(models))[1]
    for cause, hazards in enumerate(models):
        gradient = mean_gradient(hazards, x, weights, slopes[cause])
        for column, step in enumerate(1e-6 * np.eye(gradient.shape[1])):
            ends = []
            for move in (step, -step):
                cells = np.diff(hazards.cumulative, prepend=0) * np.exp(move[2:])
                moved = list(models)
                moved[cause] = replace(
                    hazards, coefficients=hazards.coefficients + move[:2], cumulative=cells.cumsum()
                )
                ends.append(Incidence(moved, times, start).risk(scores(moved)) @ weights)
            assert_allclose(gradient[:, column], (ends[0] - ends[1]) / 2e-6, atol=1e-6)


def test_incidence_follows_aalen_johansen_and_the_truth(competing_model):
    target, times = competing_model.study_.target, np.array([3.0, 8.0, 15.0])
    observed = aalen_johansen(target.time, target.event, target.competing).at(times)
    assert_allclose(competing_model.risk(target.x, times).mean(axis=1), observed, atol=0.025)
    assert 1 - kaplan_meier(target.time, target.event).at(15.0) > observed[-1] + 0.1
    own, other = 0.05 * np.exp(0.7), 0.04 * np.exp(0.8)
    patient = competing_model.prognosis(OLD)
    for cause, rate in (("event", own), ("competing", other), ("either", own + other)):
        truth = rate / (own + other) * (1 - np.exp(-(own + other) * times))
        risk = patient.risk(times, cause)
        assert_allclose(risk.value, truth, atol=0.04)
        assert (risk.lower < truth).all() and (truth < risk.upper).all()
    assert patient.median().lower < np.log(2) / (own + other) < patient.median().upper


def test_one_risk_by_every_road(model, patient, competing_model):
    for fitted, values, times in ((model, patient, [365, FIVE_YEARS]), (competing_model, OLD, [2, 10])):
        own, scores = fitted.prognosis(values), fitted.score_patients(values, times).iloc[0]
        assert_allclose(own.risk(times).value, fitted.predict_risk(values, times)[0])
        for part, estimate in zip(("risk_", "lower_", "upper_"), own.risk(times), strict=True):
            assert_allclose(scores.filter(like=part).astype(float), estimate)
        # A start just after zero takes the general road, by gradients.
        assert_allclose(own.risk(times, after=1e-9), own.risk(times), atol=1e-7)
    lower, upper = model.predict_survival_interval(patient, [FIVE_YEARS])
    assert_allclose(model.prognosis(patient).risk(FIVE_YEARS)[1:], [1 - upper[0], 1 - lower[0]])


def test_difference_interval_matches_draws_from_the_uncertainty(model, patient):
    plain = model.prognosis(patient)
    treated = plain.changed({"Hormone therapy": "Yes"})
    x, ends = np.vstack((treated.x, plain.x)), []
    for each in model.cause_.uncertainties:
        hazards, terms = each.model, x.shape[1]
        draws = np.random.default_rng(0).multivariate_normal(
            np.zeros(len(each.covariance)), each.covariance, 20_000
        )
        baseline = hazards.baseline(FIVE_YEARS) * np.exp(
            draws[:, terms:] @ each.cell_shares(np.array([FIVE_YEARS]))[0]
        )
        free = np.exp(-baseline * np.exp((x - hazards.centre) @ (hazards.coefficients + draws[:, :terms]).T))
        gaps = free[1] - free[0]
        ends += [gaps.mean() - each.z * gaps.std(), gaps.mean() + each.z * gaps.std()]
    gap, lower, upper = treated.difference(plain, FIVE_YEARS).at(0)
    assert gap == pytest.approx(np.subtract(*model.risk(x, [FIVE_YEARS])[0]))
    assert_allclose([lower, upper], [min(ends), max(ends)], atol=0.02)
    assert_allclose(plain.difference(plain, FIVE_YEARS), 0)


def test_summaries_of_the_survival_curve(model, patient):
    own, days = model.prognosis(patient), np.arange(1827.0)
    curve = model.predict_survival_function(patient, days)[0].to_numpy()
    mean, median = own.restricted_mean(1826), own.median()
    assert mean.value == pytest.approx(np.trapezoid(curve), abs=0.5)
    assert median.value == pytest.approx(np.argmax(curve < 0.5), abs=2)
    assert mean.lower < mean.value < mean.upper and median.lower < median.value < median.upper
    assert own.risk(1826, after=730).value == pytest.approx(1 - curve[1826] / curve[730])
    well = own.changed(
        {"Positive nodes": 1, "Tumour size": "≤20", "Grade": "1 or 2", "Hormone therapy": "Yes"}
    )
    assert well.median().value == np.inf


def test_coming_through_updates_what_is_unknown(competing_model):
    unknown = competing_model.prognosis({"age": None, "stage": None})
    early, late = unknown.risk([6, 15]).value
    assert unknown.risk(15, after=6).value == pytest.approx(
        (late - early) / (1 - unknown.risk(6, "either").value)
    )


@pytest.mark.parametrize("ask", ["risk", "restricted_mean", "risk_range"])
def test_nothing_past_follow_up(model, patient, ask):
    with pytest.raises(InputError, match="follow-up"):
        getattr(model.prognosis(patient), ask)(model.follow_up_ + 1)


def test_unknown_input_follows_the_other_inputs(model, patient):
    def postmenopausal(age):
        own = model.prognosis(patient | {"Age": age, "Postmenopausal": None})
        assert own.unknown == ["Postmenopausal"]
        return own.weights @ own.x[:, model.encoding_.slices["Postmenopausal"].start]

    assert postmenopausal(35) < 0.02 < postmenopausal(51) < 0.98 < postmenopausal(70)
    risks = [model.predict_risk(patient | {"Grade": grade}, 1826).iloc[0, 0] for grade in ("1 or 2", "3")]
    assert min(risks) < model.prognosis(patient | {"Grade": None}).risk(1826).value < max(risks)


def test_all_unknown_is_the_cohorts_mean_risk(model, patient, example):
    mean = model.predict_risk(example.target, 1826).mean(axis=None)
    assert model.prognosis(dict.fromkeys(patient)).risk(1826).value == pytest.approx(mean, abs=0.01)


def test_what_if_leaves_the_unknown_as_likely_as_it_was(model, patient):
    own = model.prognosis(patient | {"Positive nodes": None})
    nodes = model.encoding_.slices["Positive nodes"].start
    smaller = own.changed({"Tumour size": "≤20"})
    assert smaller.weights @ smaller.x[:, nodes] == own.weights @ own.x[:, nodes]
    assert smaller.risk(1826).value < own.risk(1826).value


def test_indicator_columns_that_exclude_each_other(target, source):
    model = TransCoxFitter().fit(target, "time", "event", source, warn=False)
    patient = model.setting_.case_mix.typical | {"size_20_50": 1}
    assert model.prognosis(patient | {"size_over_50": None}).x[:, 2].tolist() == [0]
    assert "both" in model.prognosis(patient | {"size_over_50": 1}).cautions[0]
    unsure = model.prognosis(patient | {"size_20_50": 0, "size_over_50": None})
    assert unsure.changed({"size_20_50": 1}).x[:, 2].tolist() == [0]
    with pytest.raises(InputError, match="must be 0 or 1"):
        model.prognosis(patient | {"hormone": 2})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"Age": -3}, "'Age' is -3, which is impossible"),
        ({"Age": 150}, "must be from 0 to 120"),
        ({"Positive nodes": -1}, "'Positive nodes'"),
        ({"Grade": "7"}, "not one of its levels"),
        ({"Age": "old"}, "not a finite number"),
        ({"Positive nodes": "Yes"}, "not a finite number"),
    ],
)
def test_impossible_values_are_refused(model, patient, change, message):
    with pytest.raises(InputError, match=message):
        model.prognosis(patient | change)


def test_questions_without_one_answer_are_refused(model, patient, competing_model):
    own = model.prognosis(patient)
    with pytest.raises(InputError, match="same model"):
        own.difference(competing_model.prognosis(OLD), 5)
    with pytest.raises(InputError, match="cause must be"):
        own.risk(365, "death")
    with pytest.raises(InputError, match="one time"):
        own.risk(1000, after=[365, 730])
    with pytest.raises(InputError, match="fit the model first"):
        TransCoxFitter().score_patients(patient, 365)


def test_a_misspelt_covariate_is_not_taken_for_unknown(model, patient):
    patient["Agee"] = patient.pop("Age")
    with pytest.raises(InputError, match="no value for 'Age'"):
        model.prognosis(patient)


def test_values_beyond_the_cohorts_are_marked(model, patient, example):
    assert model.prognosis(patient | {"Age": 95}).cautions == [
        "'Age' is 95, outside what the cohorts held (24 to 90)"
    ]
    everyone = model.score_patients(pd.concat([example.target, example.source]), 365)
    assert not everyone["caution"].str.contains("outside").any() and (everyone["problem"] == "").all()
    followed = example.target["Follow-up (days)"]
    assert model.setting_.at_risk(FIVE_YEARS) == (followed >= FIVE_YEARS).sum()
    assert model.setting_.few_at_risk(7 * 365.25) and not model.setting_.few_at_risk(FIVE_YEARS)


def test_rows_that_cannot_be_scored_keep_their_place(model, patient):
    changes = [{}, {"Age": None}, {"Grade": "IV"}, {"Age": -1}, {"Age": 99}]
    table = pd.DataFrame([patient | change for change in changes], index=list("aabcd"))
    scores = model.score_patients(table, [365, 1825])
    assert list(scores.index) == list("aabcd")
    assert scores["risk_1825"].isna().tolist() == [False, True, True, True, False]
    for problem, expected in zip(scores["problem"][1:4], ("missing", "levels", "impossible"), strict=True):
        assert expected in problem
    assert "outside" in scores["caution"].iloc[4]
    assert model.score_patients(table[1:3], 365)["risk_365"].isna().all()


def test_contributions_add_up_and_rank_the_patient(model, patient, example, competing_model):
    explanation = explain(model.prognosis(patient), 1826)
    parts = explanation.contributions
    assert parts["risk"]["Hormone therapy"] == 0 < parts["risk"]["Tumour size"]
    assert parts["hazard ratio"]["Grade"] == pytest.approx(np.exp(model.params_["Grade=3"]))
    # To first order a covariate's share of the gap is its share of the log hazard ratio.
    shares = np.log(parts["hazard ratio"]) / np.log(parts["hazard ratio"]).sum()
    assert_allclose(parts["risk"], shares * (explanation.risk - explanation.typical_risk), atol=1e-4)
    everyone = model.predict_risk(example.target, 1826).iloc[0]
    assert explanation.share_below == pytest.approx((everyone < explanation.risk).mean(), abs=0.03)
    explanation = explain(competing_model.prognosis(OLD), 15)
    assert explanation.contributions["risk"]["age"] < 0  # The old die of something else first.
    everyone = competing_model.risk(competing_model.study_.target.x, [15])
    assert explanation.share_below == pytest.approx((everyone < explanation.risk).mean(), abs=0.05)


def test_nomogram_points_give_the_risk(model, patient):
    own = model.prognosis(patient)
    chart = nomogram(own, 1826)
    assert max(scale.points.max() for scale in chart.scales) == pytest.approx(100)
    assert all(scale.points.min() == 0 for scale in chart.scales)
    assert chart.points_for(own.risk(1826).value) == pytest.approx(chart.total)


def test_comparators_average_over_the_same_unknowns(model, patient):
    alone = CoxFitter().fit_study(model.study_)
    own = model.prognosis(patient | {"Grade": None})
    risks = [alone.predict_risk(patient | {"Grade": grade}, 1826).iloc[0, 0] for grade in ("1 or 2", "3")]
    assert own.risk_under(alone, 1826) == pytest.approx(own.weights @ risks)


def test_a_long_table_scores_as_its_parts_do(target, source, monkeypatch):
    model = TransCoxFitter().fit(target, "time", "event", source)
    patients = target.assign(age=target["age"].mask(target.index % 90 == 0), nodes=target["nodes"] * 2)
    patients["nodes"] = ["2,5", *(f"{nodes},000" for nodes in patients["nodes"][1:])]
    whole = model.score_patients(patients, [365, 1825])
    monkeypatch.setattr("transcox_core.models.bedside.batch.ROWS_AT_ONCE", 100)
    pd.testing.assert_frame_equal(model.score_patients(patients, [365, 1825]), whole)
    assert whole["risk_365"].isna().equals(patients["age"].isna())

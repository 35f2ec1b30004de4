"""Measures against R (survival 3.5, riskRegression; see measures_reference.R), hand work and brute force."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from transcox_core.evaluation.accuracy import (
    brier_score,
    integrated_brier_score,
    net_benefit,
    prediction_error,
)
from transcox_core.evaluation.calibration import calibration_slope, observed_over_expected, observed_risk
from transcox_core.evaluation.discrimination import auc, harrell_c, uno_c
from transcox_core.evaluation.outcomes import Outcomes

GBSG = pd.read_csv(Path(__file__).parents[1] / "data" / "target.csv")
INDEX = np.round(GBSG.iloc[:, 2:].to_numpy() @ [0.008, 0.3, 0.5, 0.3, 0.06, -0.3], 6)
HORIZON = 1800.5


def risk_by(time):
    return -np.expm1(-time / 7000 * np.exp(INDEX))


def gbsg(competing=False):
    other = (GBSG.event == 1) & (np.arange(1, 687) % 3 == 0) & competing
    return Outcomes(GBSG.time, (GBSG.event == 1) & ~other, other)


@pytest.mark.parametrize(
    ("measure", "competing", "horizon", "value", "error", "tolerance"),
    [
        (harrell_c, False, np.inf, 0.6537250511, 0.0166952186, 1e-6),
        (harrell_c, False, HORIZON, 0.6541200137, 0.0168980652, 1e-6),
        (uno_c, False, HORIZON, 0.6425699112, 0.0163870159, 1e-4),
        (brier_score, False, HORIZON, 0.21783380657, 0.00618272631, 1e-6),
        (brier_score, True, HORIZON, 0.22106821634, 0.00651986896, 1e-6),
        (auc, False, HORIZON, 0.7134811030, 0.0265657838, 1e-6),
        (auc, True, HORIZON, 0.6748087826, 0.0273408608, 1e-6),
        (calibration_slope, False, HORIZON, 0.884038590, 0.143742041, 1e-6),
        (calibration_slope, True, HORIZON, 0.801035186, 0.138169366, 1e-4),
    ],
)
def test_measures_and_their_errors_match_r(measure, competing, horizon, value, error, tolerance):
    estimate = measure(gbsg(competing), risk_by(HORIZON), horizon)
    assert estimate.value == pytest.approx(value, abs=tolerance)
    assert estimate.standard_error == pytest.approx(error, rel=0.01)


@pytest.mark.parametrize(("competing", "value"), [(False, 0.155576751), (True, 0.138143923)])
def test_integrated_brier_score_matches_r(competing, value):
    times = np.array([300.5, 600.5, 1200.5, HORIZON])
    estimate = integrated_brier_score(gbsg(competing), np.array([risk_by(t) for t in times]), times)
    assert estimate.value == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize(
    ("competing", "value", "error"), [(False, 0.492929809, 0.022395413), (True, 0.3259042470, 0.0204118648)]
)
def test_observed_risk_is_kaplan_meier_or_aalen_johansen(competing, value, error):
    estimate = observed_risk(gbsg(competing), HORIZON)
    assert (estimate.value, estimate.standard_error) == pytest.approx((value, error), abs=1e-8)


def test_five_patients_by_hand():
    # One of four is lost at time 2, so those seen later weigh 4/3: weights are 1, 0, 4/3, 4/3, 4/3.
    outcomes = Outcomes(np.array([1, 2, 3, 5, 6]), np.array([1, 0, 1, 1, 0]))
    risk = np.array([0.8, 0.5, 0.4, 0.6, 0.2])
    assert prediction_error(outcomes, risk, 4).value == pytest.approx((0.2 + 4 / 3 * (0.6 + 0.6 + 0.2)) / 5)
    assert observed_over_expected(outcomes, risk, 4).value == pytest.approx((1 + 4 / 3) / 5 / 0.5)
    # At a threshold of 0.25 the first and third are true positives, and the fourth is false at odds 1/3.
    assert net_benefit(outcomes, risk, 4, 0.25).value == pytest.approx((1 + 4 / 3 - 4 / 9) / 5)


def test_follow_up_that_ends_for_everyone_at_the_horizon_still_counts():
    outcomes = Outcomes(np.array([1, 5, 5, 5]), np.array([1, 1, 0, 0]))
    assert brier_score(outcomes, np.full(4, 0.25), 5).value == pytest.approx((0.75**2 + 0.25**2) / 2)
    assert np.isnan(brier_score(outcomes, np.full(4, 0.25), 6).value)


@pytest.mark.parametrize("seed", range(5))
def test_concordance_counts_the_same_pairs_as_a_double_loop(seed):
    rng = np.random.default_rng(seed)
    time, state, risk = (rng.integers(0, top, 60) for top in (9, 3, 7))
    credits = [
        (np.sign(risk[i] - risk[j]) + 1) / 2
        for i in np.flatnonzero((state == 1) & (time <= 6))
        for j in range(60)
        if time[j] > time[i] or state[j] == 2 or (time[j] == time[i] and state[j] == 0)
    ]
    assert harrell_c(Outcomes(time, state == 1, state == 2), risk, 6).value == pytest.approx(np.mean(credits))


@pytest.mark.parametrize("measure", [harrell_c, uno_c, auc])
def test_small_stratified_folds_rank_a_fixed_model_as_the_whole_cohort_does(measure):
    rng = np.random.default_rng(0)
    event = np.arange(40) < 20
    time, risk = rng.uniform(0, 5, 40) + 3 * ~event, rng.random(40) + event
    splits = [10 * repeat + rng.permuted(np.arange(40).reshape(2, 20) % 10, axis=1) for repeat in range(300)]
    folded = Outcomes(np.tile(time, 300), np.tile(event, 300), split=np.ravel(splits))
    whole = measure(Outcomes(time, event), risk, 3).value
    assert measure(folded, np.tile(risk, 300), 3).value == pytest.approx(whole, abs=0.015)


def test_one_risk_for_everyone_ranks_by_chance_and_has_no_slope():
    outcomes = Outcomes(GBSG.time, GBSG.event, split=np.arange(686) % 5)
    risk = 0.4 + outcomes.split / 100
    assert [measure(outcomes, risk, HORIZON).value for measure in (harrell_c, uno_c, auc)] == pytest.approx(
        [0.5] * 3
    )
    assert np.isnan(calibration_slope(outcomes, risk, HORIZON).value)

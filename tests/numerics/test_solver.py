import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from transcox_core.numerics.cox import fit_cox
from transcox_core.numerics.curves import aalen_johansen, kaplan_meier
from transcox_core.numerics.hypotheses import drift_basis
from transcox_core.numerics.likelihoods import PartialLikelihood, TransferLikelihood
from transcox_core.numerics.risk_sets import RiskSets
from transcox_core.numerics.solver import Evaluation, NotConvergedError, minimize

TIME, EVENT, X = np.array([1.0, 2, 3]), np.ones(3, dtype=bool), np.array([[1.0], [0], [1]])


def random_cohort(seed, patients=60, terms=4):
    random = np.random.default_rng(seed)
    x = random.normal(size=(patients, terms))
    time = np.ceil(20 * random.exponential(size=patients) / np.exp(0.5 * x[:, 0]))
    return random, time, random.random(patients) < 0.7, x


def test_cox_by_hand():
    # With r = exp(β) the likelihood is r / (2r + 1) × 1 / (r + 1), which peaks at r² = 1/2.
    ratio = 0.5**0.5
    fit = fit_cox(TIME, EVENT, X)
    assert fit.model.coefficients == pytest.approx([np.log(ratio)], abs=1e-6)
    jumps = [1 / (2 * ratio + 1), 1 / (ratio + 1), 1 / ratio]
    assert fit.model.cumulative_hazard(np.zeros((1, 1)), TIME)[:, 0] == pytest.approx(
        np.cumsum(jumps), abs=1e-6
    )


def test_equation_6_by_hand():
    # β stays 0, so 3, 2 and 1 are at risk.
    # With λξ = 1/2 the jumps are held in [2/7, 2/5], [2/5, 2/3], [2/3, 2].
    reference, penalty = np.array([0.1, 0.5, 3.0]), np.full(3, 0.5)
    likelihood = TransferLikelihood(
        RiskSets.at_event_times(TIME, EVENT), X, np.zeros(1), reference, np.zeros((3, 0))
    )
    solution = minimize(likelihood.loss(penalty), np.zeros(1), l1=np.inf)
    assert likelihood.jumps(solution.point, penalty).hazards == pytest.approx([2 / 7, 0.5, 2])
    assert solution.objective == pytest.approx(-np.log(2 / 7) + (6 / 7 + 1 + 2) + 0.5 * (2 / 7 - 0.1 + 1))


@settings(max_examples=40)
@given(st.integers(0, 10_000), st.sampled_from([0.0, 0.3, 3, 30]), st.sampled_from([0.0, 1, 20, 1000]))
def test_equation_6_meets_its_optimality_conditions(seed, lambda_eta, lambda_xi):
    random, time, event, x = random_cohort(seed)
    risk = RiskSets.at_event_times(time, event)
    cells = len(risk.ends)
    source, reference = (
        random.normal(0, 0.4, 4),
        random.exponential(0.05, cells) * (random.random(cells) < 0.8),
    )
    likelihood = TransferLikelihood(risk, x, source, reference, np.zeros((cells, 0)))
    eta = minimize(likelihood.loss(np.full(cells, lambda_xi)), np.zeros(4), lambda_eta).point
    hazards = likelihood.jumps(eta, np.full(cells, lambda_xi)).hazards

    # The gradients of the full objective, from its definition.
    at_risk, weights = time[:, None] >= risk.ends, np.exp(x @ (source + eta))
    deaths = (event[:, None] & (time[:, None] == risk.ends)).sum(axis=0)
    in_eta = x.T @ (weights * (at_risk @ hazards) - event)
    in_xi = weights @ at_risk - deaths / hazards
    for gradient, value, penalty in ((in_eta, eta, lambda_eta), (in_xi, hazards - reference, lambda_xi)):
        assert gradient[value != 0] == pytest.approx(-penalty * np.sign(value[value != 0]), abs=1e-5)
        assert (np.abs(gradient[value == 0]) <= penalty + 1e-5).all()


@pytest.mark.parametrize("seed", range(3))
def test_derivatives_match_finite_differences(seed):
    random, time, event, x = random_cohort(seed)
    edges = np.linspace(0, time.max() + 1, 9)
    risk = RiskSets.between(edges, time, event)
    transfer = TransferLikelihood(risk, x, np.full(4, 0.1), np.full(8, 0.6), drift_basis(edges[1:]))
    for loss, size in ((PartialLikelihood(risk, x), 4), (transfer.loss(np.full(8, 2.0)), 7)):
        at = loss(random.normal(0, 0.2, size))
        assert at.gradient == pytest.approx(approx_fprime(at.point, lambda b, f=loss: f(b).value), abs=1e-4)
        assert at.hessian == pytest.approx(approx_fprime(at.point, lambda b, f=loss: f(b).gradient), abs=1e-3)


def test_a_loss_with_no_minimum_is_not_a_result():
    with pytest.raises(NotConvergedError):
        minimize(lambda b: Evaluation(b, -b[0], -np.ones(1), np.zeros((1, 1))), np.zeros(1))


def test_curves_by_hand():
    time, event, competing = (
        np.array([1.0, 2, 3, 4, 5]),
        np.array([1, 0, 0, 1, 0], bool),
        np.array([0, 1, 0, 0, 0], bool),
    )
    assert kaplan_meier(time, event).at([0.5, 1, 4]) == pytest.approx([1, 4 / 5, 4 / 5 * 1 / 2])
    assert aalen_johansen(time, event, competing).at([1, 4]) == pytest.approx([1 / 5, 1 / 5 + 3 / 5 * 1 / 2])

"""Against R's survival 3.5.3, and against an independent optimiser."""

import numpy as np
import pytest

from transcox_core import (
    CoxFitter,
    InputError,
    PooledCoxFitter,
    RecalibratedCoxFitter,
    SourceCoxFitter,
    StratifiedCoxFitter,
    TransCoxFitter,
    summarize,
)

# coxph(Surv(time, event) ~ ., ties = "breslow"): coef, se, loglik, and basehaz(centered = FALSE) by time.
# "years" is the target with time = ceiling(time / 365).
R_COX = {
    "target": (
        [-0.00022865, 0.28552424, 0.30784458, 0.3281685, 0.05563104, -0.33978325],
        [0.00598782, 0.14370304, 0.2398764, 0.13234134, 0.00741827, 0.12869188],
        -1753.6005832,
        {365: 0.05159272, 1095: 0.27530177, 1825: 0.46840523},
    ),
    "source": (
        [0.00822726, 0.28626231, 0.54946022, 0.28982005, 0.05729718, -0.29502859],
        [0.00250243, 0.07455041, 0.09570047, 0.07739167, 0.00522848, 0.08113556],
        -7041.0383616,
        {365: 0.04151669, 1095: 0.16683318, 1825: 0.25799465},
    ),
    "years": (
        [-0.00080701, 0.26356648, 0.2441073, 0.25756849, 0.04967696, -0.30695471],
        [0.00596167, 0.14345561, 0.24037856, 0.13234122, 0.00761711, 0.12882325],
        -1807.0900713,
        {1: 0.05285224, 3: 0.2628116, 5: 0.42766603},
    ),
    "pooled": (
        [0.00698703, 0.29726266, 0.52814584, 0.27772461, 0.05536586, -0.29650772],
        [0.00228608, 0.06559876, 0.08837391, 0.05883012, 0.00413685, 0.06784664],
        -9482.9270003,
        {365: 0.04251188, 1095: 0.18269503, 1825: 0.28693431},
    ),
    "stratified": (
        [0.00713566, 0.2927432, 0.52314749, 0.30794349, 0.05566787, -0.31063681],
        [0.00230481, 0.06588439, 0.08842084, 0.06677969, 0.00416168, 0.06861407],
        -8796.4854201,
        {},
    ),
}
# The minimum of equation 6, which L-BFGS-B over all of (η, ξ) reached too.
# λη, λξ, objective, coefficients, zeros in η, zeros in ξ.
PUBLISHED = [
    (1, 1, 2011.6489098, [0.00061373, 0.28962565, 0.35558462, 0.31473263, 0.05513649, -0.32459067], 0, 0),
    (10, 10, 2015.916812, [0.00543982, 0.28626231, 0.54946022, 0.28982005, 0.0530125, -0.29502859], 4, 1),
    (20, 400, 2085.257685, [0.01050268, 0.28626231, 0.54946022, 0.28982005, 0.05371661, -0.29502859], 4, 81),
]


@pytest.mark.parametrize("case", R_COX)
def test_cox_matches_r(case, target, source):
    fitter = {"pooled": PooledCoxFitter, "stratified": StratifiedCoxFitter}.get(case, CoxFitter)(
        as_recorded=case == "years"
    )
    rows = {"source": source, "years": target.assign(time=np.ceil(target["time"] / 365))}.get(case, target)
    model = fitter.fit(
        rows, "time", "event", source if case in ("pooled", "stratified") else None, warn=False
    )
    coefficients, errors, log_likelihood, baseline = R_COX[case]
    assert model.params_.tolist() == pytest.approx(coefficients, abs=1e-6)
    assert model.summary["se(coef)"].tolist() == pytest.approx(errors, abs=1e-6)
    assert model.log_likelihood_ == pytest.approx(log_likelihood, abs=1e-6)
    for time, hazard in baseline.items():
        survival = model.predict_survival_function(target.head(1) * 0, [time])
        assert -np.log(survival.iloc[0, 0]) == pytest.approx(hazard, abs=1e-6)


def test_survival_interval_matches_r(target):
    # summary(survfit(fit, target[1:2, ], conf.type = "log-log", ctype = 1), times = c(365, 1825))
    lower, upper = (
        CoxFitter().fit(target, "time", "event").predict_survival_interval(target.head(2), [365, 1825])
    )
    assert lower.T.to_numpy().ravel() == pytest.approx([0.9210261, 0.5065005, 0.7677353, 0.1025086], abs=1e-6)
    assert upper.T.to_numpy().ravel() == pytest.approx([0.9612468, 0.6743534, 0.8937919, 0.3416641], abs=1e-6)


def test_source_alone_and_recalibrated_match_r(target, source):
    assert SourceCoxFitter().fit(target, "time", "event", source).params_.tolist() == pytest.approx(
        R_COX["source"][0], abs=1e-6
    )
    # coxph of the target on the source's linear predictor.
    assert RecalibratedCoxFitter().fit(target, "time", "event", source).slope_ == pytest.approx(
        0.9143103, abs=1e-6
    )


@pytest.mark.parametrize(
    ("lambda_eta", "lambda_xi", "objective", "coefficients", "zero_eta", "zero_xi"), PUBLISHED
)
def test_published_optimum(lambda_eta, lambda_xi, objective, coefficients, zero_eta, zero_xi, target, source):
    model = TransCoxFitter(lambda_eta, lambda_xi, as_published=True).fit(target, "time", "event", source)
    assert model.objective_ == pytest.approx(objective, abs=1e-5)
    assert model.params_.tolist() == pytest.approx(coefficients, abs=1e-6)
    assert ((model.eta_ == 0).sum(), (model.xi_ == 0).sum(), len(model.xi_)) == (zero_eta, zero_xi, 270)


def test_the_penalties_run_from_the_target_alone_to_the_source_unchanged(target, source):
    for penalty, case in ((0, "target"), (np.inf, "source")):
        model = TransCoxFitter(penalty, penalty).fit(target, "time", "event", source)
        coefficients, _, _, baseline = R_COX[case]
        assert model.params_.tolist() == pytest.approx(coefficients, abs=1e-3)
        survival = model.predict_survival_function(target.head(1) * 0, list(baseline))[0]
        assert survival.tolist() == pytest.approx(np.exp(-np.array(list(baseline.values()))), abs=0.01)


def test_whole_years_give_the_survival_that_days_give(target):
    years = target.assign(time=np.ceil(target["time"] / 365.25))
    in_days = (
        CoxFitter().fit(target, "time", "event").predict_survival_function(target, 365.25 * np.arange(1, 6))
    )
    recorded = [
        (years, None),
        (years.assign(time=years["time"] - 1), None),  # completed years
        (years.assign(time=years["time"].mask(years.index == 1, 0)), None),  # one death on the first day
        (target.assign(time=np.round(target["time"] / 365.25)), "nearest"),
    ]
    for rows, rounding in recorded:
        model = CoxFitter().fit(rows, "time", "event", time_rounding=rounding, warn=False)
        in_years = model.predict_survival_function(target, np.arange(1, 6))
        assert in_years.mean(axis=1).to_numpy() == pytest.approx(in_days.mean(axis=1).to_numpy(), abs=0.02)


def test_comparators_that_cannot_be_estimated_say_why(target, source):
    with pytest.raises(InputError, match="'hormone' has no finite effect"):
        CoxFitter().fit(target.assign(event=target["event"] * (1 - target["hormone"])), "time", "event")
    with pytest.raises(InputError, match="from 3 events"):
        CoxFitter().fit(target.assign(event=(target.index < 3) * 1), "time", "event")
    with pytest.raises(InputError, match="source's rows"):
        PooledCoxFitter().fit(target, "time", "event", summarize(source, "time", "event"))
    untreated = CoxFitter().fit(target[target["hormone"] == 0], "time", "event", source, warn=False)
    with pytest.raises(InputError, match="'hormone'"):
        untreated.predict_survival_function(target, [365])

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from transcox_core import CoxFitter, DataWarning, InputError, TransCoxFitter, summarize
from transcox_core.reporting.model_text import borrowing_sentences
from transcox_core.simulation.scenarios import SAME

TIMES = np.array([365, 1095, 1825])
MODES = {"automatic": {}, "given": {"lambda_eta": 5, "lambda_xi": 50}, "tuned": {"lambda_xi": 500}}
CHANGES = {
    "units and origin": lambda rows: rows.assign(age=2020 - rows["age"] / 10, nodes=rows["nodes"] * 1e6),
    "which level is 1": lambda rows: rows.assign(hormone=1 - rows["hormone"]),
    "words for levels": lambda rows: rows.assign(hormone=np.where(rows["hormone"], "a", "b")),
    "time unit": lambda rows: rows.assign(time=rows["time"] / 365.25),
    "order": lambda rows: rows.sample(frac=1, random_state=0).iloc[:, ::-1],
}


def fit(target, source, mode=None, **options):
    return TransCoxFitter(**(mode or {})).fit(target, "time", "event", source, warn=False, **options)


def sized(rows):
    size = np.select([rows["size_20_50"] == 1, rows["size_over_50"] == 1], ["medium", "large"], "small")
    return rows.drop(columns=["size_20_50", "size_over_50"]).assign(size=size)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("change", CHANGES)
def test_predictions_do_not_depend_on_how_data_is_written(mode, change, target, source):
    target, times = target.head(250), TIMES / 365.25 if change == "time unit" else TIMES
    changed = CHANGES[change](target)
    before, after = fit(target, source, MODES[mode]), fit(changed, CHANGES[change](source), MODES[mode])
    for predict in ("predict_survival_function", "predict_survival_interval"):
        expected, found = (
            getattr(before, predict)(target, TIMES),
            getattr(after, predict)(changed.sort_index(), times),
        )
        assert np.array(found) == pytest.approx(np.array(expected), abs=1e-4)


def test_a_summary_with_another_reference_level_lends_the_same_model(target, source):
    models = [
        fit(
            sized(target),
            summarize(sized(source), "time", "event", reference_levels={"size": level}),
            reference_levels={"size": "small"},
        )
        for level in ("small", "large")
    ]
    assert models[1].params_.to_numpy() == pytest.approx(models[0].params_.to_numpy(), abs=1e-6)
    assert models[1].source_params_["size=large"] == pytest.approx(0.5494602, abs=1e-6)  # R's


def test_a_misleading_source_gets_no_weight(target, source):
    covariates = source.columns[2:]
    misleading = pd.concat([source] * 3)
    misleading[covariates] = misleading[covariates].max() - misleading[covariates]
    both, alone = fit(target, [misleading, source]), fit(target, source)
    assert both.source_weights_.tolist() == pytest.approx([0, 1], abs=0.02)
    assert both.params_.to_numpy() == pytest.approx(alone.params_.to_numpy(), abs=0.01)
    assert "of no use" in borrowing_sentences(fit(target, misleading))[0]


def test_the_effect_that_differs_is_found(target, source):
    model = fit(target, source.assign(hormone=1 - source["hormone"]))
    assert model.differs_["hormone"] > 0.95 and model.differs_.drop("hormone").max() < 0.5
    assert "Probably differs here: hormone." in borrowing_sentences(model)


@pytest.mark.parametrize("mode", MODES)
def test_a_covariate_that_only_the_target_has_is_learned_there(mode, target, source):
    model = fit(target, source.drop(columns="nodes"), MODES[mode], covariates=list(target.columns[2:]))
    assert model.params_["nodes"] == pytest.approx(0.0556, abs=0.005)  # R's, for the target alone
    assert np.isnan(model.differs_["nodes"])


@pytest.mark.parametrize("mode", MODES)
def test_a_level_that_only_the_source_has_is_borrowed(mode, target, source):
    rows = sized(target)
    model = fit(rows[rows["size"] != "large"], sized(source), MODES[mode], reference_levels={"size": "small"})
    assert model.params_["size=large"] == pytest.approx(0.549, abs=0.08)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("lent", ["no baseline", "two years"])
def test_where_the_source_has_no_baseline_it_is_the_targets_own(mode, lent, target, source):
    early = source.assign(
        time=source["time"].clip(upper=730), event=source["event"] * (source["time"] <= 730)
    )
    summary = summarize(early, "time", "event", time_unit="days")
    if lent == "no baseline":
        summary = replace(summary, effects=replace(summary.effects, baseline=None))
    survival = fit(target, summary, MODES[mode], time_unit="days").predict_survival_function(target, [1825])
    assert survival.mean(axis=None) == pytest.approx(0.492, abs=0.03)  # Kaplan–Meier


def test_three_events_give_a_curve_that_keeps_falling(target, source):
    few = target.head(40).copy()
    few.loc[few["time"] > few.loc[few["event"] == 1, "time"].nsmallest(3).max(), "event"] = 0
    for mode in ({}, MODES["given"]):
        survival = fit(few, source, mode).predict_survival_function(few.head(1), TIMES)[0]
        assert (np.diff(survival) < -0.001).all()


def test_a_separating_covariate_is_named_and_stays_finite(target, source):
    separated = target.head(80).assign(event=lambda rows: rows["event"] * (1 - rows["hormone"]))
    with pytest.warns(DataWarning, match="separated by 'hormone'"):
        model = TransCoxFitter().fit(separated, "time", "event", source)
    assert -4 < model.params_["hormone"] < -0.3


def test_intervals_hold_the_estimate_and_beat_the_target_alone(target, source):
    target = target.head(250)
    model = fit(target, source)
    lower, upper = model.predict_survival_interval(target, TIMES)
    survival = model.predict_survival_function(target, TIMES)
    assert ((lower < survival) & (survival < upper)).all(axis=None)
    low, high = CoxFitter().fit(target, "time", "event").predict_survival_interval(target, TIMES)
    assert (upper - lower).mean(axis=None) < 0.95 * (high - low).mean(axis=None)


def test_refusals(target, source):
    model = fit(target, source)
    with pytest.raises(InputError, match="follow-up"):
        model.predict_survival_function(target, [target["time"].max() + 1])
    with pytest.raises(InputError, match="zero or more"):
        model.predict_survival_interval(target, [-1])
    with pytest.raises(InputError, match="lambda_xi"):
        TransCoxFitter(1, float("nan"))
    with pytest.raises(InputError, match="'age' seems to be on another scale"):
        fit(target.assign(age=target["age"] * 365), source, MODES["given"])
    with pytest.raises(InputError, match="needs a source"):
        fit(target, None)


def test_refitting_leaves_nothing_of_the_last_fit(target, source):
    model = fit(target, source)
    first = model.summary
    model.fit(target.head(100), "time", "event", source)
    pd.testing.assert_frame_equal(model.summary, fit(target.head(100), source).summary)
    assert not first.equals(model.summary)


def test_published_tuning_takes_the_lowest_bic(target, source):
    def bic(model):
        penalties = model.penalties_
        loss = (
            model.objective_ - penalties.eta * model.eta_.abs().sum() - penalties.xi * model.xi_.abs().sum()
        )
        return ((model.eta_ != 0).sum() + (model.xi_ != 0).sum()) * np.log(200) + 2 * loss

    rows = target.head(200)
    others = [
        {"lambda_eta": eta, "lambda_xi": xi, "as_published": True}
        for eta in (0.1, 1, 10)
        for xi in (0.1, 1, 10)
    ]
    assert (
        bic(fit(rows, source, {"as_published": True}))
        <= min(bic(fit(rows, source, mode)) for mode in others) + 1e-3
    )


@pytest.mark.parametrize(
    ("penalty", "errors"), [(0, [0.00599, 0.1437, 0.1287]), (np.inf, [0.00250, 0.0746, 0.0811])]
)
def test_bootstrap_gives_each_cohorts_own_errors_at_the_ends(penalty, errors, target, source):
    # R's standard errors for the target alone and for the source alone.
    table = fit(target, source, {"lambda_eta": penalty, "lambda_xi": penalty}).bootstrap(300, seed=1)
    assert table.loc[["age", "size_20_50", "hormone"], "se(coef)"].tolist() == pytest.approx(errors, rel=0.2)


def test_bootstrap_repeats_and_counts_failures(target, source):
    model = fit(target.head(30).assign(event=[1, 1] + [0] * 28), source)
    table = model.bootstrap(60, seed=3)
    pd.testing.assert_frame_equal(table, model.bootstrap(60, seed=3, n_jobs=2))
    assert table["failed"].iloc[0] > 0 and (table["failed"] + table["resamples"] == 60).all()


def test_a_source_cut_short_is_not_taken_for_another_time_unit(target, source):
    brief = source.assign(time=source["time"].clip(upper=90), event=source["event"] * (source["time"] <= 90))
    assert fit(source, brief).follow_up_ == source["time"].max()
    with pytest.raises(InputError, match="time unit"):
        fit(target, source.assign(time=source["time"] / 30.4))


@pytest.mark.parametrize("lambda_xi", [0.1, 1])
@pytest.mark.parametrize("seed", range(3))
def test_a_large_target_with_almost_no_penalty_converges_to_its_own_cox_model(seed, lambda_xi):
    study = SAME.with_target(patients=20_000).draw(seed)
    model, alone = TransCoxFitter(0, lambda_xi, 0).fit_study(study), CoxFitter().fit_study(study)
    assert model.params_.to_numpy() == pytest.approx(alone.params_.to_numpy(), abs=1e-3)

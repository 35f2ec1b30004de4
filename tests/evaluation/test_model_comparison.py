from functools import partial

import numpy as np
import pandas as pd
import pytest

from transcox_core import (
    BaggedTreesFitter,
    CoxFitter,
    InputError,
    RandomSurvivalForestFitter,
    TransCoxFitter,
    compare_models,
    judge,
    prepare_study,
    summarize,
)
from transcox_core.evaluation.calibration_groups import calibration_groups
from transcox_core.evaluation.candidates import candidates
from transcox_core.evaluation.decision_curves import ACT_ON_ALL, decision_curves
from transcox_core.evaluation.learning import learning_curve
from transcox_core.evaluation.subgroups import subgroups
from transcox_core.numerics.curves import aalen_johansen, kaplan_meier
from transcox_core.reporting.validation_text import comparison_cautions, verdict_statement

EFFECTS = np.array([0.6, -0.5, 0.4, 0.3, 0, 0, 0, 0])


def draw(patients, effects=EFFECTS, seed=0, rate=1.0, other_deaths=0.0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(patients, len(effects)))
    lost, died = rng.uniform(0, 4, patients), rng.exponential(1 / max(other_deaths, 1e-9), patients)
    times = np.array([lost, rng.exponential(np.exp(-x @ effects) / rate), died])
    return pd.DataFrame(x).add_prefix("x").assign(time=times.min(axis=0), event=times.argmin(axis=0))


def study_of(target, source, **options):
    return prepare_study(target, "time", "event", source, warn=False, **options)


@pytest.fixture(scope="module")
def study():
    return study_of(draw(120), draw(3000, seed=1))


@pytest.fixture(scope="module")
def comparison(study):
    return compare_models(study, horizon=1)


@pytest.mark.parametrize(("method", "repeats"), [("cross_validation", 1), ("bootstrap", 3)])
def test_pure_noise_gives_every_model_a_c_near_a_half(method, repeats):
    models = candidates() | {
        "bagging": partial(BaggedTreesFitter, 15),
        "forest": partial(RandomSurvivalForestFitter, 15),
    }
    noise = np.zeros(5)
    studies = (study_of(draw(300, noise, seed), draw(500, noise, 100 + seed)) for seed in range(3))
    tables = [
        compare_models(s, models, 1, method, folds=3, repeats=repeats).table("harrell_c") for s in studies
    ]
    mean = pd.concat(tables).groupby("model").estimate.mean()
    assert len(mean) == len(models)
    assert list(mean) == pytest.approx([0.5] * len(models), abs=0.05)  # a standard error is 0.014


def test_every_model_is_refitted_to_the_same_stratified_resamples_without_its_test_patients(study):
    seen = {"first": [], "second": []}

    class Spy(CoxFitter):
        def __init__(self, name):
            super().__init__()
            self.name = name

        def risk(self, x, times):
            seen[self.name].append((set(self.study_.target.x[:, 0]), set(x[:, 0]), self.study_.target.events))
            return super().risk(x, times)

    compare_models(study, {name: partial(Spy, name) for name in seen}, repeats=2)
    assert seen["first"] == seen["second"]
    trained, tested, events = zip(*seen["first"][1:], strict=True)
    assert [(len(a | b), len(a & b)) for a, b in zip(trained, tested, strict=True)] == [(120, 0)] * 20
    assert np.ptp(events) <= 1


def width(interval):
    return interval.upper - interval.lower


def test_intervals_narrow_with_patients_but_not_with_repeats(study):
    few, many = (compare_models(study, ["transcox"], 1, repeats=repeats) for repeats in (4, 40))
    large = compare_models(study_of(draw(1920), study.sources[0]), ["transcox"], 1)
    assert width(many.difference("brier", "transcox")) > 0.9 * width(few.difference("brier", "transcox"))
    assert width(large.score("brier", "transcox")) == pytest.approx(
        width(few.score("brier", "transcox")) / 4, rel=0.2
    )
    assert width(few.difference("brier", "transcox")) < width(few.score("brier", "target"))


def test_a_useless_source_is_rarely_declared_better():
    source = summarize(draw(3000, -EFFECTS[:4], seed=1, rate=3), "time", "event")
    studies = (study_of(draw(200, EFFECTS[:4], seed), source) for seed in range(2, 32))
    findings = [judge(compare_models(study, ["transcox"], repeats=2)).finding for study in studies]
    assert findings.count("better") <= 2


def test_verdicts_follow_the_truth():
    many_terms = np.append(EFFECTS, np.zeros(12))
    helped = compare_models(study_of(draw(100, many_terms), draw(3000, many_terms, 1)), repeats=3)
    assert judge(helped).finding == "better"
    unchanged = {"transcox": partial(TransCoxFitter, np.inf, np.inf), "source": candidates()["source"]}
    harmed = compare_models(study_of(draw(200), draw(3000, -EFFECTS, 1)), unchanged, repeats=3)
    assert verdict_statement(judge(harmed), harmed, "1 year").headline == "The target alone did better"
    rare = compare_models(study_of(draw(100, rate=0.05), draw(3000, seed=1, rate=0.05)), repeats=3)
    assert verdict_statement(judge(rare), rare, "1 year").headline == "Too few events to tell"


def test_a_gain_from_shrinkage_is_not_credited_to_a_useless_source():
    effects, unrelated = np.append(EFFECTS, np.zeros(32)), np.random.default_rng(5).normal(0, 0.3, 40)
    study = study_of(draw(150, effects), draw(3000, unrelated, 1))
    fresh = study.read_cohort(draw(3000, effects, 2))
    assert judge(compare_models(study, ["transcox"], validation=fresh)).finding == "better_by_shrinkage"


def test_the_bootstrap_and_cross_validation_agree_with_new_patients():
    study = study_of(draw(600, np.append(EFFECTS, np.zeros(22))), None)
    fresh = study.read_cohort(draw(8000, np.append(EFFECTS, np.zeros(22)), seed=5))
    runs = [{"validation": fresh}, {"repeats": 3}, {"method": "bootstrap", "repeats": 30}]
    truth, *estimates = (
        compare_models(study, [], 1, **run).score("calibration_slope", "target") for run in runs
    )
    assert truth.upper < 0.95
    assert all(estimate.lower < truth.estimate < estimate.upper for estimate in estimates)


def test_a_failing_model_is_reported_and_the_rest_go_on(study):
    class Brittle(CoxFitter):
        def _fit(self, study):
            if 0 not in study.target.rows:
                raise InputError("The first patient is missing.")
            super()._fit(study)

    comparison = compare_models(study, {"brittle": Brittle}, repeats=2)
    assert comparison_cautions(comparison) == [
        "brittle failed on 2 of 20 resamples, and is scored on the rest. The first patient is missing."
    ]
    # The same model on the same resamples: pairing must leave out the reference's two extra ones.
    assert comparison.difference("brier", "brittle") == pytest.approx((0, 0, 0))


def test_models_that_need_rows_say_so_for_a_summary_and_a_short_source_is_scored_while_it_lasts():
    source = (
        draw(2000, seed=1)
        .eval("event = event * (time < 0.8)")
        .assign(time=lambda rows: rows.time.clip(0, 0.8))
    )
    comparison = compare_models(study_of(draw(150), summarize(source, "time", "event")), horizon=1, repeats=1)
    cautions = " ".join(comparison_cautions(comparison))
    assert "Pooled and Stratified. The source's rows are needed" in cautions
    assert "Source alone has no score here" in cautions
    assert np.isnan(comparison.score("brier", "source").estimate)
    assert 0 < comparison.score("brier", "source", 0.6).estimate < 0.25


def test_patients_already_seen_are_caught():
    target = draw(150)
    inside = study_of(target, pd.concat([draw(300, seed=1), target]))
    assert judge(compare_models(inside, repeats=1)).finding == "overlap"
    with pytest.raises(InputError, match="40 patients of the validation cohort are also in the target"):
        compare_models(inside, validation=inside.read_cohort(pd.concat([draw(99, seed=2), target.head(40)])))


def test_coincidences_in_coarse_data_are_not_taken_for_the_same_patients():
    target, source = (draw(n, EFFECTS[:2], seed).apply(np.ceil) for n, seed in ((200, 0), (5000, 1)))
    assert compare_models(study_of(target, source), repeats=1).also_in_source == 0


@pytest.mark.parametrize("record", [np.ceil, np.floor])
def test_whole_years_are_scored_at_whole_years_and_stay_calibrated(record):
    target, source = (
        draw(3000, seed=seed, rate=0.5).assign(time=lambda rows: record(rows.time * 2)) for seed in (0, 1)
    )
    study = study_of(target, source)
    comparison = compare_models(study, horizon=3, folds=3, repeats=1)
    assert set(comparison.times) <= set(range(1, 9))
    assert list(comparison.table("observed_over_expected").estimate) == pytest.approx([1] * 7, abs=0.04)
    with pytest.raises(InputError, match="recorded coarsely"):
        compare_models(study, horizon=2.5)


def test_competing_deaths_are_scored_by_cumulative_incidence():
    target, source = (draw(10_000, seed=seed, other_deaths=0.8) for seed in (0, 1))
    study = study_of(target, source, event_value=1, competing_value=2)
    comparison, cohort = compare_models(study, horizon=1.5, folds=3, repeats=1), study.target
    incidence = aalen_johansen(cohort.time, cohort.event, cohort.competing).at(1.5)
    assert 1 - kaplan_meier(cohort.time, cohort.event).at(1.5) > incidence + 0.15
    assert list(comparison.table("observed_over_expected").estimate) == pytest.approx([1] * 7, abs=0.05)
    groups = calibration_groups(comparison).query("model == 'transcox'")
    assert groups.observed.mean() == pytest.approx(incidence, abs=0.01)
    assert list(groups.observed) == pytest.approx(list(groups.predicted), abs=0.05)


def test_acting_on_everyone_has_the_net_benefit_of_the_observed_risk(study, comparison):
    curves, risk = decision_curves(comparison), 1 - kaplan_meier(study.target.time, study.target.event).at(1)
    assert list(curves[ACT_ON_ALL]) == pytest.approx(
        list(risk - (1 - risk) * curves.index / (1 - curves.index))
    )
    assert curves["transcox"].mean() > curves[ACT_ON_ALL].clip(0).mean()


def test_a_subgroups_score_is_that_of_its_patients_alone(study):
    fresh = study.read_cohort(draw(400, seed=3))
    low, high = subgroups(fresh, "x0").values()
    assert (low.sum(), (low ^ high).all()) == (200, True)
    whole, part = (compare_models(study, horizon=1, validation=c) for c in (fresh, fresh.subset(low)))
    for measure in ("brier", "uno_c", "calibration_slope"):
        assert whole.table(measure, patients=low).to_numpy() == pytest.approx(
            part.table(measure).to_numpy(), nan_ok=True
        )


@pytest.mark.parametrize("mask", [np.ones(125, bool), np.arange(120)])
@pytest.mark.parametrize("ask", [judge, decision_curves, calibration_groups])
def test_a_subgroup_mask_that_does_not_fit_the_cohort_is_refused(comparison, ask, mask):
    with pytest.raises(InputError, match="each of the 120 tested patients"):
        ask(comparison, patients=mask)


def test_a_validation_cohort_that_another_study_read_is_refused(study):
    later = draw(100, seed=3)
    for cohort in (later, study_of(later.iloc[:, ::-1], None).target):
        with pytest.raises(InputError, match="read_cohort"):
            compare_models(study, validation=cohort)


def test_a_source_that_hides_competing_deaths_is_named_as_the_cause():
    study = study_of(draw(120, other_deaths=0.3), draw(300, seed=1), event_value=1, competing_value=2)
    skipped = compare_models(study, horizon=1, folds=2, repeats=1).skipped
    assert all("must mark competing deaths" in skipped[model] for model in ("source", "pooled"))


def test_the_order_of_rows_does_not_change_the_scores(study, comparison):
    shuffled = study.with_target(study.target.subset(np.random.default_rng(0).permutation(120)))
    again = compare_models(shuffled, horizon=1).table("brier").to_numpy()
    assert again == pytest.approx(comparison.table("brier").to_numpy(), abs=1e-6, nan_ok=True)


def test_a_good_source_helps_most_with_few_local_patients(study):
    curve = learning_curve(study, horizon=1).pivot(index="patients", columns="model", values="estimate")
    gain = curve["target"] - curve["transcox"]
    assert list(curve.index[[0, -1]]) == [20, 108]
    assert gain.iloc[0] > 3 * gain.iloc[-1] > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"horizon": 50}, "too few patients are followed"),
        ({"models": ["boosting"]}, "'boosting' is not one of the models"),
        ({"method": "external"}, "goes with a validation cohort"),
        ({"repeats": 0}, "repeats must be"),
    ],
)
def test_bad_settings_are_named(study, options, message):
    with pytest.raises(InputError, match=message):
        compare_models(study, **options)

"""What holds for every model that learns from the target alone."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from transcox_core import InputError, RandomSurvivalForestFitter
from transcox_core.data.cohort import Cohort
from transcox_core.data.encoding import Encoding
from transcox_core.evaluation.candidates import candidates
from transcox_core.models.study import Study

NAMES = "no_covariates lasso ridge adaptive_lasso forward backward best_subset tree"
LEARNERS = {name: candidates()[name] for name in NAMES.split()} | {
    "forest": partial(RandomSurvivalForestFitter, 10)
}


@st.composite
def awkward_studies(draw):
    rng, n = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.sampled_from([2, 6, 15, 40, 90]))
    time = rng.exponential(size=n) * draw(st.sampled_from([1e-6, 3, 1e7]))
    time = draw(st.sampled_from([np.array, np.floor, np.ceil, np.ones_like]))(time)
    event = rng.random(n) < draw(st.sampled_from([0.1, 0.6, 1.0]))
    plain = rng.normal(size=n)
    columns = [plain, plain * 1e9 + 1e12, np.ones(n), event, -time, np.arange(n) == 0, rng.standard_cauchy(n)]
    chosen = draw(st.lists(st.sampled_from(range(7)), min_size=1, max_size=4))
    x = np.column_stack([columns[at] for at in chosen])
    competing = ~event & (rng.random(n) < 0.5) if draw(st.booleans()) else None
    encoding = Encoding.numeric(list("abcd"[: len(chosen)]))
    return Study(Cohort.from_arrays(time, event, x, encoding, competing=competing))


@pytest.mark.parametrize("name", LEARNERS)
@settings(max_examples=20)
@given(study=awkward_studies())
def test_an_awkward_cohort_gives_valid_risks_or_an_input_error(name, study):
    times = np.linspace(0, study.target.time.max(), 7)
    try:
        risk = LEARNERS[name]().fit_study(study).risk(study.target.x, times)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert ((risk >= 0) & (risk <= 1 + 1e-9)).all()
        assert (np.diff(risk, axis=0) >= -1e-9).all()


@pytest.mark.parametrize("name", LEARNERS)
def test_units_origin_and_row_order_do_not_change_predictions(name, target):
    changed = target.assign(age=target.age / 10 + 1900, nodes=target.nodes * 1e4, time=target.time / 365.25)
    first = LEARNERS[name]().fit(target, "time", "event").predict_survival_function(target, [1000.5])
    second = LEARNERS[name]().fit(changed.sample(frac=1, random_state=0), "time", "event")
    assert second.predict_survival_function(changed, [1000.5 / 365.25]).to_numpy() == pytest.approx(
        first.to_numpy(), abs=1e-3
    )


@pytest.mark.parametrize("name", LEARNERS)
def test_times_in_whole_years_do_not_overstate_survival(name, target):
    target["time"] = np.ceil(target.time / 365.25)
    survival = LEARNERS[name]().fit(target, "time", "event").predict_survival_function(target, [5])
    # Kaplan–Meier gives 0.492 from the days, and 0.525 from these years.
    assert survival.to_numpy().mean() == pytest.approx(0.492, abs=0.02)


@pytest.mark.parametrize("name", ["no_covariates", "tree"])
def test_competing_deaths_in_whole_years_give_the_true_incidence(name):
    rng = np.random.default_rng(0)
    own, other = rng.exponential(1 / 0.3, (2, 20_000))
    time = np.minimum(own, other)
    x, years = np.zeros((len(time), 1)), np.ceil(time)
    cohort = Cohort.from_arrays(years, own < other, x, Encoding.numeric(["a"]), competing=other < own)
    risk = LEARNERS[name]().fit_study(Study(cohort)).risk(x[:1], np.array([3.0]))
    assert risk.item() == pytest.approx(np.mean((own < other) & (time <= 3)), abs=0.004)

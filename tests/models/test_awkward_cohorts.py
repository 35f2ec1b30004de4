"""Whatever the cohort, every fitter gives a valid survival curve or an InputError."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from transcox_core import InputError, TransCoxFitter, prepare_study
from transcox_core.evaluation.candidates import candidates
from transcox_core.models.base import IntervalFitter

TIMES = {
    "continuous": lambda random, n: random.exponential(size=n),
    "whole units": lambda random, n: np.ceil(random.exponential(2, n)),
    "with zeros": lambda random, n: np.floor(random.exponential(2, n)),
    "all equal": lambda random, n: np.ones(n),
    "spread widely": lambda random, n: np.exp(random.normal(0, 5, n)),
}
COLUMNS = {
    "normal": lambda random, time: random.normal(size=len(time)),
    "huge": lambda random, time: random.normal(2e9, 1e7, len(time)),
    "tiny": lambda random, time: random.normal(0, 1e-9, len(time)),
    "outlier": lambda random, time: np.append(random.normal(size=len(time) - 1), 1e4),
    "rare": lambda random, time: (random.random(len(time)) < 0.04) * 1,
    "constant": lambda random, time: np.ones(len(time)),
    "separating": lambda random, time: -time.argsort().argsort() / len(time),
    "levels": lambda random, time: random.choice(list("abcd"), len(time), p=[0.7, 0.2, 0.08, 0.02]),
}


@st.composite
def cohorts(draw):
    random, times = (
        np.random.default_rng(draw(st.integers(0, 2**20))),
        TIMES[draw(st.sampled_from(list(TIMES)))],
    )
    kinds = draw(st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=4))
    tables = []
    for sizes in ([2, 5, 12, 40, 120], [8, 60, 400]):
        time = times(random, draw(st.sampled_from(sizes)))
        event = random.random(len(time)) < draw(st.sampled_from([0.05, 0.6, 1.0]))
        tame = draw(st.booleans())
        columns = {
            f"c{n}": COLUMNS["normal" if tame and kind != "levels" else kind](random, time)
            for n, kind in enumerate(kinds)
        }
        tables.append(pd.DataFrame({"time": time, "event": event | (np.arange(len(time)) == 0), **columns}))
    return tables


def assert_valid_or_refused(fitter, target, source):
    try:
        study = prepare_study(
            target,
            "time",
            "event",
            source,
            list(target.columns[2:]),
            time_unit="years",
            source_time_unit="years",
            warn=False,
        )
        model = fitter.fit_study(study)
        survival = model.predict_survival_function(target).to_numpy()
        bounds = model.predict_survival_interval(target) if isinstance(model, IntervalFitter) else None
    except InputError:
        return
    assert ((survival >= 0) & (survival <= 1)).all() and (np.diff(survival, axis=0) <= 1e-12).all()
    if bounds:
        lower, upper = np.array(bounds)
        assert ((lower >= 0) & (lower <= survival) & (survival <= upper) & (upper <= 1)).all()


@pytest.mark.parametrize(
    "settings_",
    [
        {},
        {"lambda_eta": 3, "lambda_xi": 20},
        {"lambda_xi": 0},
        {"lambda_eta": 1, "lambda_xi": 1, "as_published": True},
    ],
)
@settings(max_examples=80)
@given(cohorts())
def test_transcox(settings_, tables):
    assert_valid_or_refused(TransCoxFitter(**settings_), *tables)


@pytest.mark.parametrize("name", candidates())
@settings(max_examples=25)
@given(cohorts())
def test_every_comparator(name, tables):
    assert_valid_or_refused(candidates()[name](), *tables)

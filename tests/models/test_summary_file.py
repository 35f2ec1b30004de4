import contextlib
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from transcox_core import InputError, SourceSummary, TransCoxFitter, summarize
from transcox_core.models.summary_file import read_summary, write_summary

TIMES = [180, 365, 1095, 1825, 2500]


@pytest.fixture(scope="module")
def stored(data_folder):
    """Written by release 0.1.0 from source.csv. Never rewrite it: users hold files like it."""
    return (data_folder / "summary_version_1.json").read_text()


@pytest.fixture(scope="module")
def few(data_folder):
    return pd.read_csv(data_folder / "target.csv").head(80)


def predictions(target, source, **options):
    model = TransCoxFitter().fit(target, "time", "event", source=source, **options)
    return model.predict_survival_function(target, times=TIMES).to_numpy()


def test_a_saved_summary_gives_the_rows_predictions(target, source, tmp_path):
    summarize(source, "time", "event").save(tmp_path / "source.json")
    loaded = SourceSummary.load(tmp_path / "source.json")
    np.testing.assert_allclose(predictions(target, loaded), predictions(target, source), atol=0.005)


def test_a_version_1_file_still_opens(target, source, stored):
    summary = read_summary(stored)
    assert (summary.patients, summary.effects.events, summary.time_unit) == (1546, 1059, "days")
    # coxph(Surv(time, event) ~ ., source, ties = "breslow")
    assert summary.effects.coefficients[[0, 5]] == pytest.approx([0.008227257, -0.295028585], abs=1e-6)
    np.testing.assert_allclose(predictions(target, summary), predictions(target, source), atol=0.005)


def test_levels_logarithms_and_competing_deaths_are_kept(source):
    source["event"] = np.where(source["event"] & (source.index % 5 == 0), 2, source["event"])
    options = {"event_value": 1, "competing_value": 2, "log": ["nodes"], "bands": {"age": [50, 65]}}
    summary = summarize(source, "time", "event", **options)
    loaded = read_summary(write_summary(summary).encode("utf-16"))
    assert loaded.encoding == summary.encoding
    np.testing.assert_array_equal(
        loaded.competing.covariance.diagonal(), summary.competing.covariance.diagonal()
    )


def test_the_file_holds_no_event_time_and_pools_events(source):
    source["time"] = source["time"] + np.random.default_rng(0).random(len(source))
    baseline = json.loads(write_summary(summarize(source, "time", "event")))["effects"]["baseline"]
    assert not np.isin(baseline["times"], source["time"][source["event"] == 1]).any()
    assert np.diff(baseline["cumulative_events"], prepend=0).min() >= 5


@pytest.mark.parametrize("values", [("usual", "odd"), (0, 1), (1, 0), (1, 2)])
def test_a_rare_level_can_be_borrowed_but_not_saved(source, values, tmp_path):
    usual, odd = values
    source["type"] = [odd] * 4 + [usual] * (len(source) - 4)
    summary = summarize(source, "time", "event")
    with pytest.raises(InputError, match=r"Fewer than 5 patients.*type.*Merge"):
        summary.save(tmp_path / "source.json")
    assert not list(tmp_path.iterdir())
    source.loc[4, "type"] = odd
    assert "type" in read_summary(write_summary(summarize(source, "time", "event"))).encoding.names


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:500], "not complete JSON"),
        (lambda text: "[" * 100_000, "not complete JSON"),
        (lambda text: "[1]", "not a Trans-Cox summary"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer"),
        (lambda text: text.replace("transcox-summary", "transcox-model"), "model file, not a summary"),
        (lambda text: text.replace('"coefficients": [', '"coefficients": [1, '), "effects.coefficients"),
        (lambda text: text.replace('"covariance": [[', '"covariance": [[-'), "covariance matrix"),
        (lambda text: text.replace('"baseline"', '"baselin"'), "effects.baseline"),
    ],
)
def test_damage_is_named(stored, damage, message):
    with pytest.raises(InputError, match=message):
        read_summary(damage(stored))


JUNK = st.sampled_from([None, True, -1, 0, 1e-300, 1e90, 10**400, float("nan"), "", "x", [], [[]], [1], {}])


@settings(max_examples=250)
@given(st.data())
def test_any_damage_gives_a_valid_curve_or_a_message(stored, few, data):
    holder = document = json.loads(stored)
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (holder[key] and isinstance(holder[key], dict | list) and data.draw(st.integers(0, 5))):
            break
        holder = holder[key]
    holder[key] = data.draw(JUNK)
    with contextlib.suppress(InputError):
        model = TransCoxFitter().fit(
            few, "time", "event", source=read_summary(json.dumps(document)), warn=False
        )
        survival = model.predict_survival_function(few, times=TIMES[:4]).to_numpy()
        assert ((survival >= 0) & (survival <= 1)).all() and (np.diff(survival, axis=0) <= 0).all()

import json
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from transcox_app.cli import main
from transcox_core import DataWarning, InputError, TransCoxFitter
from transcox_core.models.bedside.explanation import explain
from transcox_core.models.bedside.model_file import checksum, read_model, write_model
from transcox_core.reporting.documents.printout import write_printout

OLD = {"age": 75, "stage": 1}
# The ten-year risk, with its interval, that the stored file gave this patient when it was saved.
STORED_RISK = [0.440834, 0.26548, 0.573964]


def places(node, path=()):
    """The path to every field, and to the first item of every list."""
    children = (
        node.items() if isinstance(node, dict) else enumerate(node[:1]) if isinstance(node, list) else ()
    )
    return [found for key, child in children for found in [(*path, key), *places(child, (*path, key))]]


def numbers_in(text):
    return np.array(re.findall(r"(?<![\w.])\d+\.\d+(?:e-?\d+)?", text), dtype=float)


@pytest.mark.parametrize("penalties", [(), (5, 50), (0, 0), (np.inf, np.inf)])
def test_a_saved_model_gives_the_same_answers(fit_two_causes, tmp_path, penalties):
    fitted, times = fit_two_causes(TransCoxFitter(*penalties)), [0, 1, 7.5, 20]
    fitted.save(tmp_path / "model.json")
    loaded, patients = TransCoxFitter.load(tmp_path / "model.json"), fitted.study_.target.values[:20]
    pd.testing.assert_frame_equal(loaded.summary, fitted.summary)
    pd.testing.assert_series_equal(loaded.eta_, fitted.eta_)
    assert loaded.penalties_ == fitted.penalties_
    for ask in ("score_patients", "predict_survival_function", "predict_risk"):
        pd.testing.assert_frame_equal(*(getattr(m, ask)(patients, times) for m in (loaded, fitted)))
    assert_allclose(*(m.predict_survival_interval(patients, times) for m in (loaded, fitted)))
    assert_allclose(*(m.prognosis({"age": None, "stage": 1}).risk(times) for m in (loaded, fitted)))
    assert write_model(loaded) == write_model(fitted)


def test_the_published_mode_says_how_much_its_grid_changes(fit_two_causes, tmp_path):
    fitted = fit_two_causes(TransCoxFitter(1, 1, as_published=True))
    with pytest.warns(DataWarning, match=r"differ from the fitted ones by up to 0\.0"):
        fitted.save(tmp_path / "model.json")
    loaded = TransCoxFitter.load(tmp_path / "model.json")
    x, times = fitted.study_.target.x, np.linspace(0, loaded.follow_up_, 3000)
    gap = np.abs(loaded.risk(x[::5], times) - fitted.risk(x[::5], times)).max()
    assert gap <= loaded.shareable_.grid_error < gap + 0.02
    assert_allclose(*(explain(m.prognosis(OLD), 10).cohort_risks for m in (loaded, fitted)), atol=0.02)


@pytest.mark.parametrize("fitter", [{}, {"lambda_eta": 1, "lambda_xi": 0}, {"as_published": True}])
@pytest.mark.parametrize("last", ["Died of disease", "Died of other causes"])
def test_the_file_holds_no_event_time_and_no_row(fit_two_causes, two_causes, fitter, last):
    target = two_causes(120, 3)
    target.loc[target["years"].idxmax(), "status"] = last
    numbers = numbers_in(write_model(fit_two_causes(TransCoxFitter(**fitter), target)))
    private = np.concatenate((target["years"][target["status"] != "Alive"], target["age"]))
    assert len(numbers) > 500
    assert np.abs(private[:, None] / numbers[numbers > 0] - 1).min() > 1e-9


def test_a_rare_level_is_not_correlated_with_anything(fit_two_causes, two_causes):
    target = two_causes(200, 4).assign(site=["rare", *["breast", "lung"] * 99, "lung"])
    model = fit_two_causes(TransCoxFitter(), target, covariates=["age", "site"])
    rare = model.encoding_.terms.index("site=rare")
    assert not np.any(json.loads(write_model(model))["setting"]["covariance"][rare])


def test_what_needs_rows_says_so(competing_model, fit_two_causes):
    loaded = read_model(write_model(competing_model))
    for need in (
        lambda: loaded.bootstrap(10),
        lambda: loaded.xi_,
        lambda: loaded.theta_,
        lambda: loaded.study_,
    ):
        with pytest.raises(InputError, match="needs the target's rows"):
            need()
    assert len(fit_two_causes(loaded).xi_)


def test_version_1_still_opens(data_folder):
    """The file is a fit to two_causes(50, 1), and the numbers are what it gave when it was saved."""
    loaded = TransCoxFitter.load(data_folder / "model_version_1.json")
    assert_allclose(loaded.params_, [-0.001918, 0.566956], atol=1e-5)
    assert_allclose(np.ravel(loaded.prognosis(OLD).risk(10)), STORED_RISK, atol=1e-5)
    assert_allclose(loaded.prognosis({"age": None, "stage": 1}).risk(10).value, [0.512788], atol=2e-3)


@pytest.fixture(scope="module")
def stored(data_folder):
    return (data_folder / "model_version_1.json").read_text()


def test_layout_does_not_count_but_a_digit_does(stored):
    fields = json.loads(stored)
    read_model(b"\xef\xbb\xbf" + json.dumps(fields, indent=4, sort_keys=True).replace(".0,", ",").encode())
    fields["causes"][0]["coefficients"][1] += 0.1
    with pytest.raises(InputError, match="changed since saving"):
        read_model(json.dumps(fields))


def test_other_files_are_refused(stored, data_folder, tmp_path):
    for content, message in (
        (stored.replace('"version": 1', '"version": 2'), "newer"),
        (stored[: len(stored) // 2], "not complete JSON"),
        ((data_folder / "summary_version_1.json").read_text(), "summary file, not a model file"),
        (b"\x80\x04\x95", "not a model file"),
    ):
        with pytest.raises(InputError, match=message):
            read_model(content)
    with pytest.raises(InputError, match="cannot be opened"):
        TransCoxFitter.load(tmp_path / "absent.json")


JUNK = st.sampled_from(
    [None, True, "", "x", [], {}, [[]], [1], [{}], 0, 1, -1, 2, 0.5, 1e-300, 1e90, -1e90, 1e400, 10**400]
)


@settings(max_examples=400)
@given(st.data())
def test_damage_gives_a_clear_error_or_valid_risks(stored, data):
    """The checksum is made to match, so that every check behind it is reached."""
    fields = parent = json.loads(stored)
    *path, last = data.draw(st.sampled_from(places(fields)))
    for key in path:
        parent = parent[key]
    if data.draw(st.integers(0, 9)) == 9:
        del parent[last]
    else:
        parent[last] = data.draw(JUNK)
    try:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            loaded = read_model(json.dumps(fields | {"checksum": checksum(fields)}))
            times = [0, loaded.follow_up_ / 2]
            scores = loaded.score_patients(OLD, times).select_dtypes("float").dropna(how="all")
            risks = loaded.prognosis({"age": None, "stage": 1}).risk(times)
    except InputError:
        return
    for values in (scores.to_numpy(), np.array(risks)):
        assert ((values >= 0) & (values <= 1)).all()


@settings(max_examples=25)
@given(st.integers(3, 60), st.integers(0, 10**6), st.sampled_from([0, 1, 6]), st.sampled_from([1e-4, 1, 1e6]))
def test_awkward_cohorts_survive_the_trip(two_causes, patients, seed, decimals, scale):
    target, source = (
        table.assign(years=table["years"].round(decimals), age=table["age"] * scale)
        for table in (two_causes(patients, seed), two_causes(300, 0))
    )
    try:
        model = TransCoxFitter().fit(
            target, "years", "status", source, event_value="Died of disease", warn=False
        )
    except InputError:
        return
    loaded = read_model(write_model(model))
    unknown = dict.fromkeys(model.encoding_.names)
    times = np.linspace(0, loaded.follow_up_, 5)
    assert_allclose(
        *(each.prognosis(unknown).risk(times) for each in (loaded, model)), atol=1e-9, equal_nan=False
    )
    assert "nan" not in write_printout(loaded.prognosis(unknown))


def test_predict_on_the_command_line(data_folder, tmp_path, capsys):
    model, patients = str(data_folder / "model_version_1.json"), tmp_path / "patients.csv"
    patients.write_text("ID;Age;Stage\n=1+1;75,0;1\n007;;0\n")
    assert main(["predict", model, str(patients), "--times", "5,10"]) == 0
    out, err = capsys.readouterr()
    header, first, second = (line.split(",") for line in out.splitlines())
    assert header[3:] == [
        "risk_5",
        "lower_5",
        "upper_5",
        "risk_10",
        "lower_10",
        "upper_10",
        "problem",
        "caution",
    ]
    assert first[0] == "'=1+1"
    assert_allclose(np.array(first[6:9], dtype=float), STORED_RISK, atol=1e-4)
    assert second[0] == "007" and second[3:] == [""] * 6 + ["'age' is missing", ""]
    assert "Scored 1 of 2 rows" in err
    for flags, message in (
        (["--times", "99"], "follow-up"),
        (["--times", "soon"], "must be numbers"),
        (["--times", "5", "--output", str(patients)], "overwrite"),
    ):
        assert main(["predict", model, str(patients), *flags]) == 1
        assert message in capsys.readouterr().err

import json

import numpy as np
import pandas as pd
import pytest

from transcox_core import CoxFitter, DataWarning, TransCoxFitter, compare_models, prepare_study, summarize

YEARS = np.arange(1, 5)


def exponential_cohort(rate, patients, seed=0):
    random = np.random.default_rng(seed)
    return random, pd.DataFrame(
        {"x": random.normal(size=patients), "time": random.exponential(1 / rate, patients)}
    )


def mean_survival(rows, **options):
    model = CoxFitter().fit(rows, "time", "event", **options)
    return model.predict_survival_function(rows.head(500), YEARS).mean(axis=1).to_numpy()


def test_a_rare_event_in_completed_years_is_recognised_and_reported():
    random, rows = exponential_cohort(0.02, 20_000)
    censoring = random.uniform(0, 12, len(rows))
    rows = rows.assign(event=rows["time"] <= censoring, time=np.floor(np.minimum(rows["time"], censoring)))
    with pytest.warns(DataWarning, match="completed units"):
        assert mean_survival(rows) == pytest.approx(np.exp(-0.02 * YEARS), abs=0.005)


def test_patients_censored_at_a_visit_count_for_the_whole_interval():
    random, rows = exponential_cohort(0.2, 20_000)
    last_visit, found = random.integers(1, 6, len(rows)), np.ceil(rows["time"])
    rows = rows.assign(event=found <= last_visit, time=np.minimum(found, last_visit))
    assert mean_survival(rows, time_rounding="visits") == pytest.approx(np.exp(-0.2 * YEARS), abs=0.01)


def test_scores_in_whole_years_do_not_depend_on_the_order_of_rows(target):
    years = target.assign(time=np.ceil(target["time"] / 365.25))
    studies = (prepare_study(rows, "time", "event", warn=False) for rows in (years, years[::-1]))
    forward, backward = (compare_models(study, [], repeats=1).score("brier", "target") for study in studies)
    assert forward == pytest.approx(backward, abs=1e-9)


def test_exact_times_among_whole_years_stay_out_of_saved_files(target, source, tmp_path):
    years = target.assign(time=np.ceil(target["time"] / 365.25))
    exact = years.index[years["event"] == 1][:4]
    years.loc[exact, "time"] = [0.80219, 1.10335, 2.30527, 8.41933]
    source["time"] /= 365.25
    TransCoxFitter().fit(years, "time", "event", source, warn=False).save(tmp_path / "model.json")
    summarize(years, "time", "event", warn=False).save(tmp_path / "summary.json")
    for file in tmp_path.iterdir():
        numbers = []
        json.loads(
            file.read_text(encoding="utf-8"),
            parse_float=lambda text, found=numbers: found.append(float(text)),
        )
        assert numbers and not np.isin(numbers, years.loc[exact, "time"]).any()

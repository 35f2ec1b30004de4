"""Choosing covariates, lining cohorts up, and what the user is told."""

import json

import numpy as np
import pandas as pd
import pytest

from transcox_core import InputError, Question, TransCoxFitter, prepare_study, summarize
from transcox_core.data.encoding import Encoding


def prepare(target, source=None, **options):
    return prepare_study(target, "time", "event", source, warn=False, **options)


def notes(*tables, **options):
    return " ".join(prepare(*tables, **options).notes)


def cycle(table, **columns):
    return table.assign(**{name: np.resize(values, len(table)) for name, values in columns.items()})


def test_clean_cohorts_pass_unchanged_and_without_notes(target, source):
    study = prepare(target, source)
    np.testing.assert_array_equal(study.target.x, target.iloc[:, 2:])
    assert study.notes == prepare(target, summarize(source, "time", "event")).notes == ()


def test_only_suitable_columns_are_default_covariates(target, source):
    def extended(table, site):
        rng, n = np.random.default_rng(len(table)), len(table)
        return table.assign(
            PatientID=rng.integers(1e6, 1e7, n),
            counter=rng.permutation(n),
            code=[f"P{i}" for i in range(n)],
            seen=pd.date_range("2001-01-01", periods=n).strftime("%d/%m/%Y"),
            recurrence=rng.integers(0, 2, n),
            state=table["event"].map({0: "A", 1: "B"}),
            span=table["time"] / 30,
            ki67=np.where(rng.random(n) < 0.4, np.nan, 1.0 + rng.random(n)),
            site=site,
            year=rng.integers(1990, 2010, n),
            platelets=rng.permutation(10**6)[:n] + 10**6,
            er_status=rng.choice(["+", "-"], n),
        )

    study = prepare(extended(target, "here"), extended(source, "there"))
    assert study.target.encoding.names == [*target.columns[2:], "year", "platelets", "er_status"]
    assert "'ki67' (missing for" in study.notes[-1]


def test_many_small_gaps_do_not_add_up_to_most_of_the_cohort(target):
    gaps = {f"lab{i}": target["age"].sample(frac=1, random_state=i).to_numpy() for i in range(5)}
    table = target.assign(
        **{n: np.where(target.index % 7 == i, np.nan, v) for i, (n, v) in enumerate(gaps.items())}
    )
    assert len(prepare(table).target) == 686 * 5 // 7


def test_a_covariate_that_separates_only_the_target_is_kept(target, source):
    assert (
        "marker"
        in prepare(target.assign(marker=target["event"]), cycle(source, marker=[0, 1])).target.encoding.names
    )


def test_spellings_of_a_level_are_one_level_and_none_is_a_level(target, source):
    target = cycle(target, chemo=["Yes", "yes ", "YES", "None", "Yes"])
    cohort = prepare(target, cycle(source, chemo=["NONE", "yes"])).target
    assert cohort.encoding["chemo"].levels == ("None", "Yes")
    np.testing.assert_array_equal(cohort.x[:5, -1], [1, 1, 1, 0, 1])


@pytest.mark.parametrize("as_summary", [False, True])
@pytest.mark.parametrize("words_in_target", [False, True])
def test_yes_and_no_line_up_with_one_and_zero(target, source, as_summary, words_in_target):
    def predict(target, source):
        source = summarize(source, "time", "event") if as_summary else source
        return (
            TransCoxFitter().fit(target, "time", "event", source).predict_survival_function(target[:9], [900])
        )

    tables = [target, source]
    tables[not words_in_target] = tables[not words_in_target].replace({"hormone": {0: "No", 1: "Yes"}})
    np.testing.assert_allclose(predict(*tables), predict(target, source), atol=1e-6)


def test_levels_of_one_cohort_alone(target, source):
    study = prepare(cycle(target, stage=["I", "II", "III"]), cycle(source, stage=["II", "III", "IV"]))
    assert study.target.encoding["stage"].levels == ("II", "I", "III", "IV")
    assert study.sources[0].encoding["stage"].levels == ("II", "III", "IV")
    assert "only the target has 'I'" in study.notes[0] and "only the source has 'IV'" in study.notes[1]


def test_levels_are_matched_merged_and_given_a_reference(target, source):
    tables = cycle(target, sex=["M", "F"]), cycle(source, sex=["Male", "Female"])
    with pytest.raises(Question, match=r"no level in common.*merge_levels="):
        prepare(*tables)
    merges = {"sex": {"M": "Male", "F": "Female"}}
    encoding = prepare(*tables, merge_levels=merges, reference_levels={"sex": "male"}).target.encoding
    assert encoding.terms[-1] == "sex=Female"
    assert list(encoding.transform(cycle(target[:3], sex=["F", "Male", "female"]))[:, -1]) == [1, 0, 1]
    with pytest.raises(InputError, match="both a level to merge into and merged itself"):
        prepare(*tables, merge_levels={"sex": {"M": "F", "F": "M"}})


def test_a_source_with_other_names_and_codes_gives_the_same_summary(target, source):
    other = source.assign(hormone=2 - source["hormone"]).rename(columns={"age": "Alter", "time": "t"})
    options = {"source_duration_col": "t", "source_columns": {"Alter": "age"}}
    assert "'hormone' may be on another scale" in notes(target, other, **options)
    study = prepare(target, other, source_recode={"hormone": {2: 0}}, **options)
    np.testing.assert_array_equal(study.source_cohorts[0].x, source.iloc[:, 2:])


def test_transforms_travel_with_a_summary_and_patients_stay_raw(target, source):
    recipe = {"log": ["nodes"], "bands": {"age": [50, 60]}, "missing_codes": {"age": [999]}}
    summary = summarize(source, "time", "event", covariates=["age", "nodes"], **recipe)
    cohort = prepare(target.rename(columns=str.title), summary).target
    encoding = Encoding.from_dict(json.loads(json.dumps(cohort.encoding.to_dict())))
    assert encoding == cohort.encoding and encoding.terms == ["Age=50–60", "Age=>60", "Nodes"]
    patients = [{"age": 50, "nodes": 1}, {"age": 50.5, "nodes": np.e}, {"age": "61", "nodes": 1}]
    np.testing.assert_allclose(encoding.transform(patients), [[0, 0, 0], [1, 0, 1], [0, 1, 0]])
    np.testing.assert_array_equal(
        cohort.subset(np.array([5, 5])).values, target[["age", "nodes"]].iloc[[5, 5]]
    )
    assert encoding.encode({"age": 999, "nodes": 0})[1] == {
        0: "'Age' is missing; 'Nodes' is '0', but its logarithm needs a value above 0"
    }
    with pytest.raises(InputError, match="cannot be refitted"):
        prepare(target, summarize(source, "time", "event"), log=["nodes"])


def test_a_number_is_banded_to_match_a_sources_bands(target, source):
    source = source.assign(age=pd.cut(source["age"], [0, 50, 60, 99], labels=["<=50", "50-60", ">60"]))
    with pytest.raises(Question, match=r"bands=\{'age': \[50.0, 60.0\]\}"):
        prepare(target, source)
    rows = prepare(target, source, bands={"age": [50, 60]}).source_cohorts[0]
    np.testing.assert_array_equal(rows.x[:, 1], source["age"] == ">60")


def test_unseen_and_missing_values_of_a_patient_are_refused(target):
    encoding = prepare(
        cycle(target, stage=[1, 2]), covariates=["age", "stage"], categorical=["stage"]
    ).target.encoding
    assert encoding.transform(pd.Series({"AGE": 50, "stage": 2.0})).tolist() == [[50, 1]]
    for patient, message in [
        ({"age": 50, "stage": 3}, "'stage' is '3', which is not one of its levels"),
        ({"age": None, "stage": 1}, "'age' is missing"),
        ({"stage": 1}, "'age' is missing"),
    ]:
        with pytest.raises(InputError, match=message):
            encoding.transform(patient)


def test_several_sources_and_a_covariate_of_the_target_alone(target, source):
    sources = [
        source.drop(columns="nodes").rename(columns={"time": "t"}),
        summarize(source[:700], "time", "event", covariates=["age"]),
    ]
    study = prepare(target, sources, covariates=["age", "nodes"], source_options=[{"duration_col": "t"}, {}])
    assert [(s.name, s.patients) for s in study.sources] == [("Source 1", 1546), ("Source 2", 700)]
    assert np.isnan(study.source_cohorts[0].x[:, 1]).all()
    assert study.notes == ("No source has 'nodes', so its effect is estimated from the target alone.",)


def test_a_summarys_covariate_is_never_dropped_in_silence(target, source):
    tables = target.drop(columns="nodes"), summarize(source, "time", "event")
    with pytest.raises(Question, match=r"ignore_source_covariates=\['nodes'\]"):
        prepare(*tables)
    assert "nodes" in prepare(*tables, ignore_source_covariates=["nodes"]).sources[0].encoding.names
    renamed = prepare(target.rename(columns={"nodes": "n"}), tables[1], source_columns={"nodes": "n"})
    assert renamed.sources[0].encoding.names == renamed.target.encoding.names


def test_one_table_is_filtered_and_split(target, source):
    both = pd.concat([target.assign(centre=5), source.assign(centre=1)])
    study = prepare(both, split=("centre", "5"), where=[("age", ">=", 40)])
    sizes = [len(cohort) for cohort in (study.target, *study.source_cohorts)]
    assert sizes == [(table["age"] >= 40).sum() for table in (target, source)]
    assert study.target.flow.used == sizes[0] and "centre" not in study.target.encoding.names


def test_covariates_that_duplicate_each_other_are_named_together(target, source):
    def small(table):
        return table.assign(small=1 - table["size_20_50"] - table["size_over_50"])

    with pytest.raises(Question, match="'size_20_50', 'size_over_50' and 'small' duplicate"):
        prepare(small(target), small(source))
    with pytest.raises(Question, match="'age' and 'decades' duplicate"):
        prepare(target.assign(decades=target["age"] / 10))
    assert "'grade_3' and 'hormone' duplicate" in notes(target.assign(hormone=target["grade_3"]), source)


def test_suspicious_values_are_shown_before_fitting(target, source):
    coded = target.assign(age=target["age"].mask(target.index == 3, 999).mask(target.index == 4, 888))
    assert "'age' holds 999, far from its other values (21 to 80)" in notes(coded, source)
    assert len(prepare(coded, source, missing_codes={"age": [888, 999]}).target) == 684
    for lender in (source, summarize(source, "time", "event")):
        assert "'age' may be on another scale" in notes(target.assign(age=target["age"] / 10), lender)
    assert "'hormone' is constant in the target" in notes(target.assign(hormone=0), source)
    shown = notes(
        target.assign(id=target.index.where(target.index != 1, 0)), source.assign(id=source.index + 684)
    )
    assert (
        "appears more than once ('0')" in shown
        and "in both the target and the source ('684' and '685')" in shown
    )


def test_too_many_terms_are_refused(source):
    with pytest.raises(InputError, match=r"limit is 200.*'text' alone has 1,546 levels"):
        prepare(source.assign(text=[f"t{i}" for i in source.index]), covariates=["text"])


def test_a_validation_file_is_read_as_the_target_was(target):
    table = cycle(target, stage=["I", "II"]).assign(event=target["event"] + 1)
    study = prepare(table, event_value=2, log=["nodes"], time_unit="days")
    np.testing.assert_array_equal(study.read_cohort(table.rename(columns=str.upper)).x, study.target.x)
    cohort = study.read_cohort(table.assign(stage=table["stage"].mask(table.index < 4, "IV")))
    assert cohort.flow.left_out == (("stage is 'IV', which the model has not seen", 4),)
    with pytest.raises(Question, match="time unit"):
        study.read_cohort(table.assign(time=table["time"] / 365))


def test_a_dash_is_a_level_of_a_marker_even_where_no_plus_is_in_sight(target):
    study = prepare(cycle(target, receptor=["+", "-"]), covariates=["receptor"])
    assert study.target.encoding.transform({"receptor": "-"}).tolist() == [[0]]
    assert len(study.read_cohort(target.assign(receptor="-"))) == len(target)
    assert (
        len(prepare(target.assign(age=target["age"].astype(str).mask(target.index < 2, "-"))).target) == 684
    )

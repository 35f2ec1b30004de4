"""Exports as registries, REDCap and departmental workbooks write them."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from transcox_core import InputError, Question, TransCoxFitter, prepare_study, read_table


def study_of(table, *outcome, **options):
    content = table.to_csv(index=False).encode() if isinstance(table, pd.DataFrame) else table
    return prepare_study(read_table(content), *(outcome or ("time", "event")), warn=False, **options)


def workbook(rows, merged=()):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(content)
    return content.getvalue()


def test_a_registrys_ages_codes_and_early_deaths(target):
    ages = target["age"].clip(upper=75)
    export = target[["time", "event"]].assign(
        age=[f"{age}{'+' if age == 75 else ''} years" for age in ages],
        size=[990, 998, 999, *np.resize(range(5, 90), len(target) - 3)],
        PUF_90_DAY_MORT_CD=target["event"] * (target["time"] < 300),
    )
    study = study_of(export)
    assert study.target.encoding.terms == ["age", "size"]
    np.testing.assert_array_equal(study.target.values["age"], ages)
    assert any("'size' holds 999" in note for note in study.notes)


def test_redcaps_own_columns_are_no_covariates(target):
    export = target[["time", "event"]].assign(
        redcap_data_access_group=np.resize(["north", "south"], len(target)),
        baseline_complete=np.resize([0, 2, 2], len(target)),
        resection_complete=target["grade_3"],
        hormone=np.where(target["hormone"], "Checked", "Unchecked"),
    )
    assert study_of(export).target.encoding.terms == ["resection_complete", "hormone=Checked"]


@pytest.mark.parametrize(
    "footer",
    [
        [[], ["Median", 1084, 0, 53]],
        [["Total", 771400, 299, None]],
        [[], ["n = 686"], ["Printed", "2024-01-01"]],
    ],
)
def test_a_two_row_header_and_a_footer_are_no_patients(target, footer):
    records = target[["time", "event", "age"]].reset_index().to_numpy().tolist()
    header = [["Breast cohort"], ["ID", "Outcome", None, "age"], [None, "time", "event", None]]
    study = study_of(workbook([*header, *records, *footer]))
    np.testing.assert_array_equal(study.target.time, target["time"])
    assert study.target.encoding.terms == ["age"]
    assert any("totals or remarks" in note for note in study.notes)


def test_a_last_patient_whose_operation_was_total_is_kept(target):
    table = target.assign(operation=["Partial"] * (len(target) - 1) + ["Total"]).iloc[:, ::-1]
    assert len(study_of(table).target) == len(target)


@pytest.mark.parametrize("written", ["%d%b%Y:%H:%M:%S", "%Y. %m. %d.", "%d.%m.%Y.", "%m/%d/%Y %I:%M %p"])
def test_further_ways_of_writing_dates(target, written):
    start = pd.date_range("2005-01-01 09:30", periods=len(target))
    end = start + pd.to_timedelta(target["time"].to_numpy(), "D")
    table = target.drop(columns="time").assign(start=start.strftime(written), end=end.strftime(written))
    np.testing.assert_allclose(study_of(table, ("start", "end"), "event").target.time, target["time"])


def test_a_placeholder_date_is_pointed_out(target):
    end = pd.Timestamp("2005-01-01") + pd.to_timedelta(target["time"], "D")
    table = target.assign(start=["1900-01-01", *["2005-01-01"] * (len(target) - 1)], end=end)
    notes = study_of(table, ("start", "end"), "event").notes
    assert any("'start to end' holds 40189" in note for note in notes)  # 38,351 days to 2005, then 1,838


def test_a_spreadsheets_date_numbers_are_no_follow_up(target):
    with pytest.raises(Question, match="holds dates"):
        study_of(target.assign(time=target["time"] + 38_353))


@pytest.mark.parametrize(
    ("encoding", "name", "level"), [("cp1250", "płeć", "mężczyzna"), ("cp1251", "пол", "муж")]
)
def test_a_stated_code_page(encoding, name, level):
    content = f"time;event;{name}\n5;1;{level}\n7;0;{level}\n".encode(encoding)
    assert read_table(content, encoding=encoding)[name].tolist() == [level, level]
    with pytest.raises(InputError, match="no encoding"):
        read_table(content, encoding="Polish")


def test_letters_in_doubt_are_pointed_out_and_never_merged(target):
    table = target.assign(
        side=np.resize(["右", "左"], len(target)), ward=np.resize(["é", "è", "è"], len(target))
    )
    study = study_of(table.drop(columns="ward").to_csv(index=False).encode("gbk"))
    assert any("state its encoding" in note for note in study.notes)
    assert not any("encoding" in note for note in study_of(table).notes)
    western = table.drop(columns="side").to_csv(index=False).encode("cp1252")
    assert read_table(western, encoding="utf-8")["ward"].nunique() == 2


def test_a_cell_merged_down_counts_for_each_patient(target):
    table = target[["time", "event", "hormone"]].sort_values("hormone")
    rows = [["Breast cohort"], [], list(table), *table.to_numpy().tolist()]
    last_untreated = 3 + int((table["hormone"] == 0).sum())
    groups = ["A1:C1", f"C4:C{last_untreated}", f"C{last_untreated + 1}:C{len(rows)}"]
    np.testing.assert_array_equal(study_of(workbook(rows, groups)).target.x[:, 0], table["hormone"])
    with pytest.raises(InputError, match="each patient one row"):
        study_of(workbook(rows, ["A4:A5", "B4:B5"]))


@pytest.mark.parametrize("column", ["event", "time"])
def test_a_table_that_marks_only_the_deaths_is_refused(target, column):
    with pytest.raises(InputError, match=r"nobody is censored.*387 have no"):
        study_of(target.assign(**{column: target[column].where(target["event"] == 1)}))


@pytest.mark.parametrize("name", ["en_vie", "Zensur", "in remission", "non_event", "存活"])
def test_ones_that_may_mean_no_event_are_asked_about(target, name):
    with pytest.raises(Question, match="event_value"):
        study_of(target.rename(columns={"event": name}), "time", name)


def test_disguised_outcomes_and_dates_are_no_covariates(target):
    days = pd.date_range("2005-01-01", periods=len(target), freq="3D")
    export = target[["time", "event", "age"]].assign(
        y=np.log(target["time"]),
        age_at_exit=target["age"] + target["time"] // 365,
        Rezidiv=target["event"] * (target.index % 3 > 0),
        surgery=days.strftime("%Y%m%d"),
    )
    assert study_of(export).target.encoding.terms == ["age"]


def test_true_and_false_are_one_term_with_or_without_a_gap(target):
    table = target[["time", "event"]].assign(hormone=np.where(target["hormone"], "TRUE", "FALSE"))
    table.loc[0, "hormone"] = ""
    cohort = study_of(table).target
    assert cohort.encoding.terms == study_of(table[1:]).target.encoding.terms == ["hormone"]
    np.testing.assert_array_equal(cohort.x[:, 0], target["hormone"][1:])


def test_a_stray_word_spoils_only_its_own_row(target):
    encoding = study_of(target, covariates=["age", "hormone"]).target.encoding
    x, problems = encoding.encode({"age": [50, 60, 70, "No"], "hormone": ["Yes", "No", "maybe", 1]})
    assert x[:2].tolist() == [[50, 1], [60, 0]]
    assert sorted(problems) == [2, 3]


def test_a_sas_transport_file_cut_short_is_refused(target, tmp_path):
    pyreadstat.write_xport(target, tmp_path / "cohort.xpt")
    with pytest.raises(InputError, match="cut short"):
        read_table((tmp_path / "cohort.xpt").read_bytes()[:20_001])


def test_yes_and_no_stand_for_numbers_only_in_a_column_of_ones_and_zeros(target, source):
    model, patient = TransCoxFitter().fit(target, "time", "event", source), target.iloc[0].to_dict()
    in_words, in_numbers = (model.predict_risk(patient | {"hormone": yes}, 365) for yes in ("Yes", 1))
    assert in_words.equals(in_numbers)
    with pytest.raises(InputError, match="'age' is 'No'"):
        model.predict_risk(patient | {"age": "No"}, 365)

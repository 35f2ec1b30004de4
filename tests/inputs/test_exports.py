"""Exports as registries, REDCap and departmental workbooks write them."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from transcox_core import InputError, Question, prepare_study, read_table


def study_of(table, *outcome, **options):
    content = table.to_csv(index=False).encode() if isinstance(table, pd.DataFrame) else table
    return prepare_study(read_table(content), *(outcome or ("time", "event")), warn=False, **options)


def workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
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

"""Cohorts written as users' programs write them, and read back."""

import csv
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from transcox_core import InputError, Question, prepare_study, read_table
from transcox_core.data import limits, tables

LEVELS = ["None", "Köln; Süd", 'a "b", c', "=1+1", "![x](y)", "<b>", "a + b", "ER+", "ER-"]


@st.composite
def cohorts(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    n = draw(st.integers(20, 60))
    levels = draw(st.lists(st.sampled_from(LEVELS), min_size=2, max_size=3, unique=True))
    return pd.DataFrame(
        {
            "time": rng.integers(0, 4000, n),
            "event": np.arange(n) % 2,
            "marker": rng.normal(0, 2000, n).round(2),
            "site": rng.permutation(np.resize(levels, n)),
        }
    )


def assert_same_cohort(table, clean):
    cohort = prepare_study(table, "time", "event", covariates=["marker", "site"], warn=False).target
    np.testing.assert_array_equal(cohort.time, clean["time"])
    np.testing.assert_array_equal(cohort.event, clean["event"] == 1)
    np.testing.assert_allclose(cohort.values.iloc[:, 0], clean["marker"])
    assert list(cohort.values.iloc[:, 1]) == list(clean["site"])


@settings(max_examples=150)
@given(
    cohorts(),
    st.sampled_from(",;\t|"),
    st.sampled_from(".,"),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([[], [["Export 2024"], []], [["Export", "", "", ""], [""] * 4], [["#a", "b", "c", "d"]]]),
    st.sampled_from([str, str.upper, " {} ".format]),
    st.booleans(),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_text_files_round_trip(clean, delimiter, decimal, encoding, newline, titles, spell, grouped, quoting):
    def number(value):
        text = f"{value:,}" if grouped else str(value)
        return text.translate(str.maketrans(".,", ",.")) if decimal == "," else text

    rows = [[number(time), event, number(marker), site] for time, event, marker, site in clean.to_numpy()]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=newline, quoting=quoting)
    writer.writerows([*titles, map(spell, clean.columns), *rows, [""] * 4])
    assert_same_cohort(read_table(text.getvalue().encode(encoding)), clean)


def write(frame, kind, path):
    if kind in ("xlsx", "ods"):
        frame.replace({"=1+1": " =1+1"}).to_excel(path, index=False, startrow=2, startcol=1)
    elif kind == "parquet":
        frame.to_parquet(path)
    elif kind == "old.dta":
        frame.to_stata(path, write_index=False, version=114)
    else:
        getattr(pyreadstat, f"write_{kind}")(frame, path)


@pytest.mark.parametrize("kind", ["xlsx", "ods", "parquet", "sav", "dta", "old.dta", "xport"])
@settings(max_examples=5)
@given(clean=cohorts())
def test_other_files_round_trip(kind, clean, tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / f"cohort.{kind}"
    write(clean, kind, path)
    assert_same_cohort(read_table(io.BytesIO(path.read_bytes())), clean)


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_value_labels_replace_codes(kind, target, tmp_path):
    frame = target.assign(event=target["event"] + 1, age=target["age"].mask(target.index < 2, 999))
    labels = {"event": {1: "Alive", 2: "Dead"}, "age": {999: "Unknown"}, "hormone": {0: "No", 1: "Yes"}}
    writer = getattr(pyreadstat, f"write_{kind}")
    writer(frame, tmp_path / "f", variable_value_labels=labels, column_labels={"age": "Age at surgery"})
    cohort = prepare_study(read_table(tmp_path / "f"), "time", "event", warn=False).target
    assert cohort.reading == f"Event is Dead: {target['event'][2:].sum()} of 684"
    assert cohort.encoding["hormone"].levels == ("No", "Yes")
    assert cohort.encoding["age"].label == "Age at surgery"


def test_a_workbook_with_several_tables_asks_for_the_sheet(target, tmp_path):
    with pd.ExcelWriter(tmp_path / "f.xlsx") as book:
        pd.DataFrame({"Read me": ["Notes"]}).to_excel(book, sheet_name="About", index=False)
        target[:30].to_excel(book, sheet_name="2023", index=False)
        target[:40].to_excel(book, sheet_name="2024", index=False)
    with pytest.raises(Question, match=r"'2023' and '2024'.*sheet="):
        read_table(tmp_path / "f.xlsx")
    assert len(read_table(tmp_path / "f.xlsx", sheet="2024")) == 40


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sep=;\na;b\n1;2,5\n3;4\n", {"a": [1, 3], "b": [2.5, 4]}),
        ('"a" "b"\n"1" 5 6\n"2" 7 8\n', {"Unnamed: 0": [1, 2], "a": [5, 7], "b": [6, 8]}),
        ("a,b\n1,2,\n3,4,\n", {"a": [1, 3], "b": [2, 4]}),
        ("#A\tB\n#1\t1\nID\tAGE\nx\t5\ny\t6\n", {"ID": ["x", "y"], "AGE": [5, 6]}),
        ("Run on,2024-01-05\n\na,b,c\n1,2,3\n4,5,6\n", {"a": [1, 4], "b": [2, 5], "c": [3, 6]}),
        ('a,b\n"1,475",1\n753,2\n', {"a": [1475, 753], "b": [1, 2]}),
        ("a;b\n1.475;2,5\n753;3\n", {"a": [1475, 753], "b": [2.5, 3]}),
        ("a,b\n12%,1\n7.5 %,2\n", {"a": [12, 7.5], "b": [1, 2]}),
        ("ID,time\n0012,0753\n0013,1475\n", {"ID": ["0012", "0013"], "time": [753, 1475]}),
        ("a,b\n12345678901234567,1\n,2\n", {"a": ["12345678901234567", np.nan], "b": [1, 2]}),
        ("a,b,a\n1,2,1\n3,4,3\n", {"a": [1, 3], "b": [2, 4]}),
        ("a,b\n" + "".join(f"{i} mm,${i}\n" for i in range(12)), {"a": [*range(12)], "b": [*range(12)]}),
    ],
)
def test_layouts(text, expected):
    assert read_table(text.encode()).to_dict("list") == expected


def test_a_number_that_reads_two_ways_is_asked_about():
    dotted = b"time;event;age\n1.475;1;50\n753;0;60\n"
    with pytest.raises(Question, match=r"1\.475.*decimal="):
        read_table(dotted)
    assert list(read_table(dotted, decimal=",")["time"]) == [1475, 753]
    with pytest.raises(Question, match=r"row 2.*'1,475'.*decimal="):
        prepare_study(read_table(dotted.replace(b".", b",")), "time", "event")


def test_rows_are_named_as_the_spreadsheet_numbers_them():
    with pytest.raises(InputError, match="row 6 of the target, 'time' is -3"):
        prepare_study(read_table(b"Title\n\ntime,event,age\n5,1,50\n\n-3,0,60\n"), "time", "event")


def test_two_different_columns_of_one_name_are_never_picked_from(target, source):
    twice = pd.concat([target, (target["nodes"] + 1).rename("age")], axis=1)
    for table in (twice, read_table(twice.to_csv(index=False).encode())):
        with pytest.raises(InputError, match="More than one column is named 'age'"):
            prepare_study(table, "time", "event", source)


def workbook(cells):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for place, value in cells.items():
        book.active[place] = value
    book.save(file)
    return file.getvalue()


def archive(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return file.getvalue()


REPEATED_CELLS = (
    '<table:table><table:table-row table:number-rows-repeated="1000000">'
    '<table:table-cell table:number-columns-repeated="1000" office:value-type="float"/>'
    "</table:table-row></table:table>"
)
REPEATED_TEXT = {
    "xl/workbook.xml": "",
    "xl/sharedStrings.xml": f"<sst><si><t>{'x' * 1_000_000}</t></si></sst>",
    "xl/worksheets/sheet1.xml": "<worksheet>" + '<row><c t="s"><v>0</v></c></row>' * 2000 + "</worksheet>",
}
REFUSED = {
    "empty": (lambda: b" \n", "empty"),
    "header only": (lambda: b"time,event\n", "no table"),
    "no header": (lambda: b"1,0,50\n2,1,60\n3,1,70\n", "no row of column names"),
    "picture": (lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "no table"),
    "web page": (lambda: b"<!DOCTYPE html>\n<p>a, b</p>\n<p>c, d</p>", "no table"),
    "archive": (lambda: archive({"a.csv": "a,b\n1,2"}), "Unpack it"),
    "cut workbook": (lambda: workbook({"A1": "a"})[:900], "damaged"),
    "cut parquet": (lambda: b"PAR1" + bytes(50), "damaged"),
    "cut SPSS": (lambda: b"$FL2" + bytes(50), "damaged"),
    "extra cell": (lambda: b"a,b\n1,2\n3,4,5\n6,7\n", "Row 3 .* more cells"),
    "late extra cell": (lambda: b"a,b\n" + b"1,2\n" * 900 + b"3,4,5\n", "Row 902 .* more cells"),
    "open quote": (lambda: b'a,b\n1,2\n1,2\n1,2\n3,"4\n5,6\n', "never closed"),
    "rows": (lambda: b"a,b\n" + b"1,2\n" * (limits.MAX_ROWS + 1), "2,000,001 rows"),
    "columns": (lambda: b"a," * 6000 + b"a\n" + b"1," * 6000 + b"1\n", "6,001 columns"),
    "far corner": (lambda: workbook({"A1": "a", "CV1000000": 1}), "cells .* limit"),
    "repeated cells": (lambda: archive({"content.xml": REPEATED_CELLS}), "cells .* limit"),
    "repeated text": (lambda: archive(REPEATED_TEXT), "Unpacking .* limit"),
    "expanding": (lambda: archive({"content.xml": " " * 51_000_000}), "Unpacking .* limit"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_bad_files_get_one_clear_message(case):
    make, message = REFUSED[case]
    with pytest.raises(InputError, match=message) as refusal:
        read_table(make(), name="mine.csv")
    assert "'mine.csv'" in str(refusal.value)


def test_a_file_over_the_size_limit_or_absent_is_refused(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(tables.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 500 MB"):
        read_table(tmp_path / "big.csv")
    with pytest.raises(InputError, match="cannot be opened"):
        read_table(tmp_path / "absent.csv")


def test_labels_come_from_a_cbioportal_header_or_else_from_the_names():
    comments = (
        "#Id\tMonths\tStatus\tAge at surgery\n#a\tb\tc\td\n#STRING\tNUMBER\tSTRING\tNUMBER\n#1\t1\t1\t1\n"
    )
    rows = "ID\tOS_MONTHS\tOS_STATUS\tAGE_AT_DIAGNOSIS\nA\t5\t1:DECEASED\t70\nB\t9\t0:LIVING\t50\n"
    for text, label in ((comments + rows, "Age at surgery"), (rows, "Age at diagnosis")):
        cohort = prepare_study(read_table(text.encode()), "OS_MONTHS", "OS_STATUS", warn=False).target
        assert (cohort.encoding.term_labels, cohort.time_unit) == ([label], "months")

import json
from dataclasses import fields

import pytest

from transcox_app.cli import main
from transcox_app.cli.flags import flag_for
from transcox_core import InputError, TransCoxFitter
from transcox_core.data.choices import Choices, TableChoices
from transcox_core.data.options import Reading, Recipe

FIT = "fit target.csv --source source.csv --time time --event event --json"
# Written by the first release of the format; every later one must read it.
CHOICES_VERSION_1 = """{"format": "transcox-choices", "version": 1,
 "target": {"file": "target.csv", "file_options": {},
            "reading": {"duration_col": "time", "event_col": "event", "where": [["age", ">", 40]]}},
 "sources": [{"file": "source.csv", "file_options": {"decimal": "."}, "reading": {}}],
 "options": {"covariates": ["age", "nodes"], "log": ["nodes"], "bands": {"age": ["55"]}}}"""
SAME_KEYWORDS = {
    "where": [("age", ">", 40)],
    "covariates": ["age", "nodes"],
    "log": ["nodes"],
    "bands": {"age": [55]},
}


@pytest.fixture
def run(target, source, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    target.to_csv("target.csv", index=False)
    source.to_csv("source.csv", index=False)
    return lambda command: (main(command.split()), *capsys.readouterr())


def coefficients(target, source, **options):
    return pytest.approx(TransCoxFitter().fit(target, "time", "event", source, **options).params_.to_dict())


def test_fit_equals_python_from_rows_and_from_a_summary(run, target, source):
    assert json.loads(run(FIT)[1])["coefficients"] == coefficients(target, source)
    assert run("summarize source.csv --time time --event event --output source.json")[0] == 0
    status, output, errors = run(FIT.replace("source.csv", "source.json"))
    assert json.loads(output)["coefficients"] == coefficients(target, source)
    assert status == 0 and "Event is 1: 299 of 686" in errors


def test_questions_name_the_flags_that_settle_them(run, target, source):
    table = target.assign(
        event=target["event"] + 1, time=target["time"] / 30.4375, age=target["age"].mask(target.index == 0)
    )
    table.to_csv("target.csv", index=False)
    status, output, errors = run(FIT)
    assert (status, output, errors.count("\n")) == (1, "", 1) and "with --event-value." in errors
    assert "--time-unit and --source-time-unit" in run(f"{FIT} --event-value 2")[2]
    _, output, errors = run(f"{FIT} --event-value 2 --time-unit months --source-time-unit days")
    assert json.loads(output)["coefficients"] == coefficients(target[1:], source)
    assert "1 of 686 rows was left out" in errors


def test_every_keyword_has_a_flag(run, capsys):
    with pytest.raises(SystemExit):
        run("fit --help")
    flags = capsys.readouterr().out.split()
    keywords = [f.name for f in fields(Recipe)] + [
        f"source_{f.name}" for f in fields(Reading) if f.name != "name"
    ]
    assert [keyword for keyword in keywords if flag_for(keyword) not in flags] == []


def test_a_source_flag_belongs_to_the_source_before_it(run, target, source):
    source[700:].rename(columns={"time": "t", "age": "Alter"}).to_csv("other.csv", index=False)
    command = f"{FIT} --source other.csv --source-time t --source-columns Alter age"
    assert json.loads(run(command)[1])["coefficients"] == coefficients(target, [source, source[700:]])


def test_an_output_never_replaces_an_input_and_must_be_writable(run):
    command = "summarize source.csv --time time --event event --output"
    assert "would overwrite" in run(f"{command} ./source.csv")[2]
    assert "cannot be used" in run(f"{command} absent/source.json")[2]


def test_flags_saved_choices_and_their_python_agree(run, target, source, tmp_path):
    expected = coefficients(target, source, **SAME_KEYWORDS)
    flags = "--where age > 40 --covariates age,nodes --log nodes --bands age 55"
    assert json.loads(run(f"{FIT} {flags}")[1])["coefficients"] == expected
    (tmp_path / "choices.json").write_text(CHOICES_VERSION_1)
    output = run("fit target.csv --source source.csv --choices choices.json --json")[1]
    assert json.loads(output)["coefficients"] == expected
    names = {}
    exec(Choices.from_json(CHOICES_VERSION_1).python(), names)
    assert names["model"].params_.to_dict() == expected


@pytest.mark.parametrize("options", [{"bands": [1]}, {"covariates": [[]]}, {"split": ["a"]}, {"x=1)": 1}])
def test_damaged_choices_are_refused(options):
    with pytest.raises(InputError, match="choices file is damaged"):
        Choices.from_json(Choices(TableChoices(), [], options).to_json())

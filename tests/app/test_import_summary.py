import json

import pandas as pd
import pytest

from transcox_app.cli import main


@pytest.fixture
def command(data_folder, tmp_path):
    (tmp_path / "survival.csv").write_text("time,survival\n1,0.8766\n3,0.5891\n5,0.4412\n")
    return [
        *("import-summary", str(data_folder / "published" / "journal_table.csv")),
        *("--baseline", str(tmp_path / "survival.csv"), "--target", str(data_folder / "target.csv")),
        *("--output", str(tmp_path / "source.json")),
    ]


def test_a_journal_table_fits_as_the_rows_do(command, data_folder, tmp_path, capsys):
    assert main([*command, "--baseline-at", "1.15433", "--time-unit", "years"]) == 0
    fit = [
        "fit",
        str(data_folder / "target.csv"),
        "--time",
        "time",
        "--event",
        "event",
        "--time-unit",
        "days",
    ]
    coefficients = []
    for source in (tmp_path / "source.json", data_folder / "source.csv"):
        capsys.readouterr()
        assert main([*fit, "--source", str(source), "--json"]) == 0
        coefficients.append(json.loads(capsys.readouterr().out)["coefficients"])
    assert coefficients[0] == pytest.approx(coefficients[1], abs=0.02)


@pytest.mark.parametrize(
    ("answers", "flag"),
    [
        ([], "--baseline-at"),
        (["--baseline-at", "zero"], "--time-unit"),
        (["--baseline-at", "age=56", "nodes=5"], "--baseline-at"),
        (["--baseline-at", "means"], "--baseline-at"),
        (["--terms", "{"], "--terms"),
    ],
)
def test_an_open_question_names_its_flag_and_writes_nothing(command, answers, flag, tmp_path, capsys):
    assert main([*command, *answers]) == 1
    assert flag in capsys.readouterr().err
    assert not (tmp_path / "source.json").exists()


def test_the_table_is_never_overwritten(tmp_path, capsys):
    table, content = tmp_path / "effects.csv", "name,coef,se\nage,0.01,0.002\nnodes,0.06,0.005\n"
    table.write_text(content)
    assert main(["import-summary", str(table), "--output", str(table)]) == 1
    assert "would overwrite" in capsys.readouterr().err
    assert table.read_text() == content


def test_each_sheet_of_one_workbook_has_its_flag(target, tmp_path, capsys):
    book = str(tmp_path / "study.xlsx")
    with pd.ExcelWriter(book) as writer:
        target.to_excel(writer, sheet_name="Patients", index=False)
        effects = pd.DataFrame({"Variable": ["Age, per 10 years"], "HR": ["1.5 (1-2.25)"]})
        effects.to_excel(writer, sheet_name="Model", index=False)
    output = tmp_path / "source.json"
    command = ["import-summary", book, "--sheet", "Model", "--target", book, "--output", str(output)]
    assert main(command) == 1
    assert "--target-sheet" in capsys.readouterr().err
    assert main([*command, "--target-sheet", "Patients"]) == 0
    assert json.loads(output.read_text())["effects"]["coefficients"] == pytest.approx([0.0405465])

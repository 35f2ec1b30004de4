"""The examples of each page run in order, in a folder that holds the two test cohorts."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from transcox_app.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language="python"):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


@pytest.fixture
def beside_the_cohorts(data_folder, tmp_path, monkeypatch):
    for name in ("target.csv", "source.csv"):
        shutil.copy(data_folder / name, tmp_path)
    monkeypatch.chdir(tmp_path)


def test_commands_run(beside_the_cohorts):
    for line in "".join(examples(ROOT / "docs" / "command-line.md", "sh")).splitlines():
        assert main(shlex.split(line)[1:]) == 0
    risks = pd.read_csv("risks.csv")
    assert len(risks) == 686 and (risks["risk_365"] < risks["risk_1825"]).all()


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, beside_the_cohorts):
    names = {}
    for number, example in enumerate(examples(page), start=1):
        exec(compile(example, f"{page.name}, example {number}", "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!https?:)([\w./-]+)[^)]*\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from transcox_core import summarize
from transcox_core.models.summary_file import write_summary

APP = Path(__file__).parents[2] / "app.py"


class DataPage:
    def __init__(self):
        self.app = AppTest.from_file(APP, default_timeout=60).switch_page("pages/data.py").run()

    def find(self, kind, label, number=0):
        return [widget for widget in getattr(self.app, kind) if widget.label.startswith(label)][number]

    def set(self, kind, label, value, number=0):
        self.find(kind, label, number).set_value(value).run()
        assert not self.app.exception
        return self

    def choose(self, label, value, number=0):
        return self.set("selectbox", label, value, number)

    def click(self, label):
        return self.set("button", label, True)

    def upload(self, label, content, name="cohort.csv"):
        data = content.to_csv(index=False).encode() if isinstance(content, pd.DataFrame) else content
        return self.set("file_uploader", label, (name, data, "text/plain"))

    def load(self, target, source):
        return self.upload("Target", target).upload("Source", source, "source.csv")

    @property
    def study(self):
        return self.app.session_state["workspace"].study

    @property
    def messages(self):
        shown = [*self.app.error, *self.app.warning, *self.app.info, *self.app.success, *self.app.markdown]
        return " ".join(element.value for element in shown).replace("\\", "").replace("\u2060", "")


@pytest.fixture
def page():
    return DataPage()


def test_plain_files_need_only_uploading_and_survive_a_page_switch(page, target, source):
    study = page.load(target, source).study
    assert "Event is 1: 299 of 686" in page.messages and "Ready." in page.messages
    page.app.switch_page("pages/start.py").run().switch_page("pages/data.py").run()
    assert page.study is study and page.find("selectbox", "Outcome column").value == "event"
    page.upload("Target", b"PK\x03\x04 cut short", "broken.xlsx")
    assert page.study is study and "'broken.xlsx' failed" in page.messages


def test_questions_stop_the_study_until_they_are_answered(page, target, source):
    table = target.assign(event=target["event"] + 1, time=target["time"] / 30.4375)
    page.load(table.assign(age=table["age"].where(table.index > 0, "old")), source)
    assert page.study is None and "Which of them is the event?" in page.messages
    page.choose("The event is", "2").click("Treat “old” as missing")
    assert page.study is None and "time unit" in page.messages
    study = page.choose("Time unit", "months").choose("Time unit", "days", 1).study
    assert (len(study.target), study.source_cohorts[0].time.max()) == (685, pytest.approx(7027 / 30.4375))
    assert page.upload("Target", target, "another.csv").study.target.time_unit == "days"
    assert page.find("selectbox", "Time unit").value is None


def test_columns_are_matched_and_adjusted(page, target, source):
    page.load(target, source.rename(columns={"hormone": "hormone_therapy"}))
    assert "hormone" not in page.study.target.encoding.names
    page.click("Yes, match them").set("text_input", "Label", "Age").choose("The model takes it as", "bands")
    assert page.study is None
    page.set("text_input", "Cut points", "50, 60").choose("Reference level", ">60")
    page.choose("Column to adjust", "nodes").choose("The model takes it as", "log")
    page.choose("Column to adjust", "hormone").choose("The model takes it as", "categorical")
    page.choose("**1** ", "0")
    encoding = page.study.target.encoding
    assert encoding.term_labels[0] == "Age: ≤50 vs >60" and encoding["nodes"].log
    assert encoding["hormone"].levels == ("0",)
    assert not page.click("Undo the changes").study.target.encoding["hormone"].levels


def test_the_source_follows_the_targets_outcome(page, target, source):
    page.load(*(table.assign(death=table["event"] * (table.index % 2)) for table in (target, source)))
    study = page.choose("Outcome column", "death").study
    assert study.sources[0].effects.events == source["event"][1::2].sum()
    assert "event" not in study.target.encoding.names


def test_a_workbook_is_split_filtered_and_has_competing_deaths(page, target, source):
    both = pd.concat([target[:150].assign(centre="Here"), source[:300].assign(centre="There")])
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        both[:5].to_excel(book, sheet_name="Pilot", index=False)
        both.assign(event=np.resize([0, 1, 2], 450)).to_excel(book, sheet_name="All", index=False)
    page.upload("Target", file.getvalue(), "both.xlsx").choose("Sheet", "All")
    page.set("multiselect", "Values that are the event", ["1"]).set(
        "multiselect", "Values that are a death", ["2"]
    )
    page.set("checkbox", "The target's file also", True).choose("Column that tells", "centre")
    study = page.set("multiselect", "Values that are the target", ["Here"]).study
    assert (study.target.competing.sum(), study.sources[0].patients) == (50, 300)
    page.choose("Keep only rows where", "age").choose("Condition", ">").set("number_input", "Value", 50)
    assert len(page.click("Apply filter").study.target) == (target["age"][:150] > 50).sum()


def test_several_sources_and_a_summary_that_the_target_cannot_match(page, target, source):
    summary = write_summary(summarize(source[:800], "time", "event")).encode()
    page.load(target.drop(columns="nodes"), source[800:]).upload("Another source", summary, "registry.json")
    assert page.study is None and "'nodes'" in page.messages
    assert [s.name for s in page.click("Go on without").study.sources] == ["source.csv", "registry.json"]
    page.find("button", "Remove", 1).click().run()
    assert [s.patients for s in page.study.sources] == [800]


@pytest.mark.parametrize("choices_first", [True, False])
def test_saved_choices_apply_to_next_years_files(page, target, source, choices_first):
    table = target.assign(event=target["event"] + 1)
    page.load(table[:300], source).choose("The event is", "2").set(
        "text_input", "Name of the outcome", "relapse"
    )
    page.set("multiselect", "What the model may use", ["nodes", "age"]).choose("The model takes it as", "log")
    saved, later = page.app.session_state["data-workspace"].choices().to_json().encode(), DataPage()
    steps = [lambda: later.load(table, source), lambda: later.upload("Saved choices", saved, "choices.json")]
    for step in steps[::-1] if choices_first else steps:
        step()
    assert later.study.target.encoding == page.study.target.encoding
    assert (later.study.target.events, later.study.target.outcome.name) == (299, "relapse")


def test_an_example_can_be_changed_and_gives_way_to_an_upload(page, target):
    page.app.switch_page("pages/start.py").run()
    page.find("button", "Try the example").click().run()
    page.app.switch_page("pages/data.py").run()
    assert page.set("multiselect", "What the model may use", ["Age"]).study.sources[0].encoding.names == [
        "Age"
    ]
    study = page.upload("Target", target).study
    assert (study.sources, study.target.name, len(study.target.encoding.names)) == ((), "Target", 6)


def test_a_column_that_could_not_be_guessed_is_guessed_from_the_corrected_copy(page, target, source):
    page.load(target.assign(time="see notes"), source)
    assert page.find("selectbox", "Follow-up time").value is None
    page.upload("Target", target)
    assert "Event is 1: 299 of 686" in page.messages and "Ready." in page.messages

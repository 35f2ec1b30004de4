import html
import math
import re

import numpy as np
import pandas as pd
import pytest

from transcox_core import InputError, SourceCoxFitter, TransCoxFitter, compare_models, summarize
from transcox_core.data.choices import Choices, TableChoices
from transcox_core.reporting.bedside import statements
from transcox_core.reporting.bedside.icon_array import icon_array
from transcox_core.reporting.bedside.outcome_phrases import outcome_phrases
from transcox_core.reporting.bedside.wording import AS_IF, Wording
from transcox_core.reporting.documents.printout import write_printout
from transcox_core.reporting.documents.report import fitter_call, write_report


def report(model, **options):
    quick = compare_models(model.study_, ["transcox"], folds=3, repeats=2, seed=7)
    return write_report(model, comparison=quick, **options)


def table_in(document, name):
    body = re.search(rf'<table id="{name}">.*?<tbody>(.*?)</table>', document, re.DOTALL)[1]
    return [list(map(html.unescape, re.findall("<td>(.*?)</td>", row))) for row in body.split("<tr>")[1:]]


def score(document, name, terms):
    return sum(float(b) * (terms[term] - float(c)) for term, b, c, _ in table_in(document, name))


@pytest.mark.parametrize(
    ("name", "competes", "hidden", "had", "free"),
    [
        ("recurrence or death", False, False, "have had recurrence or died", "are alive without recurrence"),
        (
            "Progression-free survival",
            False,
            False,
            "have had Progression or died",
            "are alive without Progression",
        ),
        ("Overall survival", False, False, "have died", "are alive"),
        ("relapse", False, False, "have had relapse", "are free of relapse"),
        ("relapse", True, False, "have had relapse", "are alive without relapse"),
        ("death", True, False, "have died from the disease", "are alive"),
        ("death", False, True, "have died from the disease", "have not died from the disease"),
        ("death from melanoma", False, False, "have died from melanoma", "have not died from melanoma"),
        (
            "cancer-specific survival",
            False,
            False,
            "have died from the disease",
            "have not died from the disease",
        ),
        ("the event", False, True, "have had the event", "are free of the event"),
    ],
)
def test_outcome_phrases(name, competes, hidden, had, free):
    assert outcome_phrases(name, competes, hidden)[1:3] == (had, free)


def test_the_answer_leads_in_the_users_words(model, patient):
    answer = statements.answer(model.prognosis(patient), Wording(model), 5 * 365.25)
    free, lower, upper = (
        round(100 * table.iloc[0, 0])
        for table in (
            model.predict_survival_function(patient, 1826.25),
            *model.predict_survival_interval(patient, 1826.25),
        )
    )
    assert answer.headline == (
        f"About {free} of 100 patients like this are alive without recurrence at 5 years "
        f"(likely between {lower} and {upper})"
    )
    assert icon_array(answer.groups).count('class="person free"') == free + 1  # and one in the key


def test_competing_deaths_are_a_third_group(competing_model):
    patient = competing_model.prognosis({"age": 75, "stage": 1})
    groups = statements.answer(patient, Wording(competing_model), 10).groups
    risks = [round(100 * patient.risk(10, cause).value[0]) for cause in ("event", "competing")]
    assert [group.size for group in groups] == [100 - sum(risks), *risks]


def test_hidden_deaths_are_never_called_alive(two_causes):
    target, source = (
        two_causes(n, n).replace(
            {"Alive": "Alive or dead of other cause", "Died of other causes": "Alive or dead of other cause"}
        )
        for n in (200, 900)
    )
    model = TransCoxFitter().fit(target, "years", "status", source, event_value="Died of disease", warn=False)
    printout = write_printout(model.prognosis({"age": 70, "stage": 0}))
    assert AS_IF in printout and "alive" not in printout.lower()


def test_a_comparator_with_no_estimate_says_why(model, patient, example):
    short = example.source.assign(**{"Follow-up (days)": example.source["Follow-up (days)"].clip(upper=1000)})
    study = TransCoxFitter().fit(example.target, source=short, warn=False, **example.options).study_
    comparators = {"target": InputError("Too few events."), "source": SourceCoxFitter().fit_study(study)}
    risks, absent = statements.compared_risks(
        model.prognosis(patient), comparators, np.array([365.0, 1826.0])
    )
    assert absent == ["Target alone is not shown. Too few events."]
    assert list(risks) == ["source"] and np.isnan(risks["source"]).tolist() == [False, True]


def test_a_risk_worked_by_hand_from_the_report(model, patient):
    document = report(model)
    terms = {
        "Age (years)": 60,
        "ln(Positive nodes)": math.log(4),
        "ln(Progesterone receptor + 1)": math.log(21),
        "ln(Oestrogen receptor + 1)": math.log(101),
    }
    for term, *_ in table_in(document, "coefficients"):
        if found := re.fullmatch("1 if (.+) is (.+), else 0", term):
            terms[term] = patient[found[1]] == found[2]
    baseline = float(dict(table_in(document, "baseline"))["5"])
    by_hand = 1 - math.exp(-baseline * math.exp(score(document, "coefficients", terms)))
    assert by_hand == pytest.approx(model.predict_risk(patient, 5 * 365.25).iloc[0, 0], abs=1e-5)
    headings = re.findall(r"<h2>\d+\. (\w+)", document)
    assert (
        " ".join(headings)
        == "Outcome Patient The Missing Tuning The What Validation Limits Versions Methods Python"
    )
    assert not re.search(r"<script|src=|href=|url\(|@import", document)


def test_an_incidence_worked_by_hand_from_the_report(competing_model):
    document, patient = report(competing_model), {"age": 75, "stage": 1}
    terms = dict(zip(competing_model.encoding_.term_labels, patient.values(), strict=True))
    ratios = np.exp([score(document, name, terms) for name in ("coefficients", "competing-coefficients")])
    rows = np.array(table_in(document, "baseline"), dtype=float)
    risk, free = 0.0, 1.0
    for a, b in np.diff(rows[rows[:, 0] <= 10, 1:], axis=0, prepend=0) * ratios:
        risk, free = risk + free * (1 - math.exp(-a - b)) * a / (a + b), free * math.exp(-a - b)
    assert risk == pytest.approx(competing_model.predict_risk(patient, 10).iloc[0, 0], abs=1e-4)


@pytest.mark.parametrize("how", [{"folds": 3, "repeats": 2}, {"method": "bootstrap", "repeats": 7}])
def test_the_reports_python_repeats_the_analysis(target, source, data_folder, monkeypatch, how):
    model = TransCoxFitter(5, np.inf).fit(target, "time", "event", source, warn=False)
    comparison = compare_models(model.study_, ["transcox"], seed=7, **how)
    reading = {"duration_col": "time", "event_col": "event"}
    choices = Choices(TableChoices("target.csv", reading=reading), [TableChoices("source.csv")])
    document = write_report(model, None, comparison, choices.python(fitter_call(model)))
    monkeypatch.chdir(data_folder)
    exec(html.unescape(re.search('<pre id="python">(.*)</pre>', document, re.DOTALL)[1]), names := {})
    pd.testing.assert_frame_equal(names["model"].summary, model.summary)
    pd.testing.assert_frame_equal(names["comparison"].table("brier"), comparison.table("brier"))


def test_users_text_stays_text_and_identifiers_stay_out(target, source):
    name = "<img src=x>"
    target, source = (
        table.rename(columns={"age": name}).assign(patient_id=[f"P{n:05}" for n in range(len(table))])
        for table in (target, source)
    )
    model = TransCoxFitter().fit(target, "time", "event", source, outcome_name="<b>", name="<u>", warn=False)
    assert "P00000" in " ".join(model.study_.notes)
    patient = model.prognosis(model.setting_.case_mix.typical | {name: None})
    for document in (report(model), write_printout(patient, None, {"<s>": patient.changed({name: 200})})):
        assert "&lt;img src=x&gt;" in document
        assert not re.search("<img|<u>|<s>|of <b>|P00000", document)


def test_a_report_on_three_events_and_a_summary(target, source):
    few = pd.concat([target[target["event"] == 1][:2], target[target["event"] == 0][:30]])
    lent = summarize(source, "time", "event", warn=False)
    document = write_report(TransCoxFitter(as_published=True).fit(few, "time", "event", lent, warn=False))
    for words in ("could not be validated", "only the target can be described", "has it on a grid", "1,546"):
        assert words in document

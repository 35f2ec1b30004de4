import io
import re

import pandas as pd
import pytest
from numpy.testing import assert_allclose
from playwright.sync_api import expect

from transcox_core import TransCoxFitter
from transcox_core.data.examples import breast_cancer_example

FIVE_YEARS = 5 * 365.25


@pytest.fixture(scope="module")
def model():
    example = breast_cancer_example()
    return TransCoxFitter().fit(example.target, source=example.source, warn=False, **example.options)


def open_tab(app, name):
    app.page.get_by_role("tab", name=name).click()
    return app.wait()


def risk_line(model, patient, time):
    risk, lower, upper = model.prognosis(patient).risk(time).at(0)
    return f": {risk:.0%} ({lower:.0%} to {upper:.0%})."


def test_two_uploads_a_slider_and_the_five_year_risk(app, data_folder, target, source):
    app.go("Data").upload("Target cohort", data_folder / "target.csv")
    app.upload("Source cohort", data_folder / "source.csv").sees("Ready.").go("Model")
    for label in ("λη", "λξ"):
        app.page.get_by_role("slider", name=label).press("Home")
        app.wait()
    app.sees("your penalties").go("Patient")
    app.page.get_by_label("Horizon").fill("1825")
    app.fill("age", 70).fill("nodes", 12).choose("hormone", "Yes (1)")
    app.choose("size_20_50", "No (0)").choose("size_over_50", "Yes (1)").choose("grade_3", "Yes (1)")
    patient = {"age": 70, "nodes": 12, "hormone": 1, "size_20_50": 0, "size_over_50": 1, "grade_3": 1}
    automatic = TransCoxFitter().fit(target, "time", "event", source, warn=False)
    survival = automatic.predict_survival_function(patient, [1825]).iloc[0, 0]
    app.sees(f"About {100 * survival:.0f} of 100").sees(risk_line(automatic, patient, 1825))
    assert "adopted" not in app.text

    app.go("Model").click("Use these penalties for patients").go("Patient").sees("adopted penalties")
    penalties = map(float, re.findall(r"λ\w = ([\d.]+|inf)", app.text.replace("∞", "inf")))
    adopted = TransCoxFitter(*penalties).fit(target, "time", "event", source, warn=False)
    assert risk_line(adopted, patient, 1825) != risk_line(automatic, patient, 1825)
    app.sees(risk_line(adopted, patient, 1825))


def test_what_if_unknown_and_refusals(app, model):
    app.click("Try the example").go("Patient").sees("are alive without recurrence at 5 years")
    app.fill("Age (years)", 70).fill("Positive nodes", "").sees("Unknown: Positive nodes")
    patient = model.prognosis(model.setting_.case_mix.typical | {"Age": 70, "Positive nodes": None})
    open_tab(app, "What if").choose("What if 1", "Hormone therapy").page.keyboard.press("Escape")
    gap = patient.changed({"Hormone therapy": "Yes"}).difference(patient, FIVE_YEARS).value[0]
    app.sees(f"about {-100 * gap:.0f} fewer of 100").sees("not the effect of a treatment")
    app.click("Add another copy").choose("What if 2", "Age").page.keyboard.press("Escape")
    app.fill("Age (years) instead", 95).sees("What if 2: 'Age' is 95, outside")

    open_tab(app.go("Model").go("Patient"), "Why").sees("local patients")
    open_tab(app, "Years later").sees("having come through 1 year")
    open_tab(app, "Nomogram").sees("The dots are this patient")
    open_tab(app, "What if").sees("What if 2: 'Age' is 95, outside")
    printout = app.context.new_page()
    printout.set_content(app.download("Printout").decode())
    expect(printout.get_by_text("Hormone therapy: Yes")).to_be_visible()
    assert len(re.findall(rb"/Type /Page\b", printout.pdf(format="Letter"))) == 1
    printout.close()

    app.fill("Age (years)", -5).sees("impossible")
    assert "of 100" not in app.text
    app.fill("Age (years)", 70).fill("Horizon (years)", 7).sees("Few patients at risk")
    app.fill("Horizon (years)", 9).sees("No risk is given past the follow-up")
    assert "of 100" not in app.text


def test_save_reopen_and_score_many(app, model, tmp_path):
    open_tab(app.click("Try the example").go("Patient"), "Save and report")
    saved = app.download("Save the model")
    (tmp_path / "model.json").write_bytes(saved)
    (tmp_path / "cut.json").write_bytes(saved[:-500])

    app.open("patient").sees("Try an example").go("Start")
    app.upload("Open a saved model", tmp_path / "cut.json").sees("damaged")
    app.upload("Open a saved model", tmp_path / "model.json").sees("holds no patients' rows")
    typical = model.setting_.case_mix.typical
    app.fill("Positive nodes", 9).sees(risk_line(model, typical | {"Positive nodes": 9}, FIVE_YEARS))

    patients = pd.DataFrame([typical, typical | {"Grade": "IV"}, typical | {"Age": 35}])
    patients.to_csv(tmp_path / "patients.csv", index=False)
    open_tab(app, "Many patients").upload("Patients to score", tmp_path / "patients.csv").sees(
        "Scored 2 of 3"
    )
    scored = pd.read_csv(io.BytesIO(app.download("Download table")))
    expected = model.score_patients(patients, FIVE_YEARS).iloc[:, :3]
    assert_allclose(scored.filter(like="5 years"), expected, atol=1e-4)
    assert "not one of its levels" in scored["Problem"][1]


def test_the_report_opens_offline(app):
    open_tab(app.click("Try the example").go("Patient"), "Save and report")
    document = app.download("Download the report").decode()
    app.context.set_offline(True)
    app.page.goto("about:blank")
    app.page.set_content(document)
    expect(app.page.locator("h1")).to_contain_text("GBSG")
    expect(app.page.locator("figure svg")).to_be_visible()
    expect(app.page.locator("#python")).to_contain_text("outcome_name='recurrence or death'")
    app.sees("Integrated Brier score, at 5 years")

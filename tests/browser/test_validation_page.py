import io

import pandas as pd
import pytest

from transcox_core import compare_models, judge, prepare_study
from transcox_core.data.examples import breast_cancer_example
from transcox_core.reporting.validation_text import verdict_statement

EXAMPLE = breast_cancer_example()
STUDY = prepare_study(EXAMPLE.target, source=EXAMPLE.source, warn=False, **EXAMPLE.options)


def leading_sentence(**options):
    comparison = compare_models(STUDY, ["transcox"], **options)
    return verdict_statement(judge(comparison), comparison, "5 years").sentences[0]


def test_the_verdict_comes_unasked_and_a_validation_file_outlasts_a_page_switch(app, tmp_path):
    app.click("Try the example").go("Validation").sees(leading_sentence())
    scores = pd.read_csv(io.BytesIO(app.wait().download("Download table")), index_col="Model")
    expected = compare_models(STUDY, []).score("integrated_brier", "target")
    assert list(scores.loc["Target alone"][:3]) == pytest.approx(list(expected))

    app.page.get_by_text("A validation cohort", exact=True).click()
    app.sees("on 486 patients")
    EXAMPLE.validation.drop(columns="Age").to_csv(tmp_path / "lacking.csv", index=False)
    app.upload("Validation cohort", tmp_path / "lacking.csv").sees("'Age'")
    assert "Judged by" not in app.text
    later = EXAMPLE.validation.head(300)
    later.to_csv(tmp_path / "later.csv", sep=";", index=False)
    app.upload("Validation cohort", tmp_path / "later.csv").sees("on 300 patients")
    (tmp_path / "empty.csv").touch()
    app.upload("Validation cohort", tmp_path / "empty.csv").sees("empty.csv").sees("on 300 patients")
    app.go("Start").go("Validation").sees(leading_sentence(validation=STUDY.read_cohort(later)))


def test_slow_work_shows_progress_and_can_be_cancelled(app):
    app.click("Try the example").go("Validation").sees("Judged by")
    app.page.get_by_text("Models and settings").click()
    app.page.get_by_text("Random forest", exact=True).click()
    app.sees("Fitting each model")
    app.page.get_by_role("button", name="Cancel").click()
    app.sees("Stopped before it finished").wait()
    assert "Judged by" not in app.text

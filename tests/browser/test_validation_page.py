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


def test_verdict_download_validation_file_and_cancel(app, tmp_path):
    app.click("Try the example").go("Validation").sees(leading_sentence())
    app.sees("The upright line is the chosen")  # The last background work has ended.
    scores = pd.read_csv(io.BytesIO(app.download("Download table")), index_col="Model")
    expected = compare_models(STUDY, []).score("integrated_brier", "target")
    assert list(scores.loc["Target alone", ["estimate", "lower", "upper"]]) == pytest.approx(list(expected))

    app.page.get_by_text("A validation cohort", exact=True).click()
    app.sees("on 486 patients")
    later = EXAMPLE.validation.head(300)
    later.to_csv(tmp_path / "later.csv", sep=";", index=False)
    app.upload("Validation cohort", tmp_path / "later.csv").sees("on 300 patients")
    (tmp_path / "empty.csv").touch()
    app.upload("Validation cohort", tmp_path / "empty.csv").sees("empty.csv").sees("on 300 patients")
    app.go("Start").go("Validation").sees(leading_sentence(validation=STUDY.read_cohort(later)))

    app.page.get_by_text("Cross-validation", exact=True).click()
    app.sees("Judged by 10-fold").tick("Models and settings")
    app.page.get_by_text("Random forest", exact=True).click()
    app.sees("Fitting each model").page.get_by_role("button", name="Cancel").click()
    assert "Judged by" not in app.sees("Stopped before it finished").wait().text

import numpy as np
import pytest

from transcox_core import SourceSummary
from transcox_core.models.summary_file import read_summary

TYPED = """Age, per 10 years  1.086 (1.034–1.140)
Size 20–50 mm  1.331 (1.150–1.541)
Size over 50 mm  1.732 (1.436–2.090)
Grade 3  1.336 (1.148–1.555)
Positive nodes, per node  1.059 (1.048–1.070)
Tamoxifen  0.745 (0.635–0.873)"""


@pytest.fixture
def asking(app, data_folder):
    """On the Data page, with the target loaded and a published model asked for."""
    app.go("Data").upload("Target cohort", data_folder / "target.csv").choose("Time unit", "days")
    return app.tick("Borrow from a published model")


def saved_summary(app):
    return read_summary(app.download("Keep this source"))


def test_a_typed_journal_table_becomes_the_source(asking):
    app = asking.fill("One covariate or level to a line", TYPED).tick("hazard ratios", exact=True)
    app.sees("Choose a covariate for each empty box").choose("Tamoxifen", "hormone: 1")
    app.tick("Type survival at a few times")
    app.fill("Time and survival, one pair to a line", "1 0.8766\n3 0.5891\n5 0.4412")
    app.tick("A stated linear predictor")
    app.fill("Linear predictor (the sum of coefficient × value) at the baseline", 1.15433)
    assert "Ready." not in app.text
    app.choose("Time unit of the baseline", "months").sees("That is far apart")
    app.choose("Time unit of the baseline", "years").sees("The curves should be roughly alike")

    app.go("Model").go("Data").sees("Ready.")
    effects = saved_summary(app).effects
    ratios = [1.086**0.1, 1.331, 1.732, 1.336, 1.059, 0.745]
    np.testing.assert_allclose(np.exp(effects.coefficients), ratios)
    assert effects.baseline.at @ effects.coefficients == pytest.approx(1.15433)


def test_an_uploaded_r_export_is_the_same_as_in_python(asking, data_folder, target):
    tables = [data_folder / "published" / name for name in ("r_coefficients.csv", "r_basehaz_default.csv")]
    app = asking.tick("Upload a table").upload("Export from R", tables[0])
    app.tick("Upload a curve").upload("Baseline curve", tables[1]).choose("Time unit of the baseline", "days")
    app.tick("The means, with 0/1 columns at zero")
    app.fill("age: mean in the source", 55.97542).fill("nodes: mean in the source", 5.231565)
    app.upload("Export from R", {"name": "empty.csv", "mimeType": "text/csv", "buffer": b" "}).sees(
        "is empty"
    )

    at = dict.fromkeys(target.columns[2:], 0) | {"age": 55.97542, "nodes": 5.231565}
    expected = SourceSummary.from_tables(*tables, target=target, baseline_at=at, time_unit="days").effects
    baseline = saved_summary(app).effects.baseline
    np.testing.assert_allclose(baseline.at, expected.baseline.at)
    np.testing.assert_allclose(baseline.cumulative_hazard, expected.baseline.pooled.cumulative_hazard)


def test_a_registry_with_only_its_own_rows_downloads_a_summary(app, data_folder):
    app.go("Data").upload("Target cohort", data_folder / "source.csv").tick("Make a summary of")
    summary = read_summary(app.download("Download summary"))
    assert (summary.patients, summary.effects.events) == (1546, 1059)

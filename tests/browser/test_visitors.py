"""Many visitors at once, and one who changes the data while work is under way."""

import pytest
from playwright.sync_api import expect

from transcox_core import TransCoxFitter

WORKING = "Fitting each model"
SMALL = {"width": 1000, "height": 600}  # Ten tall pages take long to paint.


def as_upload(table, name):
    return {"name": name, "mimeType": "text/csv", "buffer": table.to_csv(index=False).encode()}


def typical_risk(visitor, target, source, **options):
    """The page's words for the patient and horizon that its form starts with, worked out in Python."""
    model = TransCoxFitter().fit(target, "time", "event", source, warn=False, **options)
    horizon = float(visitor.page.get_by_label("Horizon").input_value())
    risk, lower, upper = model.prognosis(model.setting_.case_mix.typical).risk(horizon).at(0)
    return f": {risk:.0%} ({lower:.0%} to {upper:.0%})."


def without_charts(visitor):
    """The server still sends them. Ten copies of Plotly would add a third to the test's time."""
    nothing = {"content_type": "text/javascript", "body": "export default () => null"}
    visitor.context.route("**/PlotlyChart.*.js", lambda route: route.fulfill(**nothing))
    return visitor


def start_long_validation(visitor):
    visitor.go("Validation").tick("Models and settings").page.get_by_text("Bagged trees", exact=True).click()
    visitor.page.get_by_text("Random forest", exact=True).click()
    visitor.sees(WORKING)


@pytest.fixture
def load(data_folder):
    def upload_both(visitor, target):
        visitor.upload("Target cohort", as_upload(target, "cohort.csv"))
        return visitor.upload("Source cohort", data_folder / "source.csv").sees("Ready.")

    return upload_both


def test_ten_visitors_each_get_their_own_numbers(server, new_visitor, load, target, source):
    # Every file has the same name, and no two have the same patients.
    cohorts = [target.sample(150 + 10 * number, random_state=number) for number in range(10)]
    cohorts = [cohort.assign(time=cohort["time"] * (0.7 + n / 15)) for n, cohort in enumerate(cohorts)]
    visitors = [load(without_charts(new_visitor(server, viewport=SMALL)).open("data"), c) for c in cohorts]
    for visitor in visitors:
        visitor.menu("Patient").click()
    risks = []
    for visitor, cohort in zip(visitors, cohorts, strict=True):
        risks.append(typical_risk(visitor.sees("of 100"), cohort, source))
        visitor.sees(risks[-1]).menu("Model").click()
    assert len(set(risks)) == len(visitors)
    for visitor, cohort in zip(visitors, cohorts, strict=True):
        visitor.sees(f"{len(cohort)} patients, {cohort['event'].sum()} events")


def test_a_long_validation_holds_nobody_up_and_goes_with_its_data(server, new_visitor, load, target, source):
    other = new_visitor(server).open().click("Try the example")
    busy = load(new_visitor(server).open("data"), target)
    start_long_validation(busy)
    other.go("Patient").sees("are alive without recurrence")
    expect(busy.page.get_by_text(WORKING)).to_be_visible()

    fewer = target.head(300)
    busy.go("Data").upload("Target cohort", as_upload(fewer, "cohort.csv")).sees("300 used")
    busy.go("Patient").sees(typical_risk(busy, fewer, source))
    busy.go("Validation").sees("on 300 patients")
    assert "686" not in busy.text


def test_a_changed_column_leaves_no_old_result(app, load, target, source):
    load(app.go("Data"), target.assign(relapse=target["event"] * (target.index % 3 > 0)))
    before = typical_risk(app.go("Patient"), target, source)
    app.sees(before).go("Data").choose("Outcome column", "relapse").sees("Ready.")
    relapses = target.assign(event=target["event"] * (target.index % 3 > 0))
    after = typical_risk(app.go("Patient"), relapses, source)
    assert after != before and before not in app.sees(after).text
    app.go("Model").sees(f"686 patients, {relapses['event'].sum()} events")

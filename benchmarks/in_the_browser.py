"""Timings in Chromium, from the user's action to what they see."""

import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.stopwatch import Timing, cohort_table
from tests.browser.driver import Visitor, find_browser, serve

REPEATS = 7
CHART = ".js-plotly-plot .main-svg"
IS_SHOWN = "([text, selector]) => document.body.innerText.includes(text) && document.querySelector(selector)"
# Resolves, in milliseconds from the next key press, once a chart has new data and that frame is drawn.
WATCH_CHART = """selector => {
    const state = () => JSON.stringify(document.querySelector(selector + ' .js-plotly-plot')?.data);
    const before = state();
    window.redrawn = new Promise(resolve => addEventListener('keydown', event => {
        const look = () => state() && state() !== before
            ? requestAnimationFrame(() => resolve(performance.now() - event.timeStamp))
            : requestAnimationFrame(look);
        look();
    }, {once: true, capture: true}));
}"""


def timings(folder: Path, large_file: Path) -> Iterator[Timing]:
    if (browser_path := find_browser()) is None:
        return
    cohort_table(250, 20).to_csv(target := folder / "wide_target.csv", index=False)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path)
        launched = time.perf_counter()
        with serve(folder) as server:
            app = Visitor(browser, server.url, viewport={"width": 1280, "height": 900})
            app.page.goto(server.url)
            app.page.wait_for_function(IS_SHOWN, arg=["Try the example", "body"], polling=20)
            yield Timing("Launch to first page", time.perf_counter() - launched, "≤ 4 s")
            app.page.wait_for_function(IS_SHOWN, arg=["Try the example", CHART], polling=20)
            yield Timing("Launch to the chart at the foot of that page", time.perf_counter() - launched)
            click = app.wait().page.get_by_role("button", name="Try the example").click
            seconds = _until(app, click, "borrowed from Rotterdam", f".st-key-side-by-side-evidence {CHART}")
            yield Timing("Example click to fitted model, with its first chart", seconds, "≤ 1.5 s")
            yield from _redraws(app, "Age (years)", "")
            yield Timing(
                "Validation page to its verdict",
                _until(app, app.menu("Validation").click, "Brier score"),
                "≤ 5 s",
            )
            yield Timing(
                "Simulation page to its first draw",
                _until(app, app.menu("Simulation").click, "The example patient"),
            )

            app.open().go("Data").upload("Target cohort", target)
            seconds = _until(app, lambda: app.upload("Source cohort", large_file), "Ready.")
            yield Timing("Upload of 1,000,000 rows × 20 terms, to ready", seconds)
            yield from _redraws(app.go("Model"), "X1", ", million-row source")


def _until(app: Visitor, action: Callable[[], object], text: str, selector: str = "body") -> float:
    start = time.perf_counter()
    action()
    app.page.wait_for_function(IS_SHOWN, arg=[text, selector], polling=20)
    seconds = time.perf_counter() - start
    app.wait()
    return seconds


def _redraws(app: Visitor, covariate: str, case: str) -> Iterator[Timing]:
    slider = app.page.get_by_role("slider", name="λη")
    slider.press("Home")
    moves = [_redraw(app, ".st-key-model-eta", lambda: slider.press("ArrowRight")) for _ in range(REPEATS)]
    yield Timing(f"Slider to redrawn chart{case}", statistics.median(moves), "≤ 0.4 s")
    field = app.go("Patient").page.get_by_label(covariate, exact=True).first
    usual, entries = float(field.input_value()), []
    for repeat in range(REPEATS):
        field.fill(str(round(usual * (1.1 + 0.05 * repeat), 2 if usual < 1 else None)))
        entries.append(_redraw(app, ".st-key-patient-curve", lambda: field.press("Enter")))
    yield Timing(f"Patient input to redrawn chart{case}", statistics.median(entries), "≤ 0.4 s")


def _redraw(app: Visitor, chart: str, press: Callable[[], object]) -> float:
    app.wait().page.evaluate(WATCH_CHART, chart)
    press()
    return float(app.page.evaluate("window.redrawn")) / 1000

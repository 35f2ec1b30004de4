import csv
import io

import numpy as np
import pandas as pd
import pytest

from transcox_core.reporting import text
from transcox_core.reporting.theme import (
    MOST_POINTS,
    STYLES,
    TimeAxis,
    add_numbers_at_risk,
    kaplan_meier_line,
    survival_figure,
    thin,
)


def test_a_spreadsheet_gets_no_formula_from_cells_or_headers():
    frame = pd.DataFrame({"=1+1": ["@SUM(A1)", " =2", "-0.5", "a + b"], "b": [-1.5, 2, 3, 4]})
    frame["level"] = pd.Categorical(["+cmd", "-", "é", None])
    rows = list(csv.reader(io.StringIO(text.spreadsheet_csv(frame).decode("utf-8-sig"))))
    assert [row[0] for row in rows] == ["'=1+1", "'@SUM(A1)", "' =2", "-0.5", "a + b"]
    assert rows[1][1:] == ["-1.5", "'+cmd"]


def test_chart_text_has_no_tags_or_placeholders():
    assert text.chart_text("<b>%{x} & $a$") == "&lt;b&gt;%&#123;x} &amp; &#36;a&#36;"


@pytest.mark.parametrize(
    ("value", "shown"),
    [(1825.4, "1,825"), (53.14, "53.1"), (0.012345, "0.0123"), (100, "100"), (np.nan, "–")],
)
def test_numbers(value, shown):
    assert text.format_number(value) == shown


def test_a_risk_is_never_rounded_to_certainty():
    shares = [0, 0.004, 0.62, 0.996, 1]
    assert list(map(text.format_percent, shares)) == ["0%", "<1%", "62%", ">99%", "100%"]


def test_colour_is_never_the_only_cue():
    shown_together = [style for name, style in STYLES.items() if name != "chosen"]
    assert len({style.marker for style in shown_together}) == len(shown_together)
    assert len({(style.colour, style.dash) for style in shown_together}) == len(shown_together)


def test_time_is_shown_in_years_only_where_that_is_known_and_reads_well():
    assert TimeAxis.of("days", 2659).words(1826.25) == "5 years"
    assert TimeAxis.of("months", 80).words(12) == "1 year"
    assert TimeAxis.of("days", 400).words(125) == "125 days"
    assert TimeAxis.of(None, 2659).words(1825) == "time 1,825"


def test_a_thinned_curve_keeps_its_ends_and_its_cliffs():
    x = np.linspace(0, 10, 1_000_000)
    y = np.exp(-x) * np.where(x < 1, 1, 0.3)
    thin_x, thin_y = thin(x, y)
    assert len(thin_x) <= MOST_POINTS
    assert (thin_x[0], thin_x[-1]) == (0, 10)
    assert np.abs(np.interp(x, thin_x, thin_y) - y).max() < 0.005


def test_kaplan_meier_with_numbers_at_risk_by_hand():
    time, event = np.array([1.0, 2, 3, 4]), np.array([True, False, True, False])
    axis = TimeAxis.of("years", 4)
    figure = survival_figure(axis).add_trace(kaplan_meier_line(time, event, axis))
    add_numbers_at_risk(figure, {"all": time}, axis)
    assert dict(zip(figure.data[0].x, figure.data[0].y, strict=True)) == {0: 1, 1: 0.75, 3: 0.375, 4: 0.375}
    at_risk = {note.x: note.text for note in figure.layout.annotations[1:]}
    assert [at_risk[year] for year in range(5)] == ["4", "4", "3", "2", "1"]

"""The model as points: each covariate earns some, and their total gives the risk."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from transcox_core.data.errors import InputError
from transcox_core.models.bedside.inputs import Input
from transcox_core.models.bedside.prognosis import Prognosis
from transcox_core.numerics.arrays import Floats
from transcox_core.reporting.bedside.wording import FLAG_NAMES, Wording, input_label
from transcox_core.reporting.text import chart_text, format_number
from transcox_core.reporting.theme import GREY, STYLES, TimeAxis, base_figure, row_axis

RISKS = np.array([0.01, 0.02, 0.05, *np.arange(1, 10) / 10, 0.95, 0.99])
# On a line 100 points long, about how many a letter of a label takes.
LETTER_WIDTH = 1.9
CLOSEST_MARKS = 3
MARGIN = 7


class Scale(NamedTuple):
    label: str
    points: Floats  # of each mark
    marks: list[str]
    patient: float  # this patient's points; for an unknown covariate, their mean
    is_number: bool = True


@dataclass(frozen=True)
class Nomogram:
    """The covariate that matters most runs from 0 to 100 points. The risk ignores competing deaths."""

    scales: list[Scale]
    points_per_log_hazard: float
    hazard_at_no_points: float

    @property
    def total(self) -> float:
        return sum(scale.patient for scale in self.scales)

    def points_for(self, risks: Floats) -> Floats:
        return self.points_per_log_hazard * np.log(-np.log1p(-risks) / self.hazard_at_no_points)


def nomogram(patient: Prognosis, horizon: float) -> Nomogram:
    hazards, own = patient.model.hazards_, patient.weights @ patient.x
    scales, lowest = [], np.zeros(len(own))
    for each in patient.model.setting_.case_mix.inputs:
        terms = patient.model.encoding_.slices[each.covariate.name]
        marks, rows = _marks(each)
        coefficients = hazards.coefficients[terms]
        lowest[terms] = rows[(rows @ coefficients).argmin()]
        effects = (np.vstack((rows, own[terms])) - lowest[terms]) @ coefficients
        scales.append(
            Scale(input_label(each), effects[:-1], marks, float(effects[-1]), each.means is not None)
        )
    widest = max(scale.points.max() for scale in scales)
    floor = float(hazards.cumulative_hazard(lowest[None], np.array([horizon]))[0, 0])
    if not (widest > 1e-9 and floor > 0):
        raise InputError("There is no nomogram: at this horizon, no covariate changes the risk.")
    rate = 100 / widest
    return Nomogram(
        [s._replace(points=s.points * rate, patient=s.patient * rate) for s in scales], rate, floor
    )


def _marks(each: Input) -> tuple[list[str], Floats]:
    """The values to write on a covariate's line, and the terms of each."""
    covariate = each.covariate
    if each.means is None or each.limits is None:
        return list(covariate.levels or FLAG_NAMES.values()), each.points
    low, high = each.limits
    if covariate.log:
        inner = np.outer(10.0 ** np.arange(-6, 10), [1, 2, 5]).ravel()
        inner = inner[inner + covariate.log_shift >= 1.5 * (low + covariate.log_shift)]
    else:
        steps = TimeAxis().ticks(high - low or 1.0, most=10)
        inner = np.ceil(low / steps[1]) * steps[1] + steps
    values = np.unique([low, *inner[(inner > low) & (inner < high)], high])
    if covariate.log:
        values = values[values + covariate.log_shift > 0]
    terms = np.log(values + covariate.log_shift) if covariate.log else values
    return [format_number(value, 6) for value in values], terms[:, None]


def points_table(chart: Nomogram) -> pd.DataFrame:
    """Every mark's points, with those that the figure has no room to label."""
    rows = [
        (scale.label, mark, round(points))
        for scale in chart.scales
        for mark, points in zip(scale.marks, scale.points, strict=True)
    ]
    return pd.DataFrame(rows, columns=["Input", "Value", "Points"]).set_index(["Input", "Value"])


def nomogram_figure(chart: Nomogram, words: Wording, horizon: float) -> go.Figure:
    """Each line is drawn 100 long at most, so the last two are on a scale of their own."""
    most = max(sum(scale.points.max() for scale in chart.scales), chart.total)
    totals, needed = TimeAxis().ticks(most * 1.1, most=12), chart.points_for(RISKS)
    shrink = 100 / max(most, totals[-1])
    shown = (needed >= 0) & (needed * shrink <= 100)
    tens = np.arange(0.0, 101, 10)
    lines = [
        Scale("Points", tens, [f"{point:g}" for point in tens], np.nan),
        *chart.scales,
        Scale("Total points", totals * shrink, [f"{total:g}" for total in totals], chart.total * shrink),
        Scale(
            f"Risk by {words.when(horizon)}",
            needed[shown] * shrink,
            [f"{risk:.0%}" for risk in RISKS[shown]],
            chart.total * shrink,
        ),
    ]
    ends = [(s.points.min(), s.points.max(), np.nan) if len(s.points) else (0, 100, np.nan) for s in lines]
    figure = base_figure(height=50 + 50 * len(lines))
    figure.add_scatter(
        x=np.array(ends).ravel(),
        y=np.repeat(range(len(lines)), 3),
        mode="lines",
        line={"color": GREY, "width": 1},
    )
    marks = [(point, row, *label) for row, scale in enumerate(lines) for point, *label in _placed(scale)]
    x, y, texts, sides = zip(*marks, strict=True)
    tick = {"symbol": "line-ns-open", "color": GREY, "size": 7}
    figure.add_scatter(
        x=x, y=y, mode="markers+text", text=texts, textposition=sides, marker=tick, textfont_size=11
    )
    rows = list(range(len(lines)))
    figure.add_scatter(x=[s.patient for s in lines], y=rows, mode="markers", marker=STYLES["transcox"].point)
    rule = {"type": "line", "layer": "below", "line": {"color": "rgba(128,138,148,0.2)", "width": 1}}
    figure.update_traces(hoverinfo="skip", cliponaxis=False)
    return figure.update_layout(
        showlegend=False,
        xaxis={"visible": False, "range": [-MARGIN, 104]},
        shapes=[rule | {"x0": point, "x1": point, "y0": 0, "y1": len(chart.scales)} for point in tens],
        yaxis=row_axis([scale.label for scale in lines], 18)
        | {"range": [len(lines) - 0.4, -0.7], "ticklabelstandoff": 8},
    )


def _placed(scale: Scale) -> list[tuple[float, str, str]]:
    """Each mark with its label above the line, else below; where neither has room, it is left out."""
    taken: dict[str, list[tuple[float, float]]] = {"top": [], "bottom": []}
    placed: list[tuple[float, str, str]] = []
    order = scale.points.argsort().tolist()
    for at in dict.fromkeys([*order[:1], *order[-1:], *order]):  # The two ends come first.
        point, half = float(scale.points[at]), LETTER_WIDTH * len(scale.marks[at]) / 2 + 0.4
        # A long label near the left end starts at its mark, clear of the line's name.
        align, middle = ("right", point + half) if half - point > 2 * MARGIN else ("center", point)
        if (
            len(placed) > 1
            and scale.is_number
            and min(abs(point - mark[0]) for mark in placed) < CLOSEST_MARKS
        ):
            continue
        for side, others in taken.items():
            if all(abs(middle - other) >= half + room for other, room in others):
                others.append((middle, half))
                placed.append((point, chart_text(scale.marks[at]), f"{side} {align}"))
                break
    return placed

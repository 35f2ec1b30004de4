"""One look for every figure: a colour, dash and marker for each model, and the parts that figures share."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike, NDArray

from transcox_core.data.units import conversion
from transcox_core.numerics.curves import aalen_johansen, kaplan_meier, number_at_risk
from transcox_core.reporting.text import chart_text, format_number

MOST_POINTS = 400
GREY = "#808a94"
UNKNOWN_UNIT = "in the unit of the data"


@dataclass(frozen=True)
class Style:
    label: str
    colour: str
    dash: str
    marker: str
    width: float = 2

    @property
    def line(self) -> dict[str, Any]:
        return {"color": self.colour, "dash": self.dash, "width": self.width}

    @property
    def point(self) -> dict[str, Any]:
        outline = {"line": {"width": 2}} if "open" in self.marker else {}
        return {"color": self.colour, "symbol": self.marker, "size": 9} | outline

    def tint(self, opacity: float = 0.16) -> str:
        red, green, blue = bytes.fromhex(self.colour[1:])
        return f"rgba({red},{green},{blue},{opacity})"


# Hues of Okabe and Ito's and Paul Tol's palettes, at a lightness that shows on white and on near-black.
# There are more models than hues that everyone can tell apart, so dash and marker differ too.
STYLES = {
    "transcox": Style("Trans-Cox", "#1f7fd0", "solid", "circle", 3),
    "published": Style("Trans-Cox as published", "#8f6fd8", "longdash", "circle-open"),
    "single": Style("Best single fit", "#3fa9dc", "dashdot", "circle-open-dot"),
    "chosen": Style("Chosen penalties", "#3fa9dc", "dashdot", "circle-open-dot"),
    "target": Style("Target alone", "#d55e00", "dash", "square"),
    "source": Style("Source alone", "#009e73", "dot", "diamond"),
    "pooled": Style("Pooled", "#cc79a7", "longdashdot", "triangle-up"),
    "stratified": Style("Stratified", "#c98a00", "dashdot", "triangle-down"),
    "recalibrated": Style("Source recalibrated", "#3a9f9a", "longdash", "diamond-open"),
    "lasso": Style("Lasso", "#cc5566", "3px,3px", "cross"),
    "ridge": Style("Ridge", "#999933", "12px,3px", "x"),
    "elastic_net": Style("Elastic net", "#b455a5", "8px,3px,2px,3px,2px,3px", "star"),
    "adaptive_lasso": Style("Adaptive lasso", "#cc5566", "14px,6px", "cross-open"),
    "forward": Style("Forward selection", "#a8784a", "6px,6px", "triangle-right"),
    "backward": Style("Backward selection", "#a8784a", "2px,6px", "triangle-left"),
    "best_subset": Style("Best subset", "#a8784a", "14px,4px,4px,4px", "hourglass"),
    "tree": Style("Survival tree", "#6b9b37", "4px,8px", "pentagon"),
    "bagging": Style("Bagged trees", "#6b9b37", "16px,8px", "hexagon-open"),
    "forest": Style("Random forest", "#7483c9", "10px,3px,5px,3px", "hexagram"),
    "kaplan_meier": Style("Observed (Kaplan–Meier)", GREY, "solid", "square-open", 1.5),
    "no_covariates": Style("No covariates", GREY, "2px,4px", "circle-x-open", 1.5),
    "truth": Style("Truth", "#6f7780", "solid", "star-diamond", 4),
}


def series_style(position: int, label: str) -> Style:
    """For things that are not models: sources, patient profiles, subgroups, covariates."""
    colours = ("#1f7fd0", "#c98a00", "#b455a5", "#3a9f9a", "#cc5566", "#6b9b37", "#8f6fd8")
    dashes = ("solid", "dash", "dot", "dashdot", "longdash")
    markers = ("circle", "square", "diamond", "triangle-up")
    return Style(label, colours[position % 7], dashes[position % 5], markers[position % 4])


@dataclass(frozen=True)
class TimeAxis:
    """How the data's times are shown: divided by `scale`, in `unit`."""

    unit: str | None = None
    scale: float = 1.0

    @classmethod
    def of(cls, time_unit: str | None, last_time: float) -> "TimeAxis":
        """Years where the unit is known, unless follow-up is too short for years to read well."""
        year = conversion("years", time_unit)
        return cls(time_unit) if time_unit is None or last_time < 2 * year else cls("years", year)

    @property
    def title(self) -> str:
        return f"Time ({self.unit or UNKNOWN_UNIT})"

    def shown(self, times: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(times, dtype=float) / self.scale

    def words(self, time: float) -> str:
        """A time in the data's unit as '5 years', or as 'time 1,825' when the unit is unknown."""
        number = format_number(time / self.scale)
        if self.unit is None:
            return f"time {number}"
        return f"{number} {self.unit.removesuffix('s') if number == '1' else self.unit}"

    def ticks(self, last_time: float, most: int = 9) -> NDArray[np.float64]:
        """Round shown times from 0 to at most `last_time`, in the data's unit."""
        span = last_time / self.scale
        steps = 10 ** np.floor(np.log10(span / most)) * np.array([1, 2, 5, 10])
        step = steps[np.argmax(span / steps < most + 1)]
        return np.arange(np.floor(span / step) + 1) * step * self.scale


def base_figure(x_title: str = "", y_title: str = "", percent: bool = False, height: int = 400) -> go.Figure:
    """An empty figure that takes its text and grid colours from the page. The titles may be users' text."""
    x_axis = {"title": {"text": chart_text(x_title)}, "automargin": True, "zeroline": False}
    y_axis = {"title": {"text": chart_text(y_title)}, "automargin": True, "zeroline": False}
    layout = {
        # Copying Plotly's default template would take longer than drawing the figure.
        "template": {},
        "height": height,
        "margin": {"l": 10, "r": 20, "t": 30, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "traceorder": "normal"},
        "hoverlabel": {"namelength": -1},
        # Dragging then scrolls the page on a tablet instead of zooming the chart.
        "dragmode": False,
        "xaxis": x_axis | {"hoverformat": ".3~r"},
        "yaxis": y_axis | ({"tickformat": ".0%"} if percent else {"hoverformat": ".3~r"}),
    }
    return go.Figure(layout=layout)


def survival_figure(axis: TimeAxis, y_title: str = "Free of the event", height: int = 420) -> go.Figure:
    """A figure for probabilities over time."""
    figure = base_figure(axis.title, y_title, percent=True, height=height)
    return figure.update_layout(hovermode="x unified", yaxis_range=[0, 1.02], xaxis_rangemode="tozero")


def row_axis(labels: Iterable[str], letters: int = 36) -> dict[str, Any]:
    """A y axis with a row for each label, from the top. A long label takes two lines, or at most three."""
    texts = [
        "<br>".join(map(chart_text, textwrap.wrap(label, max(letters, len(label) // 2 + 6), max_lines=3)))
        for label in labels
    ]
    rows = list(range(len(texts)))
    return {"tickvals": rows, "ticktext": texts, "range": [len(rows) - 0.5, -0.5], "showgrid": False}


def ratio_axis(ratios: ArrayLike) -> dict[str, Any]:
    """A logarithmic axis that holds `ratios`, and at least a half to two, with ticks that have room."""
    logs = np.log10(np.append(ratios, [0.5, 2]))
    low, high = np.nanmin(logs) - 0.05, np.nanmax(logs) + 0.05
    above = (
        (1.5, 2, 3, 5, 10)
        if high - low < 1.2
        else (2, 5, 10, 20, 50)
        if high - low < 2.5
        else (10, 100, 1000)
    )
    ticks = [1, *above, *(float(f"{1 / tick:.1g}") for tick in above)]
    return {
        "type": "log",
        "range": [low, high],
        "tickvals": ticks,
        "ticktext": list(map(format_number, ticks)),
    }


def thin(*curves: ArrayLike, most: int = MOST_POINTS) -> list[NDArray[np.float64]]:
    """The same at most `most` points of each array, ends included, spread evenly along the drawn line."""
    arrays = np.array(curves, dtype=float)
    if arrays.shape[1] <= most:
        return list(arrays)
    moves = np.nan_to_num(np.abs(np.diff(arrays, axis=1)))
    totals = moves.sum(axis=1, keepdims=True)
    travelled = np.append(0, np.cumsum((moves / np.where(totals > 0, totals, 1)).sum(axis=0)))
    kept = np.searchsorted(travelled, np.linspace(0, travelled[-1], most // 2)[:-1], side="left")
    # The point before each kept one holds the corner of a long flat stretch or a deep drop.
    return list(arrays[:, np.unique(np.r_[kept, np.maximum(kept - 1, 0), -2, -1] % arrays.shape[1])])


def _style(model: str | Style) -> Style:
    return STYLES[model] if isinstance(model, str) else model


def model_line(
    model: str | Style, x: ArrayLike, y: ArrayLike, name: str | None = None, step: bool = False, **trace: Any
) -> go.Scatter:
    """A model's curve. `name` replaces its label and may be users' text; `trace` goes to `go.Scatter`."""
    style, (x, y) = _style(model), thin(x, y)
    label = chart_text(name or style.label)
    line = style.line | {"shape": "hv" if step else "linear"}
    defaults = {"mode": "lines", "name": label, "line": line, "marker": style.point, "showlegend": True}
    return go.Scatter(x=x, y=y, **(defaults | {"legendgroup": style.label} | trace))


def model_band(model: str | Style, x: ArrayLike, lower: ArrayLike, upper: ArrayLike) -> go.Scatter:
    """The interval around a model's curve. Add it before the line."""
    style, (x, lower, upper) = _style(model), thin(x, lower, upper)
    return go.Scatter(
        x=np.append(x, x[::-1]),
        y=np.append(upper, lower[::-1]),
        mode="none",
        fill="toself",
        fillcolor=style.tint(),
        hoverinfo="skip",
        showlegend=False,
        legendgroup=style.label,
    )


def kaplan_meier_line(
    time: NDArray[np.float64],
    event: NDArray[np.bool_],
    axis: TimeAxis,
    model: str | Style = "kaplan_meier",
    name: str | None = None,
    risk: bool = False,
    competing: NDArray[np.bool_] | None = None,
) -> go.Scatter:
    """The observed curve to the end of follow-up: survival, or with `risk` the event's incidence."""
    if risk:
        curve = aalen_johansen(time, event, np.zeros_like(event) if competing is None else competing)
    else:
        curve = kaplan_meier(time, event)
    times = np.concatenate(([0], curve.times, [time.max()]))
    values = np.append(curve.start, curve.at(times[1:]))
    return model_line(model, axis.shown(times), values, name=name, step=True)


def add_numbers_at_risk(figure: go.Figure, times: dict[str, NDArray[np.float64]], axis: TimeAxis) -> None:
    """Write under each time tick how many patients of each named group are still followed."""
    last_time = max(float(time.max()) for time in times.values())
    ticks = axis.ticks(last_time)
    shown = axis.shown(ticks)
    below = {"yref": "paper", "y": 0, "yanchor": "top", "showarrow": False, "font": {"size": 12}}
    notes = []
    for row, (name, time) in enumerate(times.items()):
        shift = -52 - 36 * row
        heading = f"<b>At risk: {chart_text(name)}</b>"
        notes.append(below | {"text": heading, "xref": "paper", "x": 0, "xanchor": "left", "yshift": shift})
        notes += [
            below | {"text": f"{count:,.0f}", "x": x, "xanchor": "center", "yshift": shift - 17}
            for x, count in zip(shown, number_at_risk(time, ticks), strict=True)
        ]
    span = last_time / axis.scale
    figure.update_layout(
        annotations=[*figure.layout.annotations, *notes],
        height=figure.layout.height + 36 * len(times),
        margin_b=58 + 36 * len(times),
        xaxis={"tickvals": shown, "range": [-0.02 * span, 1.02 * span], "title_standoff": 8},
    )

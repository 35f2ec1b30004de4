"""One patient's curves, the reasons for the risk, and the patient's place in the cohort."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go

from transcox_core.models.bedside.explanation import Explanation
from transcox_core.models.bedside.prognosis import Prognosis
from transcox_core.numerics.arrays import Floats
from transcox_core.reporting.bedside.statements import Comparators, compared_risks
from transcox_core.reporting.bedside.wording import Wording, risk_percent, signed_points, value_words
from transcox_core.reporting.text import chart_text
from transcox_core.reporting.theme import (
    GREY,
    STYLES,
    base_figure,
    model_band,
    model_line,
    row_axis,
    series_style,
    survival_figure,
)

CURVE_POINTS = 61
MOST_BARS = 15
RAISES, LOWERS = "#cc5566", "#3a9f9a"


def outlook_figure(
    patient: Prognosis, words: Wording, horizon: float, comparators: Comparators, after: float = 0.0
) -> tuple[go.Figure, list[str]]:
    """The curve with its band, beside the comparators'; and why any of those is absent."""
    times = _times(words, horizon, after)
    risk, lower, upper = patient.risk(times, after=after)
    shown = words.axis.shown(times)
    others, absent = compared_risks(patient, comparators, times)
    traces = [model_band("transcox", shown, _drawn(lower, words), _drawn(upper, words))]
    for key, risks in {"transcox": risk, **others}.items():
        known = ~np.isnan(risks)
        traces.append(model_line(key, shown[known], _drawn(risks[known], words)))
    value, colour = float(_drawn(risk, words)[times == horizon][0]), STYLES["transcox"].colour
    label = {"text": f"<b>{chart_text(risk_percent(value))}</b>", "font": {"color": "white", "size": 14}}
    arrow = {"arrowcolor": colour, "arrowhead": 6, "ax": 0, "ay": 38 if value > 0.8 else -38}
    note = label | arrow | {"x": horizon / words.axis.scale, "y": value, "bgcolor": colour, "borderpad": 3}
    return _curves(traces, words, horizon, annotations=[note]), absent


def what_if_figure(profiles: Mapping[str, Prognosis], words: Wording, horizon: float) -> go.Figure:
    times = _times(words, horizon)
    traces = [
        model_line(
            series_style(position, name),
            words.axis.shown(times),
            _drawn(profile.risk_under(words.model, times), words),
        )
        for position, (name, profile) in enumerate(profiles.items())
    ]
    return _curves(traces, words, horizon)


def _times(words: Wording, horizon: float, after: float = 0.0) -> Floats:
    return np.union1d(np.linspace(after, words.model.follow_up_, CURVE_POINTS), [horizon])


def _drawn(risks: Floats, words: Wording) -> Floats:
    return risks if words.leads_with_risk else 1 - risks


def _curves(traces: list[go.Scatter], words: Wording, horizon: float, **layout: Any) -> go.Figure:
    """With a line at the horizon, and the times that few patients reach shaded."""
    title = words.risk if words.leads_with_risk else words.state[0].upper() + words.state[1:]
    setting, scale, end = words.setting, words.axis.scale, words.model.follow_up_
    tall = {"yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    shapes = [
        tall
        | {"type": "line", "x0": horizon / scale, "x1": horizon / scale, "line": {"color": GREY, "width": 1}}
    ]
    if sparse := [time for time in np.linspace(0, end, 101) if setting.few_at_risk(time)]:
        label = {"text": "Few<br>patients", "textposition": "top center", "font": {"size": 11, "color": GREY}}
        shade = {"fillcolor": "rgba(128,138,148,0.12)", "line": {"width": 0}, "label": label}
        shapes.append(tall | shade | {"type": "rect", "x0": sparse[0] / scale, "x1": end / scale})
    figure = survival_figure(words.axis, title, height=360).add_traces(traces)
    return figure.update_layout(shapes=shapes, xaxis_range=[0, end / scale], **layout)


def contribution_figure(
    explanation: Explanation, patient: Prognosis, words: Wording, horizon: float
) -> go.Figure:
    """What each covariate adds to the typical patient's risk, largest first."""
    parts = explanation.contributions["risk"]
    parts = parts.iloc[np.argsort(-parts.abs().to_numpy(), kind="stable")]
    inputs = {each.covariate.name: each for each in words.setting.case_mix.inputs}
    labels = [
        f"{inputs[n].covariate.label}: {value_words(inputs[n], patient.values[n])}" for n in parts.index
    ]
    sizes = parts.tolist()
    if len(sizes) > MOST_BARS:
        labels[MOST_BARS - 1 :] = [f"{len(sizes) - MOST_BARS + 1} others"]
        sizes[MOST_BARS - 1 :] = [sum(sizes[MOST_BARS - 1 :])]
    title = f"Change in risk by {words.when(horizon)} (percentage points)"
    figure, reach = base_figure(title, height=100 + 36 * len(sizes)), 125 * max(*map(abs, sizes), 0.02)
    figure.add_bar(
        x=100 * np.array(sizes),
        orientation="h",
        marker_color=[RAISES if size > 0 else LOWERS for size in sizes],
        text=[signed_points(size) for size in sizes],
        textposition="outside",
        hoverinfo="skip",
    )
    return figure.update_layout(
        xaxis={"range": [-reach, reach], "zeroline": True, "zerolinecolor": GREY},
        yaxis=row_axis(labels, 24),
    )


def standing_figure(explanation: Explanation, words: Wording, horizon: float) -> go.Figure:
    """The spread of the local patients' risks, with this patient's marked."""
    risks, own = explanation.cohort_risks, explanation.risk
    top = min(1.0, np.ceil(max(risks.max(), own) * 10.5 + 1e-9) / 10)
    counts, edges = np.histogram(risks, 10, (0, top))
    figure = base_figure(
        f"{words.risk} by {words.when(horizon)}", "Share of local patients", percent=True, height=280
    )
    figure.add_bar(
        x=edges[:-1] + top / 20, y=counts / len(risks), marker_color=GREY, opacity=0.6, hoverinfo="skip"
    )
    line = {
        "type": "line",
        "x0": own,
        "x1": own,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": STYLES["transcox"].line,
    }
    note = {"x": own, "y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False}
    return figure.update_layout(
        shapes=[line],
        annotations=[note | {"text": chart_text(f"This patient: {risk_percent(own)}")}],
        xaxis={"range": [0, top], "tickformat": ".0%"},
        bargap=0.05,
    )

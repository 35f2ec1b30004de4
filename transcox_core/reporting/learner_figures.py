"""Figures of what the penalised, stepwise and tree models chose."""

import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from transcox_core.data.encoding import Encoding
from transcox_core.models.learners.elastic_net import ElasticNetCoxFitter
from transcox_core.models.learners.trees import Node, SurvivalTreeFitter
from transcox_core.reporting.interval_figures import add_guide, error_bars
from transcox_core.reporting.text import chart_text
from transcox_core.reporting.theme import (
    GREY,
    STYLES,
    TimeAxis,
    base_figure,
    kaplan_meier_line,
    model_line,
    row_axis,
    series_style,
)

PENALTY_TITLE = "Penalty λ (larger shrinks more)"
MOST_NAMED = 12
MOST_LEAVES_DRAWN = 8
MOST_BARS = 25
_BEFORE_CONDITION = re.compile(r"(?<=:) | (?=≤|&gt;|=)")


def path_figure(model: ElasticNetCoxFitter) -> go.Figure:
    """Each coefficient along the penalty, with a line at the one in use."""
    path = model.path_ * model.study_.target.x.std(axis=0)
    named = np.argsort(-np.abs(path.to_numpy()).sum(axis=0))[:MOST_NAMED]
    figure = base_figure(PENALTY_TITLE, "Coefficient per standard deviation", height=460)
    for position, label in enumerate(model.encoding_.term_labels):
        line = model_line(series_style(position, label), path.index, path.iloc[:, position])
        figure.add_trace(line if position in named else line.update(showlegend=False, opacity=0.3))
    return add_guide(figure, "x", max(model.penalty_, path.index[-1])).update_xaxes(type="log", dtick=1)


def deviance_figure(
    table: pd.DataFrame, chosen: float, model: str, x_title: str, log: bool = False
) -> go.Figure:
    """Cross-validated deviance, give or take a standard error, with a line at the choice."""
    style, deviance = STYLES[model], table["deviance"]
    bars = error_bars(deviance, deviance - table["se"], deviance + table["se"], style) | {
        "color": style.tint(0.35)
    }
    figure = base_figure(x_title, "Cross-validated deviance (lower is better)", height=460)
    marker = style.point | {"size": 7}
    figure.add_trace(
        model_line(
            style, table.index, deviance, mode="markers", marker=marker, error_y=bars, showlegend=False
        )
    )
    return add_guide(figure, "x", chosen).update_xaxes({"type": "log", "dtick": 1} if log else {})


def importance_figure(importance: pd.Series, encoding: Encoding, model: str) -> go.Figure:
    shown = importance.head(MOST_BARS)
    figure = base_figure("Rise in error when the covariate is shuffled", height=110 + 34 * len(shown))
    figure.add_bar(x=shown.to_numpy(), orientation="h", marker_color=STYLES[model].colour)
    figure.update_yaxes(row_axis(encoding[name].label for name in shown.index))
    return figure.update_xaxes(tickformat=".1~%", hoverformat=".1%")


def tree_figure(model: SurvivalTreeFitter) -> go.Figure:
    """The tree from its root down, with each leaf's Kaplan–Meier curve. A large tree shows its top."""
    cohort, root = model.study_.target, model.root_
    axis, depth = TimeAxis.of(cohort.time_unit, model.follow_up_), 0
    while len(_ends(root, depth)) < len(_ends(root, depth + 1)) <= MOST_LEAVES_DRAWN:
        depth += 1
    ends, height = _ends(root, depth), 340 + 90 * depth
    floor = 230 / height
    figure = base_figure(height=height).update_layout(showlegend=False, margin_b=50)

    def draw(node: Node, level: int) -> tuple[float, float]:
        y = 1 - (1 - floor) * level / max(depth, 1) if node.branches and level < depth else floor
        below = [draw(branch, level + 1) for branch in node.branches if level < depth]
        x = np.mean([x for x, _ in below]) if below else (ends.index(node) + 0.5) / len(ends)
        for child_x, child_y in below:
            path = f"M{x},{y}V{y - 12 / height}H{child_x}V{child_y + (68 if len(ends) > 2 else 48) / height}"
            figure.add_shape(
                type="path", path=path, xref="paper", yref="paper", line={"color": GREY, "width": 1}
            )
        more = "<br><i>splits further</i>" if node.branches and not below else ""
        rule = chart_text(node.rule[-1] if node.rule else "Everyone")
        rule = _BEFORE_CONDITION.sub("<br>", rule, count=1) if len(ends) > 2 else rule
        text = f"<b>{rule}</b><br>{len(node.rows):,} patients, {node.events:,} events{more}"
        place = {"x": x, "y": y, "xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "bottom"}
        figure.add_annotation(text=text, showarrow=False, font_size=12 if len(ends) <= 4 else 10, **place)
        return float(x), y

    draw(root, 0)
    for number, node in enumerate(ends, 1):
        name = "" if number == 1 else number
        line = kaplan_meier_line(
            cohort.time[node.rows], cohort.event[node.rows], axis, "tree", " and ".join(node.rule)
        )
        figure.add_trace(line.update(xaxis=f"x{name}", yaxis=f"y{name}", line_dash="solid"))
        across = {"domain": [(number - 0.92) / len(ends), (number - 0.08) / len(ends)], "anchor": f"y{name}"}
        up = {"domain": [0, floor - 0.01], "anchor": f"x{name}", "range": [0, 1.02], "tickformat": ".0%"}
        titled = number == 1 or len(ends) <= 4
        figure.update_layout(
            {
                f"xaxis{name}": across
                | {"range": [0, model.follow_up_ / axis.scale], "title": axis.title * titled},
                f"yaxis{name}": up
                | {"showticklabels": number == 1, "title": "Free of the event" * (number == 1)},
            }
        )
    return figure.update_layout(margin_t=56)


def _ends(node: Node, depth: int) -> list[Node]:
    if depth == 0 or not node.branches:
        return [node]
    return [end for branch in node.branches for end in _ends(branch, depth - 1)]

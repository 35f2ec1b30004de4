"""A Plotly figure of lines, bands and error bars as static SVG, which prints sharply and needs no script."""

import numpy as np
import plotly.graph_objects as go

from transcox_core.reporting.theme import TimeAxis

WIDTH, LEFT, RIGHT, BOTTOM, LEGEND_ROW = 560, 58, 14, 42, 17
DASHES = {
    "solid": "none",
    "dot": "2,4",
    "dash": "8,5",
    "longdash": "14,5",
    "dashdot": "8,4,2,4",
    "longdashdot": "14,4,2,4",
}


def figure_svg(figure: go.Figure, height: int = 260) -> str:
    """Both axes must have a range that starts at 0. The figure's labels are already escaped."""
    layout = figure.layout
    legend, top = _legend([trace for trace in figure.data if trace.name and trace.showlegend is not False])
    floor, right = top + height - BOTTOM, WIDTH - RIGHT

    def across(x: float) -> float:
        return round(LEFT + x / layout.xaxis.range[1] * (right - LEFT), 1)

    def up(y: float) -> float:
        return round(floor - min(y / layout.yaxis.range[1], 1) * (floor - top), 1)

    parts = [legend]
    for value, text in _ticks(layout.yaxis):
        parts.append(
            f'<path d="M{LEFT},{up(value)}H{right}" stroke="#dde3e9"/>'
            + _text(LEFT - 6, up(value) + 4, text, "end")
        )
    parts += [_text(across(value), floor + 16, text) for value, text in _ticks(layout.xaxis)]
    parts.append(_text((LEFT + right) / 2, floor + 35, layout.xaxis.title.text))
    parts.append(f'<g transform="rotate(-90)">{_text(-(top + floor) / 2, 12, layout.yaxis.title.text)}</g>')
    for shape in layout.shapes:
        outline = f"M{across(shape.x0)},{top}V{floor}H{across(shape.x1)}V{top}Z"
        parts.append(
            f'<path d="{outline}" fill="{shape.fillcolor or "none"}" stroke="{shape.line.color or "none"}"/>'
        )
    for trace in figure.data:
        path = "M" + "L".join(f"{across(x)},{up(y)}" for x, y in zip(trace.x, trace.y, strict=True))
        parts.append(f'<path d="{path}" fill="{trace.fillcolor}"/>' if trace.fill else _line(path, trace))
        if (bars := trace.error_y).array is not None:
            for x, y, above, below in np.column_stack((trace.x, trace.y, bars.array, bars.arrayminus)):
                parts.append(f'<circle cx="{across(x)}" cy="{up(y)}" r="3" fill="{bars.color}"/>')
                parts.append(
                    f'<path d="M{across(x)},{up(y - below)}V{up(y + above)}" stroke="{bars.color}"/>'
                )
    frame = f'viewBox="0 0 {WIDTH} {top + height}" role="img" font-size="12" fill="#1b2733"'
    return f"<svg {frame}>{''.join(parts)}</svg>"


def _legend(traces: list[go.Scatter]) -> tuple[str, int]:
    """The legend, and its height."""
    parts: list[str] = []
    x, y = float(LEFT), 10
    for trace in traces:
        width = 44 + 6.5 * len(trace.name)
        if x + width > WIDTH and parts:
            x, y = LEFT, y + LEGEND_ROW
        parts.append(_line(f"M{x},{y}h26", trace) + _text(x + 31, y + 4, trace.name, "start"))
        x += width
    return "".join(parts), y + LEGEND_ROW


def _ticks(axis: go.layout.XAxis | go.layout.YAxis) -> list[tuple[float, str]]:
    percent = "%" in (axis.tickformat or "")
    values = TimeAxis().ticks(axis.range[1], most=6 if percent else 9)
    return [(value, f"{100 * value:g}%" if percent else f"{value:,g}") for value in values]


def _line(path: str, trace: go.Scatter) -> str:
    line = trace.line
    dash = DASHES.get(line.dash or "solid", line.dash)
    stroke = f'stroke="{line.color}" stroke-width="{line.width}" stroke-dasharray="{dash}"'
    return f'<path d="{path}" fill="none" {stroke}/>'


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>'

"""Users' text made safe for charts, reports and spreadsheets, and numbers as readers expect them."""

import html
import math
import re

import pandas as pd

MISSING = "–"

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-]\d*\.?\d+(e[+-]?\d+)?%?")


def html_text(text: object) -> str:
    return html.escape(str(text))


def chart_text(text: object) -> str:
    """`text` for Plotly, which reads tags in every label, and %{...} and $...$ in some."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def spreadsheet_text(cell: object) -> object:
    """The cell, behind an apostrophe if a spreadsheet would run it as a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def spreadsheet_csv(frame: pd.DataFrame) -> bytes:
    """The table without its index, as a CSV file that Excel opens with accents intact and no formulas."""
    safe = frame.rename(columns=spreadsheet_text)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind in "OU":
            safe.isetitem(position, safe.iloc[:, position].astype(object).map(spreadsheet_text))
    return safe.to_csv(index=False).encode("utf-8-sig")


def format_number(value: float, digits: int = 3) -> str:
    """About `digits` significant digits with no trailing zeros: 0.0123, 1.5, 53.1, 1,825."""
    if not math.isfinite(value):
        return MISSING
    if value == 0:
        return "0"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    if decimals > 8:
        return f"{value:.1e}"
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def format_percent(share: float, decimals: int = 0) -> str:
    """0.62 as 62%. A share that is only near 0 or 1 is never shown as certain."""
    if not math.isfinite(share):
        return MISSING
    step = 10.0**-decimals
    if 0 < share * 100 <= step / 2:
        return f"<{step:.{decimals}f}%"
    if 100 - step / 2 <= share * 100 < 100:
        return f">{100 - step:.{decimals}f}%"
    return f"{share:.{decimals}%}"


def format_p(p: float) -> str:
    if not math.isfinite(p):
        return MISSING
    return "<0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def format_interval(estimate: float, lower: float, upper: float, decimals: int = 2) -> str:
    """1.42 (1.10 to 1.83)"""
    if not math.isfinite(estimate):
        return MISSING
    return f"{estimate:z.{decimals}f} ({lower:z.{decimals}f} to {upper:z.{decimals}f})"

"""A published baseline: a whole curve, or survival at a few times."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from transcox_core.data.cells import Cells, row_name
from transcox_core.data.errors import InputError, Question, quoted
from transcox_core.data.names import name_words
from transcox_core.data.spelling import cell_text
from transcox_core.data.units import unit_in_name
from transcox_core.models.published.notation import column_role, numbers_in
from transcox_core.numerics.arrays import Floats

KINDS = ("survival", "cumulative hazard", "risk", "hazard increments")
# With fewer points than this, a curve is known only at those times and is not a record of every event.
FEWEST_STEPS = 20
FILLED_CELLS = 8
MOST_TIES = 1000

_TIME = re.compile(r"^(t|timeline)$|\b(times?|follow ?up)\b")
_KIND_IN_NAME = {
    "cumulative hazard": r"cum.*haz|^(basehaz|basechazard|chaz|h0|h0 t|h t)$",
    "survival": r"(?<!^1 )surv|^(s|s0|s0 t|s t)$",
    "risk": r"^1 (surv|s\b)|(?<!\bat )(?<!\bn )\b(risk|incidence|mortality)",
    "hazard": r"haz",
}


@dataclass(frozen=True)
class Curve:
    times: Floats
    cumulative_hazard: Floats
    unit: str | None  # if the table states it

    @property
    def steps(self) -> bool:
        """Whether it jumps at event times, as R's and lifelines' do, or samples a curve on a regular grid."""
        gaps = np.diff(self.times)
        return len(self.times) >= FEWEST_STEPS and bool(gaps.max() > 1.2 * gaps.min())

    @property
    def events_at_steps(self) -> Floats:
        """A lone event's jump grows as patients leave, so a jump larger than a later one holds several."""
        jumps = np.diff(self.cumulative_hazard, prepend=0.0)
        lone = np.minimum.accumulate(np.where(jumps > 0, jumps, np.inf)[::-1])[::-1]
        return np.minimum(np.round(jumps / lone), MOST_TIES)

    def filled_in(self) -> "Curve":
        """A smooth curve through a few points. Log hazard against log time is near a straight line for most
        diseases, whereas joining the points directly would put too many events just after diagnosis."""
        from scipy.interpolate import PchipInterpolator

        known = self.cumulative_hazard > 0
        if len(self.times) >= FEWEST_STEPS or not known.all() or len(known) < 2:
            return self
        edges = np.append(0.0, self.times)
        times = np.linspace(edges[:-1], edges[1:], FILLED_CELLS + 1)[1:].T.ravel()
        curve = PchipInterpolator(np.log(self.times), np.log(self.cumulative_hazard))
        before = np.minimum(np.log(times / self.times[0]), 0.0)
        slope = np.clip(curve(np.log(self.times[0]), nu=1), 0.3, 3.0)
        return Curve(times, np.exp(curve(np.log(times) - before) + slope * before), self.unit)


def read_curve(table: pd.DataFrame, kind: str | None = None) -> Curve:
    if kind not in (None, *KINDS):
        raise InputError(f"baseline_kind must be one of {quoted(KINDS)}.")
    headers = [cell_text(header) for header in table.columns]
    if table.empty or len(headers) < 2:
        raise InputError("The baseline needs a column of times, and one of survival or cumulative hazard.")
    when, what, named_kind = _find_columns(headers)
    times, unit = _numbers(table, when), _unit(table.iloc[:, when], headers[when])
    if not (unit or _TIME.search(name_words(headers[when]))) and _counts_rows(table, when, headers[what]):
        raise InputError(
            "The baseline has no column of times, only row numbers. Export the times too; if these are the "
            "times, name their column 'time'."
        )
    values = _numbers(table, what, may_have_interval=True)
    if any("strat" in header.lower() and table.iloc[:, i].nunique() > 1 for i, header in enumerate(headers)):
        raise InputError("The baseline is that of a stratified model. Give the rows of one stratum.")
    order = np.argsort(times, kind="stable")
    times, values = times[order], values[order]
    if (np.diff(times) == 0).any():
        raise InputError(
            "The baseline has a time twice, as a stratified model's does. Give one stratum's rows."
        )
    hazard = _cumulative_hazard(values, kind or _kind(named_kind, headers[what], values), headers[what])
    # Events at time 0 count from the next time on; survival of 0 says only that nobody was left.
    kept = (times > 0) & np.isfinite(hazard)
    if not kept.any() or hazard[kept][-1] < 1e-100:
        raise InputError("The baseline never falls below 100% survival after time 0, so it has no events.")
    return Curve(times[kept], hazard[kept], unit)


def _counts_rows(table: pd.DataFrame, position: int, beside: str) -> bool:
    """Whether a column that is not named as times holds R's row names, or pandas' index."""
    numbers = _numbers(table, position)
    if beside.startswith("baseline ") and table.dtypes.iloc[position].kind == "f":
        return False  # lifelines leaves its times unnamed, and writes them as 1.0, 2.0
    if beside in ("hazard", "x"):  # R's own names. A subset of its rows keeps their numbers.
        return bool((numbers % 1 == 0).all())
    return numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def kind_named(words: str) -> str | None:
    return next((kind for kind, pattern in _KIND_IN_NAME.items() if re.search(pattern, words)), None)


def _find_columns(headers: list[str]) -> tuple[int, int, str]:
    words = [name_words(header) for header in headers]
    timed = [i for i, name in enumerate(words) if _TIME.search(name) or unit_in_name(name)]
    plain = [i for i in timed if not re.search("surv|haz", words[i])]
    # lifelines leaves its column of times unnamed.
    timed = plain or timed or [i for i, header in enumerate(headers) if column_role(header) == "unnamed"]
    when = timed[0] if timed else 0
    others = [
        i
        for i in range(len(words))
        if i != when and column_role(headers[i]) not in ("lower", "upper", "error")
    ]
    for kind, pattern in _KIND_IN_NAME.items():
        named = [i for i in others if re.search(pattern, words[i]) and "std" not in words[i]]
        if len(named) > 1:
            curves = quoted(headers[i] for i in named)
            raise InputError(f"The baseline has several curves, {curves}. Keep only one.")
        if named and (timed or len(headers) == 2):
            return when, named[0], kind
    if len(headers) > 2:
        raise InputError(
            f"The baseline has the columns {quoted(headers)}. Name one 'time', and one 'survival' or "
            "'cumulative hazard'."
        )
    return when, 1 - when, ""


def _unit(column: pd.Series, header: str) -> str | None:
    """The unit in cells such as '5 years', or else in their header."""
    words = [] if column.dtype.kind in "fiu" else [re.sub(r"[\d.,]", " ", cell_text(cell)) for cell in column]
    units = {unit_in_name(word) for word in words}
    if len(units) > 1:
        raise InputError("The baseline's times are in several units. Give them all in one.")
    return next(iter(units), None) or unit_in_name(header)


def _numbers(table: pd.DataFrame, position: int, may_have_interval: bool = False) -> Floats:
    column = table.iloc[:, position]
    numbers = Cells.of(column).numbers.copy()
    for row in np.flatnonzero(~((numbers >= 0) & (numbers < 1e30))):
        text = cell_text(column.iloc[row])
        text = re.sub(r"(?<=[\d%]) ?[(\[].*[)\]]$", "", text) if may_have_interval else text
        found = numbers_in(text)
        # '1,095' could be three years in days, or a little over one.
        if len(found) != 1 or not 0 <= found[0] < 1e30 or re.search(r"[1-9],\d{3}(?!\d)", text):
            held = quoted([text]) if text else "missing"
            raise InputError(
                f"In {row_name(table, int(row))} of the baseline, {quoted([column.name])} is {held}, "
                "where a plain number from 0 up is needed."
            )
        numbers[row] = found[0] / (100 if "%" in text else 1)
    return numbers


def _kind(named: str, header: str, values: Floats) -> str:
    changes = np.diff(values)
    if named in KINDS:
        return named
    # R's basehaz names its cumulative hazard 'hazard'; lifelines' 'baseline hazard' is one jump to a row.
    if named == "hazard" and (changes >= 0).all() and (header == named or len(values) >= FEWEST_STEPS):
        return "cumulative hazard"
    if not named and (changes <= 0).all() and changes.any():
        return "survival"
    problem = (
        f"What does the baseline's column {quoted([header])} hold: {quoted(KINDS).replace(' and ', ' or ')}?"
    )
    raise Question(problem, "baseline_kind", "hazard increments" if named else "survival", header)


def _cumulative_hazard(values: Floats, kind: str, header: str) -> Floats:
    if kind == "hazard increments":
        return values.cumsum()
    hazard = values
    if kind != "cumulative hazard":
        if kind == "risk" and values.max() <= 1 and re.search(r"(?<!\d)(?<!\d )%", header):
            raise InputError(
                f"Under {quoted([header])}, {values.max():g} may be a share or a percentage. "
                "Give shares from 0 to 1, and no % in the column's name."
            )
        shares = values / 100 if values.max() > 1 else values
        if shares.max() > 1:
            raise InputError(f"The baseline's {kind} must be a share up to 1, or a percentage up to 100.")
        with np.errstate(divide="ignore"):
            hazard = -np.log(shares if kind == "survival" else 1 - shares)
    if (hazard[1:] < hazard[:-1]).any():
        raise InputError(
            f"The baseline's {kind} {'rises' if kind == 'survival' else 'falls'} with time, which it cannot."
        )
    return hazard

"""How a model's outcome, times and inputs are put to a patient. Users' text in it is not yet escaped."""

import math
import re
from typing import Any

import numpy as np

from transcox_core.data.spelling import as_text, level_key
from transcox_core.models.bedside.causes import Estimate
from transcox_core.models.bedside.inputs import Input
from transcox_core.models.transcox import TransCoxFitter
from transcox_core.numerics.arrays import Floats
from transcox_core.reporting.text import format_number, format_percent
from transcox_core.reporting.theme import TimeAxis

AS_IF = "as if no other cause of death existed"
NOT_A_DEVICE = "For research and teaching. Trans-Cox is not a medical device."
FLAG_NAMES = {0: "No (0)", 1: "Yes (1)"}
UNKNOWN = "Unknown"

_DEATH = r"(?:death|dead|died|mortality|deceased)"
_ANY_DEATH = re.compile(
    rf"(?:(?:all|any)[- ]cause |overall |any )?{_DEATH}(?: (?:from|of) any cause)?|overall survival|survival|os",
    re.I,
)
_ONE_DEATH = re.compile(rf"{_DEATH}( (?:from|of|due to) .+)", re.I)
_FREE_SURVIVAL = re.compile(r"(.+)[- ]free survival", re.I)


class Wording:
    """`free` and `had` complete "patients like this …", for those without and with the event."""

    def __init__(self, model: TransCoxFitter) -> None:
        self.model, self.setting = model, model.setting_
        self.axis = TimeAxis.of(model.time_unit_, model.follow_up_)
        self.competes, self.hidden = model.causes_.compete, self.setting.outcome.hides_other_deaths
        name = self.setting.outcome.name
        if found := _FREE_SURVIVAL.fullmatch(name):
            name = f"{found[1]} or death"
        parts = re.split(r",? or |, |/", name)
        besides_death = [part for part in parts if not _ANY_DEATH.fullmatch(part.strip())]
        if not besides_death:
            name = "death from the disease" if self.competes or self.hidden else "death"
        self.name, cause = name, _ONE_DEATH.fullmatch(name)
        self.had = "have died" if name == "death" else f"have died{cause[1]}" if cause else f"have had {name}"
        if self.hidden or not (self.competes or len(besides_death) < len(parts)):
            self.free = f"are free of {name}"
        elif (
            not besides_death
            or cause
            or re.search(rf"specific (survival|{_DEATH})|^[\w ]+ death$", " or ".join(besides_death))
        ):
            self.free = "are alive"
        else:
            self.free = f"are alive without {' or '.join(besides_death)}"
        # Where some deaths are not the event, "one minus the risk" is not the chance of being well.
        self.leads_with_risk = self.competes or self.hidden or bool(cause)

    @property
    def risk(self) -> str:
        return f"Risk of {self.name}"

    @property
    def state(self) -> str:
        """Such as "alive without recurrence"."""
        return self.free.removeprefix("are ")

    @property
    def proviso(self) -> str:
        return f", {AS_IF}" if self.hidden else ""

    def span(self, time: float, digits: int = 4) -> str:
        """A length of time, such as '5 years'."""
        number = format_number(time / self.axis.scale, digits)
        unit = self.axis.unit or "time units"
        return f"{number} {unit.removesuffix('s') if number == '1' else unit}"

    def when(self, time: float) -> str:
        """A moment: '5 years', or 'time 1,825' where the unit is unknown."""
        return self.span(time) if self.axis.unit else f"time {format_number(time, 4)}"

    @property
    def end(self) -> str:
        """The end of follow-up, rounded down so that it can itself be asked for."""
        shown = self.model.follow_up_ / self.axis.scale
        step = min(1.0, 10.0 ** (math.floor(math.log10(shown)) - 1))
        return self.when(math.floor(shown / step + 1e-9) * step * self.axis.scale)

    @property
    def round_horizons(self) -> Floats:
        return np.minimum(self.axis.ticks(self.model.follow_up_)[1:], self.model.follow_up_)

    @property
    def usual_horizon(self) -> float:
        """Five years where enough patients reach it; else the last round time that a quarter do."""
        setting, five_years = self.setting, 5 * self.axis.scale
        reached = five_years <= self.model.follow_up_ and setting.at_risk(five_years) >= setting.patients / 10
        if self.axis.unit == "years" and reached:
            return five_years
        times = self.round_horizons
        return float(max((t for t in times if setting.at_risk(t) >= setting.patients / 4), default=times[0]))


def input_label(each: Input) -> str:
    covariate = each.covariate
    return f"{covariate.label} ({covariate.unit})" if covariate.unit else covariate.label


def value_words(each: Input, value: Any, with_unit: bool = True) -> str:
    if value is None:
        return UNKNOWN
    if each.is_flag:
        return FLAG_NAMES.get(value, as_text(value))
    text = next(
        (level for level in each.covariate.levels if level_key(level) == level_key(value)), as_text(value)
    )
    return f"{text} {each.covariate.unit}".strip() if with_unit else text


def percent_interval(estimate: Estimate) -> str:
    """38% (30% to 46%)"""
    value, lower, upper = (format_percent(float(part)) for part in estimate)
    return f"{value} ({lower} to {upper})"


def signed_points(difference: float) -> str:
    """A difference of risks in percentage points: +3, −0.4."""
    points = 100 * abs(difference)
    if points < 0.05:
        return "0"
    return f"{'+' if difference > 0 else '−'}{points:.{int(points < 0.95)}f}"

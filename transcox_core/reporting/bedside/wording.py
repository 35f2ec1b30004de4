"""How a model's outcome, times and inputs are put to a patient. Users' text in it is not yet escaped."""

import math
from typing import Any

import numpy as np

from transcox_core.data.spelling import as_text, level_key
from transcox_core.models.bedside.causes import Estimate
from transcox_core.models.bedside.inputs import Input
from transcox_core.models.transcox import TransCoxFitter
from transcox_core.numerics.arrays import Floats
from transcox_core.reporting.bedside.outcome_phrases import outcome_phrases
from transcox_core.reporting.text import format_number, format_percent
from transcox_core.reporting.theme import TimeAxis

AS_IF = "as if no other cause of death existed"
NOT_A_DEVICE = "For research and teaching. Trans-Cox is not a medical device."
FLAG_NAMES = {0: "No (0)", 1: "Yes (1)"}
UNKNOWN = "Unknown"


class Wording:
    """`name`, `had`, `free`, `state` and `hidden` are the outcome's `Phrases`."""

    def __init__(self, model: TransCoxFitter) -> None:
        self.model, self.setting, self.competes = model, model.setting_, model.causes_.compete
        self.axis, outcome = TimeAxis.of(model.time_unit_, model.follow_up_), self.setting.outcome
        self.name, self.had, self.free, self.state, self.hidden = outcome_phrases(
            outcome.name, self.competes, outcome.hides_other_deaths
        )
        # Where some deaths are not the event, one minus the risk is not the chance of being well.
        self.leads_with_risk = self.competes or self.hidden

    @property
    def risk(self) -> str:
        return f"Risk of {self.name}"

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


def risk_percent(risk: float) -> str:
    """A prediction is never certain, even where the arithmetic rounds it to 0 or 1."""
    return format_percent(float(np.clip(risk, 1e-9, 1 - 1e-9)))


def percent_interval(estimate: Estimate) -> str:
    """38% (30% to 46%)"""
    value, lower, upper = (risk_percent(float(part)) for part in estimate)
    return f"{value} ({lower} to {upper})"


def signed_points(difference: float) -> str:
    """A difference of risks in percentage points: +3, −0.4."""
    points = 100 * abs(difference)
    if points < 0.05:
        return "0"
    return f"{'+' if difference > 0 else '−'}{points:.{int(points < 0.95)}f}"

"""One table's follow-up time and outcome."""

from functools import partial
from typing import Any

import streamlit as st

from transcox_app.data.controls import asked_for, bound, pick_one, pick_some, setter, show_problem
from transcox_app.data.slot import Slot
from transcox_app.data.workspace import workspace
from transcox_core.data.cells import Cells
from transcox_core.data.events import values_among
from transcox_core.data.guesses import MOST_EVENT_VALUES
from transcox_core.data.options import as_list
from transcox_core.data.rounding import ROUNDINGS
from transcox_core.data.units import DAYS_IN, unit_in_name

_TWO_DATES = "The time between two dates…"
_DATE_ORDERS = {True: "Day first: 01/02 is 1 February", False: "Month first: 01/02 is 2 January"}
_MEANINGS = {
    "event_value": "Values that are the event",
    "competing_value": "Values that are a death from another cause",
    "censored_value": "Values that are censored (no event by last contact)",
}


def outcome_controls(slot: Slot) -> None:
    _time_controls(slot)
    reading = slot.choices.reading
    left, right = st.columns(2)
    with left:
        save = partial(slot.choose, "event_col")
        pick_one("Outcome column", f"event-{slot.key}", slot.columns, reading.get("event_col"), save)
    if reading.get("event_col") in slot.columns:
        _event_controls(slot, right)
    if slot.problem:
        show_problem(slot.problem)


def _choose_time(slot: Slot, column: str) -> None:
    slot.choose("duration_col", [None, None] if column == _TWO_DATES else column)


def _time_controls(slot: Slot) -> None:
    reading = slot.choices.reading
    columns = as_list(reading.get("duration_col"))
    left, right = st.columns(2)
    with left:
        save = partial(_choose_time, slot)
        chosen = _TWO_DATES if len(columns) == 2 else reading.get("duration_col")
        pick_one("Follow-up time", f"time-{slot.key}", [*slot.columns, _TWO_DATES], chosen, save)
    if len(columns) == 2:
        _date_controls(slot)
        return
    with right:
        unit = reading.get("time_unit") or (unit_in_name(columns[0]) if columns else None)
        unknown = "Not stated" if slot is workspace().target else "As the target"
        pick_one(
            "Time unit", f"unit-{slot.key}", DAYS_IN, unit, setter(reading, "time_unit"), placeholder=unknown
        )
    if slot.records and (rounding := slot.records.time_rounding):
        pick_one(
            "Time rounding",
            f"rounding-{slot.key}",
            ROUNDINGS,
            rounding,
            save,
            format_func=lambda name: ROUNDINGS[name].capitalize(),
        )


def _date_controls(slot: Slot) -> None:
    reading = slot.choices.reading
    dates = reading["duration_col"]
    labels = ("Start date", "Date of event or last contact")
    for end, (label, column) in enumerate(zip(labels, st.columns(2), strict=True)):
        with column:
            pick_one(
                label, f"date{end}-{slot.key}", slot.columns, dates[end], partial(dates.__setitem__, end)
            )
    if "day_first" in reading or asked_for(slot.problem) == "day_first":
        value, save = reading.get("day_first"), setter(reading, "day_first")
        pick_one(
            "Order in dates", f"order-{slot.key}", _DATE_ORDERS, value, save, format_func=_DATE_ORDERS.get
        )


def _event_controls(slot: Slot, beside: Any) -> None:
    reading = slot.choices.reading
    cells = slot.cells(reading["event_col"])
    if not cells.has_at_most(MOST_EVENT_VALUES):
        return
    values = sorted(cells.levels.texts)
    meanings = _meanings_in_force(slot, cells)
    if len(values) <= 2:
        with beside:
            event = meanings["event_value"][0] if meanings["event_value"] else None
            save = partial(slot.choose, "event_value")
            pick_one("The event is", f"value-{slot.key}", values, event, save, placeholder="Which value?")
        return
    for argument, label in _MEANINGS.items():
        save = partial(_assign, reading, meanings, argument)
        pick_some(
            label,
            f"{argument}-{slot.key}",
            values,
            meanings[argument],
            save,
            placeholder="None",
            select_all=False,
        )


def _meanings_in_force(slot: Slot, cells: Cells) -> dict[str, list[str]]:
    if slot.records:
        return {argument: list(getattr(slot.records.outcome, f"{argument}s")) for argument in _MEANINGS}
    return {argument: values_among(cells, slot.choices.reading.get(argument)) for argument in _MEANINGS}


def _assign(reading: dict[str, Any], shown: dict[str, list[str]], argument: str, values: list[str]) -> None:
    """A value has one meaning, so it leaves the other lists."""
    if argument != "event_value" and shown["event_value"]:
        reading["event_value"] = shown["event_value"]
    for other in _MEANINGS:
        if other in reading:
            setter(reading, other)([value for value in shown[other] if value not in values])
    setter(reading, argument)(values)
    if argument == "competing_value":
        reading[argument] = values  # An empty list answers "none of them".


def outcome_wording() -> None:
    """What the results call the event."""
    space = workspace()
    if not space.target.records:
        return
    outcome, options = space.target.records.outcome, space.options
    bound(
        st.text_input,
        "Name of the outcome",
        "outcome-name",
        options.get("outcome_name", ""),
        lambda name: setter(options, "outcome_name")(name.strip()),
        placeholder="such as recurrence or death" if outcome.name == "the event" else outcome.name,
        max_chars=60,
    )


def other_deaths_control() -> None:
    space = workspace()
    if space.target.records:
        bound(
            st.checkbox,
            "Patients who died of other causes are recorded as censored",
            "other-deaths",
            space.options.get("hides_other_deaths", space.target.records.outcome.hides_other_deaths),
            setter(space.options, "hides_other_deaths"),
            help="Risks are then given as if no other cause of death existed.",
        )

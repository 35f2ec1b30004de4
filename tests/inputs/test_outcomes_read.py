"""Follow-up time and the event, however they are recorded."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from transcox_core import DataWarning, InputError, Question, prepare_study, summarize

prepare = partial(prepare_study, warn=False)


def recorded(target, name, censored, event):
    return target.drop(columns="event").assign(**{name: target["event"].map({0: censored, 1: event})})


@pytest.mark.parametrize(
    ("name", "censored", "event"),
    [
        ("status", 0, 1),
        ("died", False, True),
        ("Relapse", "no ", "YES"),
        ("vital_status", "Alive", "Dead"),
        ("OS_STATUS", "0:LIVING", "1:DECEASED"),
        ("DFS_STATUS", "0:DiseaseFree", "1:Recurred/Progressed"),
        ("outcome", "No recurrence", "Recurrence"),
    ],
)
def test_plain_events_need_no_answer(target, name, censored, event):
    cohort = prepare(recorded(target, name, censored, event), "time", name).target
    np.testing.assert_array_equal(cohort.event, target["event"] == 1)
    assert cohort.reading == f"Event is {1 if event is True else event}: 299 of 686"
    assert not cohort.outcome.hides_other_deaths


@pytest.mark.parametrize(
    ("name", "censored", "event"),
    [
        ("status", 1, 2),
        ("PUF_VITAL_STATUS", 1, 0),
        ("alive", "Yes", "No"),
        ("censored", True, False),
        ("event_free", 1, 0),
        ("status", "A", "D"),
    ],
)
def test_events_with_no_safe_reading_are_asked_about(target, source, name, censored, event):
    table = recorded(target, name, censored, event)
    with pytest.raises(Question, match=f"'{name}'.*event_value="):
        prepare(table, "time", name, source)
    study = prepare(table, "time", name, source, event_value=event)
    np.testing.assert_array_equal(study.target.event, target["event"] == 1)
    assert study.sources[0].effects.events == source["event"].sum()


def test_a_source_takes_the_targets_codes_only_under_the_same_name(target, source):
    table = recorded(target, "status", 1, 2)
    for same in (recorded(source, "status", 1, 2), recorded(source, "status", 0, 1)):
        assert prepare(table, "time", "status", same, event_value=2).sources[0].effects.events == 1059
    with pytest.raises(Question, match="source_event_value="):
        prepare(table, "time", "status", recorded(source, "event", 1, 2), event_value=2)


def test_other_deaths_among_the_censored_are_flagged(target):
    table = recorded(target, "event", "Alive or dead of other cause", "Dead (attributable to this cancer dx)")
    with pytest.warns(DataWarning, match="as if no other cause of death existed"):
        cohort = prepare_study(table, "time", "event").target
    assert (cohort.events, cohort.outcome.hides_other_deaths) == (299, True)


def test_three_values_are_sorted_into_event_censored_and_competing(target):
    codes = target.assign(event=np.resize([0, 1, 2], len(target)))
    with pytest.raises(Question, match="competing_value="):
        prepare(codes, "time", "event", event_value=1)
    assert prepare(codes, "time", "event", event_value=1, competing_value=2).target.competing.sum() == 228
    assert prepare(codes, "time", "event", event_value=1, competing_value=[]).target.competing is None
    assert prepare(codes, "time", "event", event_value=[1, 2]).target.events == 457
    words = codes.replace({"event": {0: "Living", 1: "Died of Disease", 2: "Died of Other Causes"}})
    with pytest.raises(Question, match="event_value="):
        prepare(words, "time", "event")
    assert prepare(words, "time", "event", event_value="died of disease").target.competing.sum() == 228


def test_a_misspelt_event_is_not_censored_in_silence(target):
    table = recorded(target, "event", "Alive", "Dead")
    table.loc[1, "event"] = "Daed"
    with pytest.raises(Question, match="Daed"):
        prepare(table, "time", "event", event_value="Dead")


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("time", -5, "row 7 of the target, 'time' is -5"),
        ("time", np.inf, "row 7 of the target, 'time' is inf"),
        ("time", "soon", "row 7 of the target, 'time' is 'soon'"),
        ("age", -np.inf, "row 7 of the target, 'age' is '-inf'"),
        ("age", "fifty", "row 7 of the target, 'age' is 'fifty'"),
        ("hormone", "?!", "row 7 of the target, 'hormone' is '\\?!'"),
    ],
)
def test_impossible_values_are_refused_by_column_row_and_value(target, source, column, value, message):
    with pytest.raises(InputError, match=message):
        prepare(
            target.assign(**{column: target[column].astype(object).where(target.index != 7, value)}),
            "time",
            "event",
            source,
        )


def test_missing_words_leave_rows_out_visibly(target):
    table = target.astype(object)
    table.loc[0, "time"], table.loc[1, "event"], table.loc[2, "age"] = "Unknown", "NA", "Blank(s)"
    table.loc[3, "time"] = 0
    with pytest.warns(DataWarning, match="3 of 686 rows were left out"):
        cohort = prepare_study(table, "time", "event").target
    assert [count for _, count in cohort.flow.left_out] == [1, 1, 1]
    assert (cohort.flow.used, cohort.time[0], cohort.rows[0]) == (683, 0, 3)


def test_no_events(target):
    with pytest.raises(InputError, match="no events"):
        prepare(target.assign(event=0), "time", "event")


def with_dates(target, write, start="2009-01-05"):
    first = pd.Timestamp(start) + pd.to_timedelta(target.index, "D")
    last = first + pd.to_timedelta(target["time"].to_numpy(), "D")
    return target.drop(columns="time").assign(first=write(first), last=write(last))


@pytest.mark.parametrize(
    "form", ["%d.%m.%Y", "%m/%d/%y", "%Y-%m-%d", "%d%b%Y", "%B %d, %Y", "%Y%m%d", "%m/%d/%Y %I:%M %p"]
)
def test_time_from_two_dates(target, source, form):
    study = prepare(
        with_dates(target, lambda dates: dates.strftime(form)), ("first", "last"), "event", source
    )
    np.testing.assert_array_equal(study.target.time, target["time"])
    assert (study.target.time_unit, len(study.target.encoding.terms)) == ("days", 6)


@pytest.mark.parametrize(
    "write", [lambda d: d, lambda d: d.date, lambda d: (d - pd.Timestamp("1899-12-30")).days]
)
def test_time_from_typed_dates_and_spreadsheet_day_numbers(target, write):
    cohort = prepare(with_dates(target, write), ("first", "last"), "event", covariates=["age"]).target
    np.testing.assert_array_equal(cohort.time, target["time"])


def test_dates_that_read_two_ways_or_run_backwards():
    table = pd.DataFrame(
        {"a": ["01/01/2020"] * 2, "b": ["01/02/2020", "03/01/2020"], "event": 1, "x": [1, 2]}
    )
    with pytest.raises(Question, match="day_first="):
        prepare(table, ("a", "b"), "event")
    assert list(prepare(table, ("a", "b"), "event", day_first=True).target.time) == [31, 2]
    assert list(prepare(table, ("a", "b"), "event", day_first=False).target.time) == [1, 60]
    with pytest.raises(Question, match="needs a start and an end date"):
        prepare(table, "b", "event")
    with pytest.raises(InputError, match=r"row 0.*is before"):
        prepare(table, ("b", "a"), "event", day_first=True)
    with pytest.raises(InputError, match="'31/02/2020', which is not a full date"):
        prepare(table.assign(b="31/02/2020"), ("a", "b"), "event")


@pytest.mark.parametrize("as_summary", [False, True])
@pytest.mark.parametrize(
    ("unit", "source_unit"), [("months", "days"), ("months", "years"), ("weeks", "days")]
)
def test_follow_up_on_different_scales_asks_for_the_units(target, source, unit, source_unit, as_summary):
    days = {"days": 1, "weeks": 7, "months": 30.4375, "years": 365.25}
    target, source = (t.assign(time=t["time"] / days[u]) for t, u in ((target, unit), (source, source_unit)))
    source = summarize(source, "time", "event") if as_summary else source
    with pytest.raises(Question, match=r"time unit.*time_unit=.*source_time_unit="):
        prepare(target, "time", "event", source)
    study = prepare(target, "time", "event", source, time_unit=unit, source_time_unit=source_unit)
    assert study.sources[0].effects.baseline.times[-1] == pytest.approx(5242 / days[unit], rel=0.1)


def test_short_follow_up_or_few_events_is_not_taken_for_another_unit(target, source):
    cut = source.assign(time=source["time"].clip(upper=400), event=source["event"] * (source["time"] < 400))
    assert prepare(target, "time", "event", cut).target.time_unit is None
    earliest = target["time"].where(target["event"] == 1).rank(method="first") <= 3
    assert prepare(target.assign(event=earliest), "time", "event", source).target.events == 3


def test_a_doubtful_scale_or_a_wrongly_stated_unit_gets_a_note(target, source):
    weeks = prepare(target, "time", "event", source.assign(time=source["time"] / 7))
    misstated = prepare(target, "time", "event", source, time_unit="days", source_time_unit="months")
    assert all("Check the time unit" in study.notes[0] for study in (weeks, misstated))


def test_units_are_read_from_column_names(target, source):
    target = target.assign(OS_MONTHS=target["time"] / 30.4375).drop(columns="time")
    source = source.rename(columns={"time": "Follow-up (days)"})
    study = prepare(target, "OS_MONTHS", "event", source, source_duration_col="follow-up (days)")
    assert study.source_cohorts[0].time.max() == pytest.approx(7027 / 30.4375)

"""The one door from users' tables to the models: the app, Python and the command line all pass it."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from transcox_core.data.cohort import Cohort
from transcox_core.data.complete_rows import encode_like
from transcox_core.data.duplicates import duplicate_groups
from transcox_core.data.encoding import Encoding
from transcox_core.data.errors import DataWarning, InputError, Question, quoted
from transcox_core.data.lining_up import LinedUp, SummaryColumns, line_up
from transcox_core.data.notes import (
    centre_notes,
    cohort_notes,
    comparison_notes,
    coverage_notes,
    identifier_notes,
)
from transcox_core.data.options import Reading, Recipe, sort_options
from transcox_core.data.records import Records
from transcox_core.data.time_scale import TimeScale, require_one_unit
from transcox_core.data.units import conversion, standard_unit
from transcox_core.models.separation import separation_note
from transcox_core.models.stand_in import with_correlations
from transcox_core.models.summary import SourceSummary, summarize_cohort

Source: TypeAlias = pd.DataFrame | SourceSummary


@dataclass(frozen=True, eq=False)
class Study:
    """A target cohort and what it may borrow from, all in the target's time unit.

    `source_cohorts` are the sources that came as rows, on the target's encoding, with NaN for the
    covariates that they lack. `notes` are to be shown before fitting.
    """

    target: Cohort
    sources: tuple[SourceSummary, ...] = ()
    source_cohorts: tuple[Cohort, ...] = ()
    notes: tuple[str, ...] = ()
    reading: Reading | None = None

    def with_target(self, cohort: Cohort) -> Study:
        return replace(self, target=cohort)

    def read_cohort(self, table: pd.DataFrame, name: str = "Validation", **reading: Any) -> Cohort:
        """Further patients, read as the target was. Keywords such as `event_value` override that."""
        target, like = self.target, self.reading or Reading("time", "event")
        codes = {covariate.name: covariate.missing_codes for covariate in target.encoding.covariates}
        dashed = [covariate.name for covariate in target.encoding.covariates if covariate.has_dash]
        records = Records(
            table, Reading(name=name, **reading), codes, (like, target.outcome), with_dash=dashed
        )
        cohort = encode_like(records, target.encoding)
        require_one_unit(TimeScale.of(target, "the target"), TimeScale.of(cohort, records.owner), "time_unit")
        return _in_unit(cohort, target.time_unit)


def prepare_study(
    target: pd.DataFrame,
    duration_col: str | Sequence[str] | None = None,
    event_col: str | None = None,
    source: Source | Sequence[Source] | None = None,
    covariates: Sequence[str] | None = None,
    event_value: Any = None,
    *,
    split: tuple[str, Any] | None = None,
    source_options: Sequence[Mapping[str, Any]] = (),
    outcome_name: str | None = None,
    hides_other_deaths: bool | None = None,
    warn: bool = True,
    **options: Any,
) -> Study:
    """Read the target and its sources, line them up, and summarize the sources that came as rows.

    `options` are the fields of `Reading` (for the target), the same with `source_` before them (for every
    source), and those of `Recipe`. `source_options` holds one dict of `Reading` fields for each source.
    `split=(column, values)` takes the rows with those values as target and the rest as the first source.
    `hides_other_deaths` says that patients who died of other causes are among the censored.
    Each of the study's notes is also a `DataWarning`, unless `warn` is off.
    """
    options |= {"duration_col": duration_col, "event_col": event_col, "event_value": event_value}
    own, shared, recipe = sort_options(options | {"covariates": covariates})
    tables = _source_list(source)
    reading, readings = Reading(**own), _source_readings(tables, shared, source_options)
    if split:
        reading, rest = split_readings(reading, split)
        rest = replace(rest, where=[*rest.where, *shared.get("where", ())])
        tables, readings = [target, *tables], [rest, *readings]

    records = _read_records(target, reading, tables, readings, recipe)
    given = [(s, r) for s, r in zip(tables, readings, strict=True) if isinstance(s, SourceSummary)]
    aligned = line_up(records, [SummaryColumns(r.name, s.encoding, r.columns) for s, r in given], recipe)
    lent = [_as_read(s, r, encoding) for (s, r), encoding in zip(given, aligned.lent, strict=True)]

    unit = _common_unit(aligned, records, lent)
    cohort, *source_cohorts = (_in_unit(cohort, unit) for cohort in aligned.cohorts)
    if outcome_name:
        cohort = replace(cohort, outcome=replace(cohort.outcome, name=outcome_name))
    if hides_other_deaths is not None:
        cohort = replace(cohort, outcome=replace(cohort.outcome, hides_other_deaths=hides_other_deaths))
    for rows, read in zip(source_cohorts, records[1:], strict=True):
        _refuse_duplicates(duplicate_groups(rows.x, rows.encoding), read.owner)
    fitted = map(summarize_cohort, source_cohorts)
    converted = (with_correlations(summary.in_unit(unit), cohort) for summary in lent)
    sources = tuple(next(converted if isinstance(table, SourceSummary) else fitted) for table in tables)

    study = Study(cohort, sources, tuple(source_cohorts), (), records[0].reading)
    notes = tuple(_notes(study, records, aligned))
    for note in notes if warn else ():
        warnings.warn(note, DataWarning, stacklevel=3)
    return replace(study, notes=notes)


def summarize(
    source: pd.DataFrame,
    duration_col: str | Sequence[str] | None = None,
    event_col: str | None = None,
    **options: Any,
) -> SourceSummary:
    """A cohort's Cox model, to lend without its rows. The options are those of `prepare_study`."""
    options.setdefault("name", "Source")
    return summarize_cohort(prepare_study(source, duration_col, event_col, **options).target)


def split_readings(reading: Reading, split: tuple[str, Any]) -> tuple[Reading, Reading]:
    """The readings that take the target, and the source, from one table."""
    column, values = split
    return (
        replace(reading, where=[*reading.where, (column, "in", values)]),
        replace(reading, where=[*reading.where, (column, "not in", values)], name="Source"),
    )


def _source_list(source: Source | Sequence[Source] | None) -> list[Source]:
    if source is None:
        return []
    return list(source) if isinstance(source, list | tuple) else [source]


def _read_records(
    target: pd.DataFrame,
    reading: Reading,
    sources: Sequence[Source],
    readings: Sequence[Reading],
    recipe: Recipe,
) -> list[Records]:
    """The target's records, then those of each source that has rows."""
    first = Records(target, reading, recipe.missing_codes)
    return [first] + [
        Records(table, own, recipe.missing_codes, (first.reading, first.outcome), "source_")
        for table, own in zip(sources, readings, strict=True)
        if not isinstance(table, SourceSummary)
    ]


def _source_readings(
    sources: Sequence[Source], shared: dict[str, Any], each: Sequence[Mapping[str, Any]]
) -> list[Reading]:
    if each and len(each) != len(sources):
        raise InputError(f"source_options needs one dict for each of the {len(sources)} sources.")
    readings: list[Reading] = []
    for number, (source, own) in enumerate(zip(sources, each or [{}] * len(sources), strict=True), 1):
        settings = {"name": source.name if isinstance(source, SourceSummary) else "Source", **shared, **own}
        if len(sources) > 1 and settings["name"] in ("Source", *(reading.name for reading in readings)):
            settings["name"] += f" {number}"
        readings.append(Reading(**settings))
    return readings


def _as_read(summary: SourceSummary, reading: Reading, encoding: Encoding) -> SourceSummary:
    unit = summary.time_unit or (standard_unit(reading.time_unit) if reading.time_unit else None)
    if (reading.name, unit) == (summary.name, summary.time_unit) and encoding is summary.encoding:
        return summary
    return replace(summary, name=reading.name, encoding=encoding, time_unit=unit)


def _common_unit(aligned: LinedUp, records: list[Records], summaries: list[SourceSummary]) -> str | None:
    """The target's unit. If it has none, that of the sources, whose follow-up is then on its scale."""
    target, *others = (TimeScale.of(c, read.owner) for c, read in zip(aligned.cohorts, records, strict=True))
    others += filter(None, map(_summary_scale, summaries))
    for other in others:
        require_one_unit(target, other, "source_time_unit")
    units = {other.unit for other in others if other.unit}
    if not target.unit and len(units) > 1:
        raise Question("The sources use different units. What is the target's time unit?", "time_unit")
    return target.unit or next(iter(units), None)


def _summary_scale(summary: SourceSummary) -> TimeScale | None:
    baseline = summary.effects.baseline
    if baseline is None or not baseline.cumulative_hazard[-1] > 0:
        return None
    times, hazard = np.append(0.0, baseline.times), np.append(0.0, baseline.cumulative_hazard)

    def rate_until(time: float) -> float:
        survival = np.exp(-np.interp(np.linspace(0, time, 50), times, hazard))
        return float((1 - survival[-1]) / (survival.mean() * time))

    return TimeScale(f"'{summary.name}'", summary.time_unit, baseline.follow_up, rate_until)


def _in_unit(cohort: Cohort, unit: str | None) -> Cohort:
    if cohort.time_unit == unit:
        return cohort
    return replace(cohort, time=cohort.time * conversion(cohort.time_unit, unit), time_unit=unit)


def _refuse_duplicates(groups: list[list[str]], owner: str) -> None:
    if groups:
        problem = f"In {owner}, {quoted(groups[0])} duplicate each other: one follows from the rest."
        raise Question(f"{problem} Leave one out.", "covariates")


def _notes(study: Study, records: list[Records], aligned: LinedUp) -> Iterator[str]:
    target = study.target
    lent = [{c.name: c.levels for c in source.encoding.covariates} for source in study.sources]
    for group in duplicate_groups(target.x, target.encoding):
        if not any(set(group) <= set(own) for own in lent):
            _refuse_duplicates([group], records[0].owner)
        yield f"In the target, {quoted(group)} duplicate each other, so only the source tells them apart."
    for cohort, read in zip((target, *study.source_cohorts), records, strict=True):
        yield from read.notes
        yield from cohort_notes(cohort, read)
        if cohort is not target:
            yield from comparison_notes(target, cohort, read.owner)
    with_rows = [cohort.name for cohort in study.source_cohorts]
    for source in study.sources:
        yield from _baseline_notes(target, source, source.name in with_rows)
    if study.sources and (separated := separation_note(target)):
        yield separated
    yield from coverage_notes(target, lent)
    yield from identifier_notes(records)
    if aligned.skipped:
        reasons = [f"{quoted([column])} ({reason})" for column, reason in aligned.skipped.items()]
        more = f" and {len(reasons) - 20:,} more" if len(reasons) > 20 else ""
        yield f"Not used as covariates: {', '.join(reasons[:20])}{more}."


def _baseline_notes(target: Cohort, source: SourceSummary, has_rows: bool) -> Iterator[str]:
    if (baseline := source.effects.baseline) is None:
        return
    if (scale := _summary_scale(source)) and scale.may_differ(ours := TimeScale.of(target, "the target")):
        yield (
            f"Follow-up reaches {ours.longest:.4g} in the target and, read in the same unit, "
            f"{scale.longest:.4g} in {scale.owner}. Check the time unit of each."
        )
    if baseline.at_centre and not has_rows:
        yield from centre_notes(target, source.encoding, baseline.at, f"'{source.name}'")

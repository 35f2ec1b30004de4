"""What a source lends: its Cox model, without its patients."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from transcox_core.data.cohort import Cohort
from transcox_core.data.encoding import Encoding
from transcox_core.data.errors import InputError
from transcox_core.data.tables import file_content
from transcox_core.data.units import conversion
from transcox_core.models.disclosure import rare_levels
from transcox_core.numerics.arrays import Flags, Floats
from transcox_core.numerics.cox import FAINT_RIDGE, CoxFit, fit_cox
from transcox_core.numerics.hazards import HazardModel
from transcox_core.numerics.solver import NotConvergedError
from transcox_core.numerics.timeline import SMALLEST_GROUP, is_on_lattice

MOST_BASELINE_CELLS = 200
# Keeps a term that separates a source's events finite, with a standard error that says how little is known.
SEPARATION_RIDGE = 1.0


@dataclass(frozen=True, eq=False)
class Baseline:
    """A source's cumulative hazard for the patient whose terms are `at`."""

    times: Floats  # increasing
    cumulative_hazard: Floats
    cumulative_events: Floats  # counted, or estimated for a published curve: they give its sampling error
    at: Floats
    follow_up: float  # nothing is known past it; at least about the last of `times`
    steps: bool = False  # one jump for each event time; otherwise straight lines from (0, 0)
    at_centre: bool = False  # `at` is the source's typical patient, not an arbitrary origin

    @cached_property
    def pooled(self) -> "Baseline":
        """The same curve as straight lines over cells that each hold several events.

        This is what the default model borrows and what a summary file holds, so the two always agree.
        """
        events = self.cumulative_events[-1]
        rises = np.diff(self.cumulative_hazard, prepend=0.0) > 0
        knots, hazard, counted = (
            self.times[rises],
            self.cumulative_hazard[rises],
            self.cumulative_events[rises],
        )
        if self.steps and not is_on_lattice(events, len(knots)):
            knots = np.append((knots[1:] + knots[:-1]) / 2, knots[-1])
        per_cell = (
            max(SMALLEST_GROUP, np.sqrt(events) / 2, events / MOST_BASELINE_CELLS)
            if self.steps
            else SMALLEST_GROUP
        )
        kept, taken = [], 0.0
        while (end := int(np.searchsorted(counted, taken + per_cell))) < len(knots):
            taken = counted[end]
            if events - taken < per_cell:
                break
            if 0 < knots[end] < self.follow_up:
                kept.append(end)
        return replace(
            self,
            times=np.append(knots[kept], self.follow_up),
            cumulative_hazard=np.append(hazard[kept], hazard[-1]),
            cumulative_events=np.append(counted[kept], events),
            steps=False,
        )


@dataclass(frozen=True, eq=False)
class CoxSummary:
    """A source's model of one cause, over its encoding's terms."""

    coefficients: Floats
    covariance: Floats
    events: int
    baseline: Baseline | None
    ungrouped: "CoxSummary | None" = None  # Breslow's fit of coarse times, which only the published mode uses

    def model(self) -> HazardModel | None:
        if (baseline := self.baseline) is None:
            return None
        return HazardModel(
            self.coefficients, baseline.at, baseline.times, baseline.cumulative_hazard, baseline.steps
        )

    def with_times_scaled(self, factor: float) -> "CoxSummary":
        if (baseline := self.baseline) is None:
            return self
        scaled = replace(baseline, times=baseline.times * factor, follow_up=baseline.follow_up * factor)
        return replace(
            self, baseline=scaled, ungrouped=self.ungrouped and self.ungrouped.with_times_scaled(factor)
        )


@dataclass(frozen=True, eq=False)
class SourceSummary:
    """A source cohort's Cox model: all that Trans-Cox needs from it."""

    name: str
    encoding: Encoding
    effects: CoxSummary
    competing: CoxSummary | None = None
    patients: int | None = None
    time_unit: str | None = None
    rare_levels: tuple[tuple[str, str], ...] = ()  # (covariate, level): too few patients to be shared

    def in_unit(self, unit: str | None) -> Self:
        factor = conversion(self.time_unit, unit)
        if factor == 1:
            return self
        competing = self.competing and self.competing.with_times_scaled(factor)
        return replace(
            self, effects=self.effects.with_times_scaled(factor), competing=competing, time_unit=unit
        )

    def save(self, path: str | Path) -> None:
        from transcox_core.models.summary_file import write_summary  # which imports this module

        Path(path).write_text(write_summary(self), encoding="utf-8")

    @staticmethod
    def load(path: str | Path) -> "SourceSummary":
        from transcox_core.models.summary_file import read_summary

        return read_summary(file_content(path)[0])

    @staticmethod
    def from_tables(*tables: Any, **options: Any) -> "SourceSummary":
        """A published model: see `transcox_core.models.published.summary_from_tables`."""
        from transcox_core.models.published import summary_from_tables

        return summary_from_tables(*tables, **options)


def summarize_cohort(cohort: Cohort) -> SourceSummary:
    """Fit the cohort's Cox model, over the covariates and levels that vary in it."""
    encoding, x = _varying_part(cohort)
    if not encoding.terms:
        raise InputError(f"No covariate varies in {cohort.name}, so it has no model to lend.")
    competing = None
    try:
        effects = summarize_cause(cohort.time, cohort.event, x)
        if cohort.competing is not None and cohort.competing.any():
            effects, competing = _ending_together(effects, summarize_cause(cohort.time, cohort.competing, x))
    except (NotConvergedError, np.linalg.LinAlgError):
        raise InputError(
            f"The Cox model of {cohort.name} did not converge. Choose fewer covariates."
        ) from None
    return SourceSummary(
        cohort.name, encoding, effects, competing, len(cohort), cohort.time_unit, rare_levels(encoding, x)
    )


def _ending_together(*causes: CoxSummary) -> list[CoxSummary]:
    """One cause's end of follow-up could be the time of the other's last event."""
    end = min(cause.baseline.follow_up for cause in causes if cause.baseline)
    return [
        replace(cause, baseline=cause.baseline and replace(cause.baseline, follow_up=end)) for cause in causes
    ]


def _varying_part(cohort: Cohort) -> tuple[Encoding, Floats]:
    varies = (cohort.x != cohort.x[0]).any(axis=0) & ~np.isnan(cohort.x[0])
    covariates, columns = [], []
    for covariate in cohort.encoding.covariates:
        block = cohort.encoding.slices[covariate.name]
        own = [column for column in range(block.start, block.stop) if varies[column]]
        if own and covariate.levels:
            levels = [covariate.levels[column - block.start + 1] for column in own]
            if cohort.x[:, block].any(axis=1).all():
                own = own[1:]  # nobody has the reference level, so the next one takes its place
            else:
                levels.insert(0, covariate.levels[0])
            covariate = replace(covariate, levels=tuple(levels))
        if own:
            covariates.append(covariate)
            columns += own
    return Encoding(tuple(covariates)), cohort.x if len(columns) == len(varies) else cohort.x[:, columns]


def _finite_fit(time: Floats, event: Flags, x: Floats, as_recorded: bool) -> CoxFit:
    unbounded = np.ones(x.shape[1], dtype=bool)
    with suppress(NotConvergedError, np.linalg.LinAlgError), np.errstate(all="ignore"):
        fit = fit_cox(time, event, x, as_recorded=as_recorded)
        if not (unbounded := fit.unbounded).any():
            return fit
    return fit_cox(
        time, event, x, ridge=np.where(unbounded, SEPARATION_RIDGE, FAINT_RIDGE), as_recorded=as_recorded
    )


def summarize_cause(time: Floats, event: Flags, x: Floats, as_recorded: bool = False) -> CoxSummary:
    fit = _finite_fit(time, event, x, as_recorded)
    model, centre, coarse = fit.model, fit.event_centre, fit.timeline.intervals is not None
    baseline = Baseline(
        model.times,
        model.cumulative * model.relative_hazard(centre),
        fit.likelihood.risk.events.cumsum(),
        centre,
        fit.timeline.shareable_follow_up,
        model.steps,
        at_centre=True,
    )
    ungrouped = summarize_cause(time, event, x, as_recorded=True) if coarse else None
    return CoxSummary(model.coefficients, fit.covariance, int(event.sum()), baseline, ungrouped)

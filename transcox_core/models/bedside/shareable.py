"""A model's hazards on grids that give away no patient's event time."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from transcox_core.models.bedside.causes import Causes, event_risk
from transcox_core.models.risk_model import CauseModel
from transcox_core.numerics.hazards import HazardModel, Uncertainty

if TYPE_CHECKING:
    from transcox_core.models.transcox import TransCoxFitter

FEWEST_CELLS, MOST_CELLS, EVENTS_PER_CELL = 10, 200, 3
MOST_COMPARED_TIMES = 4000


class Shareable(NamedTuple):
    causes: Causes
    follow_up: float
    grid_error: float  # the most by which a local patient's risk differs from the fitted model's

    @property
    def note(self) -> str:
        if not self.grid_error:
            return ""
        return (
            "The published method's baseline jumps at each event time, so the saved model has it on a grid. "
            f"Its risks for the target's patients differ from the fitted ones by up to {self.grid_error:.3f}."
        )


def shareable(model: TransCoxFitter) -> Shareable:
    """Only the published mode, whose baseline jumps at each event, changes its predictions."""
    fits = [model] if model.competing_ is None else [model, model.competing_]
    end = min(fit.transfer_.standard.timeline.shareable_follow_up for fit in fits)
    causes = Causes(
        tuple(
            CauseModel(
                _until(_on_grid(fit), end), tuple(_shortened(u, end) for u in fit.cause_.uncertainties)
            )
            for fit in fits
        )
    )
    return Shareable(causes, end, _grid_error(model, causes, end) if model.hazards_.steps else 0.0)


def _on_grid(fit: TransCoxFitter) -> HazardModel:
    hazards, target = fit.hazards_, fit.transfer_.standard
    if not hazards.steps:
        return hazards
    cells = int(np.clip(target.timeline.event_counts.sum() // EVENTS_PER_CELL, FEWEST_CELLS, MOST_CELLS))
    times = target.timeline.grid(cells)[1:]
    return HazardModel(
        hazards.coefficients,
        target.centre,
        times,
        hazards.baseline(times) * hazards.relative_hazard(target.centre),
    )


def _until(hazards: HazardModel, end: float) -> HazardModel:
    times = np.append(hazards.times[hazards.times < end], end)
    return replace(hazards, times=times, cumulative=np.maximum.accumulate(hazards.baseline(times)))


def _shortened(uncertainty: Uncertainty, end: float) -> Uncertainty:
    model = _until(uncertainty.model, end)
    size = len(model.coefficients) + len(model.times)
    return replace(uncertainty, model=model, covariance=uncertainty.covariance[:size, :size])


def _grid_error(model: TransCoxFitter, gridded: Causes, end: float) -> float:
    """Looked for on both sides of each jump, in patients from the lowest risk to the highest."""
    jumps = np.concatenate([hazards.times for hazards in model.causes_.estimates])
    jumps = jumps[jumps <= end][:: 1 + len(jumps) // MOST_COMPARED_TIMES]
    times, x = np.concatenate((jumps * (1 - 1e-9), jumps, [end])), model.study_.target.x
    rows = x[model.hazards_.relative_hazard(x).argsort()[np.linspace(0, len(x) - 1, 200).astype(int)]]
    return float(np.abs(model.risk(rows, times) - event_risk(gridded.estimates, rows, times)).max())

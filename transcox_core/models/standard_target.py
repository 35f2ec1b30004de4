"""The target and its lenders on one scale, where penalties and priors mean the same for any units."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from transcox_core.models.alignment import Lender
from transcox_core.numerics.arrays import Flags, Floats
from transcox_core.numerics.hazards import HazardModel
from transcox_core.numerics.scaling import standardize
from transcox_core.numerics.timeline import read_timeline

# Stands in for a published model's number of events, where only a rough scale depends on it.
USUAL_EVENTS = 500


class StandardTarget:
    def __init__(self, time: Floats, event: Flags, x: Floats, lenders: Sequence[Lender]) -> None:
        self.x, self.centre, self.scale, self.varies = standardize(x)
        self.lenders = lenders
        self.timeline = read_timeline(time, event, self.x)
        if not self.varies.all():
            self.scale = np.where(self.varies, self.scale, self._lenders_scale)

    def lent_baseline(self, lender: Lender) -> HazardModel | None:
        """The lender's smoothed baseline, for the target's average patient."""
        effects = lender.effects
        if effects.baseline is None:
            return None
        pooled = effects.baseline.pooled
        model = HazardModel(effects.coefficients, pooled.at, pooled.times, pooled.cumulative_hazard)
        return HazardModel(
            model.coefficients,
            self.centre,
            model.times,
            model.cumulative * model.relative_hazard(self.centre),
        )

    @cached_property
    def _lenders_scale(self) -> Floats:
        """For terms that are constant here: the spread in the sources that their standard errors imply."""
        scale = np.ones(len(self.scale))
        for lender in reversed(self.lenders):
            variance = lender.effects.covariance.diagonal() * (lender.effects.events or USUAL_EVENTS)
            known = variance > 0
            scale[known] = variance[known] ** -0.5
        return scale

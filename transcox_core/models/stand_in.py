"""The target's patients, standing in for the source's where a published table is silent about them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from transcox_core.data.cohort import Cohort
from transcox_core.data.encoding import Encoding
from transcox_core.models.summary import SourceSummary
from transcox_core.numerics.arrays import Flags, Floats

# The target's correlations are shrunk, so that no two terms coincide.
CORRELATION_KEPT = 0.95


@dataclass(frozen=True)
class StandIn:
    known: Flags  # terms that vary in the target
    mean: Floats
    covariance_per_event: Floats  # of the coefficients, had there been one event

    @classmethod
    def of(cls, encoding: Encoding, patients: pd.DataFrame | None) -> "StandIn":
        x = np.zeros((1, len(encoding.terms)))
        if patients is not None and len(patients):
            x = encoding.encode(patients, allow_missing=True)[0]
        mean = np.nansum(x, axis=0) / np.maximum((~np.isnan(x)).sum(axis=0), 1)
        centred = np.nan_to_num(x - mean)
        spread = np.sqrt((centred**2).mean(axis=0))
        known = spread > 1e-12 * np.maximum(np.abs(mean), 1e-12)
        spread = np.where(known, spread, 0.5)  # As for a yes or no
        correlation = CORRELATION_KEPT * (centred / spread).T @ (centred / spread) / len(x)
        np.fill_diagonal(correlation, 1.0)
        return cls(known, mean, np.linalg.inv(correlation) / np.outer(spread, spread))

    @property
    def errors_per_event(self) -> Floats:
        return np.sqrt(self.covariance_per_event.diagonal())

    def covariance(self, errors: Floats) -> Floats:
        """That of coefficients with these standard errors."""
        scale = errors / self.errors_per_event
        return self.covariance_per_event * np.outer(scale, scale)


def with_correlations(summary: SourceSummary, target: Cohort) -> SourceSummary:
    """A summary that has standard errors alone, as one imported without a target does, takes the target's
    correlations. Any other is returned as it is."""
    covariance = summary.effects.covariance
    if len(covariance) == 1 or np.triu(covariance, 1).any():
        return summary
    filled = StandIn.of(summary.encoding, target.values).covariance(np.sqrt(covariance.diagonal()))
    return replace(summary, effects=replace(summary.effects, covariance=filled))

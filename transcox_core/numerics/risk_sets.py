"""Sums over the patients at risk, in time proportional to their number."""

from typing import Self

import numpy as np

from transcox_core.numerics.arrays import Flags, Floats, Indices


class RiskSets:
    """Follow-up cut into consecutive cells.

    A patient is at risk through every cell before their own, and for the share `exposure` of their own
    (all of it by default). Per-patient arrays given to the methods are in the order `self.order`.
    """

    def __init__(self, ends: Floats, cell: Indices, event: Flags, exposure: Floats | None = None) -> None:
        # The narrowest integer type lets NumPy use its linear-time radix sort.
        order = np.argsort((cell + 1).astype(np.min_scalar_type(len(ends) + 1)), kind="stable")
        self.order = order[np.count_nonzero(cell < 0) :]
        self.ends = ends
        self.cell = cell[self.order]
        self.event = event[self.order].astype(float)
        self.exposure = None if exposure is None else exposure[self.order]
        self.events = np.bincount(self.cell, self.event, len(ends)).astype(float)
        leaving = np.bincount(self.cell, minlength=len(ends))
        self._occupied = slice(None) if leaving.all() else leaving > 0
        self._starts = (np.cumsum(leaving) - leaving)[self._occupied]

    @classmethod
    def at_event_times(cls, time: Floats, event: Flags) -> Self:
        """Breslow's risk sets: one cell for each distinct event time."""
        distinct, rank = np.unique(time, return_inverse=True)
        has_event = np.zeros(len(distinct), dtype=bool)
        has_event[rank[event]] = True
        return cls(distinct[has_event], (np.cumsum(has_event) - 1)[rank], event)

    @classmethod
    def between(cls, edges: Floats, time: Floats, event: Flags) -> Self:
        """Cells (edges[g], edges[g + 1]], with each patient's last cell counted for the time spent in it."""
        cell = np.clip(np.searchsorted(edges, time) - 1, 0, len(edges) - 2)
        return cls(edges[1:], cell, event, (time - edges[cell]) / np.diff(edges)[cell])

    def columns(self, x: Floats) -> Floats:
        """A patients × terms matrix as the contiguous terms × patients one that the sums run along."""
        return x.T.take(self.order, axis=1)

    def at_risk(self, values: Floats) -> Floats:
        """For each cell, the exposure-weighted sum of `values` (patients on the last axis)."""
        from_here = self._by_cell(values)[..., ::-1].cumsum(axis=-1)[..., ::-1]
        if self.exposure is None:
            return from_here
        total = self._by_cell(values * self.exposure)
        total[..., :-1] += from_here[..., 1:]
        return total

    def accumulated(self, hazards: Floats) -> Floats:
        """For each patient, the cells' hazards summed over their time at risk."""
        total = hazards.cumsum()
        if self.exposure is None:
            return total[self.cell]
        return np.concatenate(([0.0], total))[self.cell] + hazards[self.cell] * self.exposure

    def _by_cell(self, values: Floats) -> Floats:
        sums = np.add.reduceat(values, self._starts, axis=-1)
        if isinstance(self._occupied, slice):
            return sums
        padded = np.zeros((*values.shape[:-1], len(self.ends)))
        padded[..., self._occupied] = sums
        return padded

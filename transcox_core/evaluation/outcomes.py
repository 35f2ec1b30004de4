"""What happened to the patients on whom a model is tested, and the weights that undo censoring."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Measurement:
    """A measure with each row's share of its sampling error, so that two models can be paired."""

    value: float
    influence: np.ndarray

    @classmethod
    def undefined(cls, rows: int) -> "Measurement":
        return cls(np.nan, np.full(rows, np.nan))

    @property
    def standard_error(self) -> float:
        """For rows that are different patients."""
        return float(np.linalg.norm(self.influence))

    def __sub__(self, other: "Measurement") -> "Measurement":
        return Measurement(self.value - other.value, self.influence - other.influence)


class Outcomes:
    """Follow-up of test patients. At tied times, events come before censoring.

    `split` says which fitted model predicted each row. Ranks are only compared within a split: across
    splits, the model trained on fewer events meets more of them, which drags concordance below 0.5.
    """

    def __init__(
        self,
        time: np.ndarray,
        event: np.ndarray,
        competing: np.ndarray | None = None,
        split: np.ndarray | None = None,
    ) -> None:
        self.time = np.asarray(time, dtype=float)
        self.event = np.asarray(event, dtype=bool)
        self.competing = np.zeros_like(self.event) if competing is None else np.asarray(competing, dtype=bool)
        self.split = np.zeros(len(self), np.int64) if split is None else np.asarray(split, np.int64)
        self.censored = ~(self.event | self.competing)
        self.distinct_times, self.time_rank = np.unique(self.time, return_inverse=True)
        self._later = len(self) - np.cumsum(self.total_by_time(np.ones(len(self))))
        lost = self.total_by_time(self.censored)
        self._loss_rate = lost / np.maximum(self._later + lost, 1)
        self._followed = np.concatenate([[1.0], np.cumprod(1 - self._loss_rate)])

    def __len__(self) -> int:
        return len(self.time)

    def subset(self, rows: np.ndarray) -> "Outcomes":
        return Outcomes(self.time[rows], self.event[rows], self.competing[rows], self.split[rows])

    def total_by_time(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.time_rank, values, len(self.distinct_times))

    def total_by_split(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.split, values)

    def had_event(self, horizon: float) -> np.ndarray:
        return self.event & (self.time <= horizon)

    def known_at(self, horizon: float) -> bool:
        """Whether follow-up says anything about the horizon."""
        return bool(self._followed[np.searchsorted(self.distinct_times, horizon)] > 0) and len(self) > 0

    def still_followed(self, horizon: float = np.inf) -> np.ndarray:
        """The chance of being uncensored just before each row's own time, or the horizon if sooner."""
        return self._followed[np.minimum(self.time_rank, np.searchsorted(self.distinct_times, horizon))]

    def weights(self, horizon: float) -> np.ndarray:
        """Inverse-probability-of-censoring weights: zero for those lost before the horizon."""
        return ~(self.censored & (self.time < horizon)) / self.still_followed(horizon)

    def mean(self, values: np.ndarray, horizon: float) -> Measurement:
        """The mean of something that is only seen in patients whose state at the horizon is known."""
        if not self.known_at(horizon):
            return Measurement.undefined(len(self))
        shares = self.weights(horizon) * values / len(self)
        value = float(shares.sum())
        return Measurement(value, shares - value / len(self) + self.weight_influence(shares, horizon))

    def weight_influence(self, shares: np.ndarray, horizon: float) -> np.ndarray:
        """How each row moves a sum of weighted `shares` through the estimated censoring curve."""
        later_shares = shares.sum() - np.cumsum(self.total_by_time(shares))
        handed_on = (self.distinct_times < horizon) * later_shares / np.maximum(self._later, 1)
        expected = handed_on * self._loss_rate
        earlier = np.cumsum(expected) - expected
        return self.censored * (handed_on - expected)[self.time_rank] - earlier[self.time_rank]

"""A group of patients with complete, encoded records."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from transcox_core.data.encoding import Encoding


@dataclass(frozen=True)
class Flow:
    """What became of a table's rows. `left_out` pairs a reason with its count; a row counts once."""

    read: int
    left_out: tuple[tuple[str, int], ...] = ()

    @property
    def used(self) -> int:
        return self.read - sum(count for _, count in self.left_out)


@dataclass(frozen=True)
class Outcome:
    """What counts as the event.

    `name` is a noun, such as "recurrence or death". `reading` says how the column was read, such as
    "Event is Dead". Where `hides_other_deaths`, patients who died of other causes are among the censored,
    so risks hold only as if no other cause of death existed.
    """

    name: str = "the event"
    reading: str = "Event is 1"
    hides_other_deaths: bool = False
    event_values: tuple[str, ...] = ("1",)
    censored_values: tuple[str, ...] = ("0",)
    competing_values: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Cohort:
    """Complete rows only. `event` marks the event of interest and `competing` a death from another cause.

    `rows` gives each patient's position in the table that was read. `raw` keeps the numbers that `x`
    holds only as logarithms or bands.
    """

    name: str
    time: np.ndarray
    event: np.ndarray
    x: np.ndarray
    encoding: Encoding
    flow: Flow
    competing: np.ndarray | None = None
    time_unit: str | None = None
    outcome: Outcome = field(default_factory=Outcome)
    rows: np.ndarray | None = None
    raw: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def from_arrays(
        cls,
        time: np.ndarray,
        event: np.ndarray,
        x: np.ndarray,
        encoding: Encoding,
        name: str = "Target",
        competing: np.ndarray | None = None,
        time_unit: str | None = None,
    ) -> Cohort:
        time, event, x = np.asarray(time, float), np.asarray(event, bool), np.asarray(x, float)
        return cls(name, time, event, x, encoding, Flow(len(time)), competing, time_unit)

    def __len__(self) -> int:
        return len(self.time)

    @property
    def events(self) -> int:
        return int(np.count_nonzero(self.event))

    @property
    def has_competing(self) -> bool:
        return self.competing is not None and bool(self.competing.any())

    @property
    def sorted_rows(self) -> np.ndarray:
        """The patients in an order of their own, so that a seed draws the same ones in any file order."""
        return np.lexsort((*self.x.T, self.event, self.time))

    @property
    def reading(self) -> str:
        """How the outcome was read, such as "Event is Dead: 108 of 251"."""
        text = f"{self.outcome.reading}: {self.events:,} of {len(self):,}"
        if self.competing is None:
            return text
        return f"{text}; competing: {', '.join(self.outcome.competing_values)} ({self.competing.sum():,})"

    def subset(self, rows: np.ndarray | slice) -> Cohort:
        """These patients, by position or by mask. Repeats are allowed. `flow` stays that of the whole."""
        return replace(
            self,
            time=self.time[rows],
            event=self.event[rows],
            x=self.x[rows],
            competing=None if self.competing is None else self.competing[rows],
            rows=None if self.rows is None else self.rows[rows],
            raw={name: numbers[rows] for name, numbers in self.raw.items()},
        )

    @cached_property
    def values(self) -> pd.DataFrame:
        """The patients' raw covariates: numbers as they were given, and levels as ordered in the encoding."""
        numbers = {name: self.numbers_of(name) for name in self.encoding.names}
        columns = {name: self.levels_of(name) if own is None else own for name, own in numbers.items()}
        return pd.DataFrame(columns, index=pd.RangeIndex(len(self)))

    def levels_of(self, name: str) -> pd.Categorical:
        """The level that the model sees for each patient: for a banded number, its band."""
        block = self.x[:, self.encoding.slices[name]]
        positions = np.nan_to_num(block @ np.arange(1.0, block.shape[1] + 1), nan=-1).astype(int)
        return pd.Categorical.from_codes(positions, pd.Index(self.encoding[name].levels))

    def numbers_of(self, name: str) -> np.ndarray | None:
        """Each patient's number as it was given; None for a covariate that came as levels."""
        if name in self.raw:
            return self.raw[name]
        covariate = self.encoding[name]
        return None if covariate.levels else covariate.raw_number(self.x[:, self.encoding.slices[name].start])

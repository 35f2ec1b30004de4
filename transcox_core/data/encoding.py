"""From patients' raw values to the numbers that a model sees. Learned once, then fixed."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from transcox_core.data.cells import Cells, row_name
from transcox_core.data.errors import InputError, quoted
from transcox_core.data.limits import LARGEST_NUMBER, MAX_TERMS
from transcox_core.data.names import find_column
from transcox_core.data.spelling import YES_NO, as_text, level_key

Patients: TypeAlias = pd.DataFrame | pd.Series | Mapping[str, Any] | list[Mapping[str, Any]]


@dataclass(frozen=True)
class Covariate:
    """One raw column, and how its values reach the model.

    With no `levels` the model sees a number, or log(`log_shift` + number) if `log` is set. Otherwise it
    sees a level, and the first is the reference. `bands` cuts a raw number into levels; each band includes
    its upper end. `merged` pairs a raw value with the level that it counts as. `zero_one` marks a number
    that was only ever 0 or 1, which may also be written No or Yes.
    """

    name: str
    label: str = ""
    unit: str = ""
    levels: tuple[str, ...] = ()
    log: bool = False
    log_shift: float = 0.0
    bands: tuple[float, ...] = ()
    merged: tuple[tuple[str, str], ...] = ()
    missing_codes: tuple[str, ...] = ()
    zero_one: bool = False

    def __post_init__(self) -> None:
        if not self.label:
            object.__setattr__(self, "label", self.name)

    @property
    def takes_number(self) -> bool:
        """Whether a patient's raw value is a number, even if the model sees its band."""
        return not self.levels or bool(self.bands)

    @property
    def has_dash(self) -> bool:
        """Whether "-" is one of its values, as opposed to a mark for an empty cell."""
        return any(level_key(value) == "-" for value in (*self.levels, *dict(self.merged)))

    @property
    def terms(self) -> list[str]:
        return [f"{self.name}={level}" for level in self.levels[1:]] if self.levels else [self.name]

    @property
    def term_labels(self) -> list[str]:
        if self.levels:
            unit = f" {self.unit}" if self.unit else ""
            return [f"{self.label}: {level} vs {self.levels[0]}{unit}" for level in self.levels[1:]]
        if self.log:
            return [f"{self.label} (log scale)"]
        return [f"{self.label} ({self.unit})" if self.unit else self.label]

    @property
    def band_names(self) -> list[str]:
        cuts = [as_text(float(cut)) for cut in self.bands]
        return [f"≤{cuts[0]}", *(f"{low}–{high}" for low, high in pairwise(cuts)), f">{cuts[-1]}"]

    def named_levels(self, cells: Cells) -> tuple[np.ndarray, list[str]]:
        """Each row's position (-1 if missing) in a list of level names, after banding and merging."""
        if self.bands and not cells.is_text:
            codes = np.where(cells.missing, -1, np.searchsorted(self.bands, cells.numbers))
            names = self.band_names
        else:
            codes, names = cells.levels.codes, cells.levels.texts
            if self.bands:
                bands = np.array(self.band_names)[np.searchsorted(self.bands, cells.level_numbers)]
                names = np.where(np.isnan(cells.level_numbers), names, bands).tolist()
        merged = {level_key(raw): level for raw, level in self.merged}
        return codes, [merged.get(level_key(name), name) for name in names] if merged else names

    def encode(self, cells: Cells) -> np.ndarray:
        """(n, terms) floats, NaN in rows whose value is missing or cannot be used."""
        cells = cells.without(self.missing_codes)
        if not self.levels:
            return self._number(cells)[:, None]
        position = self.level_positions(cells)
        x = (position[:, None] == np.arange(1, len(self.levels))).astype(float)
        x[position < 0] = np.nan
        return x

    def level_positions(self, cells: Cells) -> np.ndarray:
        """Each row's position in `levels`, or -1."""
        codes, names = self.named_levels(cells)
        known = {level_key(level): i for i, level in enumerate(self.levels)}
        if len(known) <= 2 and all(key in YES_NO for key in known):
            answers = {YES_NO[key]: i for key, i in known.items()}
            known = {key: answers.get(yes, -1) for key, yes in (YES_NO | {"1": 1, "0": 0}).items()} | known
        position = np.array([*(known.get(level_key(name), -1) for name in names), -1])[codes]
        return np.where(np.isinf(cells.numbers), -1, position) if self.bands else position

    def _number(self, cells: Cells) -> np.ndarray:
        numbers = cells.numbers
        if self.zero_one and cells.is_text:
            answers = cells.levels.spread((YES_NO.get(key, np.nan) for key in cells.levels.keys), np.nan)
            numbers = np.where(np.isnan(answers), numbers, answers)
        numbers = np.where(np.abs(numbers) < LARGEST_NUMBER, numbers, np.nan)
        if self.log:
            return np.log(np.where(numbers + self.log_shift > 0, numbers + self.log_shift, np.nan))
        return numbers

    def raw_number(self, term: Any) -> Any:
        """The number that the model sees as `term`."""
        return np.exp(term) - self.log_shift if self.log else term

    def explain(self, cells: Cells, position: int) -> str:
        """Why the value in this row, which is not missing, cannot be used."""
        value = f"'{self.name}' is {quoted([cells.text_at(position)])}"
        if not self.takes_number:
            return f"{value}, which is not one of its levels ({quoted(self.levels, 12)})"
        if self.log and abs(cells.subset(np.array([position])).numbers[0]) < LARGEST_NUMBER:
            return f"{value}, but its logarithm needs a value above {0 - self.log_shift:g}"
        return f"{value}, which is not a finite number"

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self) | {"merged": dict(self.merged)}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in fields.items()}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Covariate:
        try:
            covariate = cls(
                name=_checked(saved["name"], str),
                label=_checked(saved.get("label", ""), str),
                unit=_checked(saved.get("unit", ""), str),
                levels=tuple(_checked(level, str) for level in _checked(saved.get("levels", []), list)),
                log=_checked(saved.get("log", False), bool),
                log_shift=float(saved.get("log_shift", 0.0)),
                bands=tuple(float(cut) for cut in _checked(saved.get("bands", []), list)),
                merged=tuple((raw, _checked(level, str)) for raw, level in saved.get("merged", {}).items()),
                missing_codes=tuple(map(str, _checked(saved.get("missing_codes", []), list))),
                zero_one=_checked(saved.get("zero_one", False), bool),
            )
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise InputError("The description of a covariate is damaged.") from error
        if (
            len(set(map(level_key, covariate.levels))) < len(covariate.levels)
            or not all(map(math.isfinite, (*covariate.bands, covariate.log_shift)))
            or any(low >= high for low, high in pairwise(covariate.bands))
            or (covariate.bands and not covariate.levels)
        ):
            raise InputError(f"The description of the covariate '{covariate.name}' is damaged.")
        return covariate


def _checked(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}")
    return value


@dataclass(frozen=True)
class Encoding:
    """The covariates of a model, in the order of its terms."""

    covariates: tuple[Covariate, ...]

    def __post_init__(self) -> None:
        if len(self.terms) > MAX_TERMS:
            widest = max(self.covariates, key=lambda covariate: len(covariate.levels))
            cause = f" '{widest.name}' alone has {len(widest.levels):,} levels." if widest.levels else ""
            raise InputError(
                f"The model would have {len(self.terms):,} terms, and the limit is {MAX_TERMS}.{cause} "
                "Choose fewer covariates, or merge levels."
            )
        if len(set(self.terms)) < len(self.terms) or len(set(self.names)) < len(self.names):
            twice = {name for names in (self.terms, self.names) for name in names if names.count(name) > 1}
            raise InputError(f"{quoted(sorted(twice))} would be in the model twice.")

    @classmethod
    def numeric(cls, names: list[str]) -> Encoding:
        return cls(tuple(Covariate(name) for name in names))

    def __getitem__(self, name: str) -> Covariate:
        return self.covariates[self.names.index(name)]

    @cached_property
    def names(self) -> list[str]:
        return [covariate.name for covariate in self.covariates]

    @cached_property
    def terms(self) -> list[str]:
        return [term for covariate in self.covariates for term in covariate.terms]

    @cached_property
    def term_labels(self) -> list[str]:
        return [label for covariate in self.covariates for label in covariate.term_labels]

    @cached_property
    def slices(self) -> dict[str, slice]:
        slices, start = {}, 0
        for covariate in self.covariates:
            slices[covariate.name] = slice(start, start := start + len(covariate.terms))
        return slices

    def transform(self, patients: Patients) -> np.ndarray:
        """(n, p) floats from raw values. A missing or unusable value is an InputError."""
        table = as_table(patients)
        x, problems = self.encode(table)
        if problems:
            first = min(problems)
            who = "this patient" if len(table) == 1 else f"the patient in {row_name(table, first)}"
            others = f" {len(problems) - 1:,} more rows have a problem." if len(problems) > 1 else ""
            raise InputError(f"For {who}, {problems[first]}.{others}")
        return x

    def encode(self, patients: Patients, allow_missing: bool = False) -> tuple[np.ndarray, dict[int, str]]:
        """(n, p) floats, NaN where a value is missing or unusable, and the reason for each such row.

        Rows are counted by position. With `allow_missing`, a missing value is NaN but is not a problem.
        """
        table = as_table(patients)
        x = np.empty((len(table), len(self.terms)))
        problems: dict[int, str] = {}
        for covariate in self.covariates:
            column = find_column(table.columns, covariate.name)
            if column is None and not allow_missing:
                raise InputError(f"The covariate '{covariate.name}' is missing: there is no such column.")
            values = pd.Series(np.nan, table.index) if column is None else table[column]
            cells = Cells.of(values, covariate.has_dash).without(covariate.missing_codes)
            x[:, self.slices[covariate.name]] = block = covariate.encode(cells)
            failed = np.isnan(block[:, 0]) if block.shape[1] else covariate.level_positions(cells) < 0
            missing = cells.missing
            for row in np.flatnonzero(failed & ~missing if allow_missing else failed).tolist():
                reason = f"'{covariate.name}' is missing" if missing[row] else covariate.explain(cells, row)
                problems[row] = f"{problems[row]}; {reason}" if row in problems else reason
        return x, problems

    def to_dict(self) -> dict[str, Any]:
        return {"covariates": [covariate.to_dict() for covariate in self.covariates]}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Encoding:
        if not isinstance(saved, Mapping) or not isinstance(saved.get("covariates"), list):
            raise InputError("The list of covariates is damaged.")
        return cls(tuple(Covariate.from_dict(covariate) for covariate in saved["covariates"]))


def as_table(patients: Patients) -> pd.DataFrame:
    """A table from a table, one patient (dict or Series), a list of patients, or a dict of columns."""
    if isinstance(patients, pd.DataFrame):
        return patients
    if isinstance(patients, pd.Series):
        return pd.DataFrame([patients.to_dict()], index=[0 if patients.name is None else patients.name])
    if isinstance(patients, Mapping):
        several = any(pd.api.types.is_list_like(value) for value in patients.values())
        return pd.DataFrame(dict(patients) if several else [dict(patients)])
    if isinstance(patients, list) and all(isinstance(patient, Mapping) for patient in patients):
        return pd.DataFrame(patients)
    raise InputError("Give patients as a DataFrame with named columns, or one patient as a dict or Series.")

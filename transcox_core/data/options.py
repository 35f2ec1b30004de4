"""The keywords that say how tables are read and lined up."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import pandas as pd

from transcox_core.data.errors import quoted
from transcox_core.data.names import name_key

Filter = tuple[str, str, Any]


@dataclass(frozen=True)
class Reading:
    """How one table is read.

    `duration_col` is a column, or a pair of date columns. `columns` maps a source's column to the target's
    name for it. `recode` turns a source's codes into the target's, by column.
    `where` keeps the rows that pass every (column, operator, value).
    """

    duration_col: Any = None
    event_col: Any = None
    event_value: Any = None
    censored_value: Any = None
    competing_value: Any = None
    time_unit: str | None = None
    time_rounding: str | None = None
    day_first: bool | None = None
    where: Sequence[Filter] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    recode: Mapping[str, Mapping[Any, Any]] = field(default_factory=dict)
    name: str = "Target"


@dataclass(frozen=True)
class Recipe:
    """Which columns are covariates and how they are prepared, by the target's names, for every cohort."""

    covariates: Sequence[str] | None = None
    categorical: Sequence[str] = ()
    merge_levels: Mapping[str, Mapping[Any, Any]] = field(default_factory=dict)
    reference_levels: Mapping[str, Any] = field(default_factory=dict)
    missing_codes: Mapping[str, Any] = field(default_factory=dict)
    log: Sequence[str] = ()
    bands: Mapping[str, Sequence[float]] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    ignore_source_covariates: Sequence[str] = ()

    @property
    def transformed(self) -> list[str]:
        """The columns whose values some option changes."""
        listed = [*as_list(self.categorical), *as_list(self.log)]
        return [*listed, *self.merge_levels, *self.reference_levels, *self.bands]


_READING, _RECIPE = ([option.name for option in fields(group)] for group in (Reading, Recipe))


def sort_options(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any], Recipe]:
    """Keywords sorted into the target's reading, the sources' (those named source_...), and the recipe."""
    given = {name: value for name, value in options.items() if value is not None}
    target = {name: given.pop(name) for name in _READING if name in given}
    source = {name: given.pop(f"source_{name}") for name in _READING if f"source_{name}" in given}
    if unknown := [name for name in given if name not in _RECIPE]:
        known = [*_RECIPE, *_READING, *(f"source_{name}" for name in _READING)]
        raise TypeError(f"Unknown option {quoted(unknown)}. The options are {quoted(known, 40)}.")
    return target, source, Recipe(**given)


def as_list(value: Any) -> list[Any]:
    """A keyword that takes one value or several, as a list."""
    if value is None:
        return []
    return list(value) if pd.api.types.is_list_like(value) else [value]


def setting_for(settings: Mapping[Any, Any], name: Hashable, default: Any = None) -> Any:
    """A column's entry in a keyword's mapping, whatever the case and spacing of its name."""
    if not settings or name in settings:
        return settings.get(name, default)
    key = name_key(name)
    return next((value for column, value in settings.items() if name_key(column) == key), default)


def is_listed(names: Iterable[Any], name: Hashable) -> bool:
    return any(name_key(listed) == name_key(name) for listed in as_list(names))

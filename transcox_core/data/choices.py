"""Everything that a user chose about the tables, kept apart from them so that it can be used again."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from transcox_core.data.limits import LARGEST_NUMBER
from transcox_core.data.versioned_json import Record, read_document, write_document

KIND, VERSION = "choices", 1

Check = Callable[[Any], bool]


@dataclass
class TableChoices:
    """One table's file name, its `read_table` keywords, and its `Reading` fields."""

    file: str = ""
    file_options: dict[str, Any] = field(default_factory=dict)
    reading: dict[str, Any] = field(default_factory=dict)


@dataclass
class Choices:
    """`options` holds the keywords of `prepare_study` that concern all the cohorts."""

    target: TableChoices = field(default_factory=TableChoices)
    sources: list[TableChoices] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)

    def keywords(self) -> dict[str, Any]:
        """The arguments of `prepare_study`, or of a model's `fit`, other than the tables."""
        keywords = self.target.reading | self.options
        if len(self.sources) == 1 and "split" not in self.options:
            keywords |= {f"source_{name}": value for name, value in self.sources[0].reading.items()}
        elif self.sources:
            keywords["source_options"] = [source.reading for source in self.sources]
        return {name: value for name, value in keywords.items() if value is not None and value != {}}

    def python(self, fitter: str = "TransCoxFitter()") -> str:
        """A script that reads the files and fits `fitter` with these choices."""
        sources = [_reader_call(source) for source in self.sources]
        lines = [
            "from transcox_core import SourceSummary, TransCoxFitter, read_table",
            "",
            f"target = {_reader_call(self.target)}",
            f"sources = [{', '.join(sources)}]",
            f"model = {fitter}.fit(",
            "    target,",
            "    source=sources,",
            *(f"    {name}={value!r}," for name, value in self.keywords().items()),
            ")",
        ]
        return "\n".join(lines) + "\n"

    def to_json(self) -> str:
        return write_document(KIND, VERSION, asdict(self))

    @classmethod
    def from_json(cls, content: str | bytes) -> Choices:
        file = read_document(content, KIND, VERSION)
        sources = [_table_choices(source) for source in file.records("sources")]
        return cls(_table_choices(file.record("target")), sources, _checked(file.record("options"), _OPTIONS))


def _reader_call(table: TableChoices) -> str:
    if table.file.lower().endswith(".json"):
        return f"SourceSummary.load({table.file!r})"
    options = "".join(f", {name}={value!r}" for name, value in table.file_options.items())
    return f"read_table({table.file!r}{options})"


def _table_choices(record: Record) -> TableChoices:
    file_options = _checked(
        record.record("file_options"), {"sheet": _text, "decimal": _one_of(".", ","), "encoding": _text}
    )
    return TableChoices(record.text("file"), file_options, _checked(record.record("reading"), _READING))


def _checked(record: Record, checks: Mapping[str, Check]) -> dict[str, Any]:
    given = {name: value for name, value in record.fields.items() if value is not None}
    for name, value in given.items():
        record.require(name in checks and checks[name](value), name[:40], "a known choice of the right form")
    return given


def _text(value: Any) -> bool:
    return isinstance(value, str)


def _cell(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, int | float) and abs(value) < LARGEST_NUMBER)


def _one_of(*allowed: Any) -> Check:
    return lambda value: value in allowed


def _list(check: Check) -> Check:
    return lambda value: isinstance(value, list) and all(map(check, value))


def _some(check: Check) -> Check:
    return lambda value: check(value) or _list(check)(value)


def _row(*checks: Check) -> Check:
    return lambda value: (
        isinstance(value, list)
        and len(value) == len(checks)
        and all(check(item) for check, item in zip(checks, value, strict=True))
    )


def _mapping(check: Check) -> Check:
    return lambda value: isinstance(value, dict) and all(map(check, value.values()))


_READING = dict.fromkeys(("event_value", "censored_value", "competing_value"), _some(_cell)) | {
    "duration_col": lambda value: _text(value) or _row(_text, _text)(value),
    "event_col": _text,
    "time_unit": _text,
    "time_rounding": _text,
    "day_first": _one_of(True, False),
    "where": _list(_row(_text, _text, _some(_cell))),
    "columns": _mapping(_text),
    "recode": _mapping(_mapping(_cell)),
    "name": _text,
}
_OPTIONS = dict.fromkeys(("covariates", "categorical", "log", "ignore_source_covariates"), _list(_text)) | {
    "merge_levels": _mapping(_mapping(_cell)),
    "reference_levels": _mapping(_cell),
    "missing_codes": _mapping(_list(_cell)),
    "bands": _mapping(_list(_cell)),
    "labels": _mapping(_text),
    "units": _mapping(_text),
    "split": _row(_text, _some(_cell)),
    "outcome_name": _text,
    "hides_other_deaths": _one_of(True, False),
}

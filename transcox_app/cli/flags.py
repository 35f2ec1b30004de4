"""The flags that say how tables are read: one for each keyword of `prepare_study` and `read_table`."""

import argparse
import csv
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from transcox_core.data.choices import Choices, TableChoices
from transcox_core.data.errors import InputError, Question
from transcox_core.data.tables import read_table

_RENAMED = {"duration_col": "time", "event_col": "event"}


def _names(text: str) -> list[str]:
    return next(csv.reader([text], skipinitialspace=True), [])


def _yes_or_no(text: str) -> bool:
    if text not in ("yes", "no"):
        raise argparse.ArgumentTypeError("give yes or no")
    return text == "yes"


FILE_FLAGS: dict[str, dict[str, Any]] = {
    "sheet": {"metavar": "NAME", "help": "the workbook's sheet"},
    "decimal": {"metavar": "MARK", "help": "the decimal mark, '.' or ','"},
    "encoding": {"metavar": "NAME", "help": "for text that is not Unicode or Western, such as cp1250"},
    "value_labels": {"metavar": "FILE", "help": "a SAS format catalogue"},
}
_TABLE_FLAGS: dict[str, dict[str, Any]] = {
    "duration_col": {"metavar": "COLUMN", "help": "the follow-up time"},
    "dates": {"nargs": 2, "metavar": ("START", "END"), "help": "take the follow-up from two date columns"},
    "event_col": {"metavar": "COLUMN", "help": "the outcome"},
    "event_value": {"metavar": "VALUE", "help": "a value that is the event; repeat for several"},
    "censored_value": {"metavar": "VALUE", "help": "a value that is censored; repeat for several"},
    "competing_value": {
        "metavar": "VALUE",
        "help": "a value that is a death from another cause; '' for none",
    },
    "time_unit": {"metavar": "UNIT", "help": "days, weeks, months or years"},
    "time_rounding": {"metavar": "HOW", "help": "for times in whole units: up, down, nearest or visits"},
    "day_first": {
        "nargs": "?",
        "const": True,
        "type": _yes_or_no,
        "metavar": "yes|no",
        "help": "whether 01/02 is 1 February",
    },
    "where": {
        "nargs": 3,
        "metavar": ("COLUMN", "OPERATOR", "VALUE"),
        "help": "keep rows, as in: nodes '>' 0",
    },
    **FILE_FLAGS,
}
_LISTS = {
    "covariates": "by default, the suitable columns that the cohorts share",
    "categorical": "numeric codes to treat as categories",
    "log": "numbers to take the logarithm of",
    "ignore_source_covariates": "covariates of a source summary to go on without",
}
_BY_COLUMN = {
    "missing_codes": (("VALUE",), "count a value, such as 999, as missing"),
    "merge_levels": (("VALUE", "LEVEL"), "count a value as another level"),
    "reference_levels": (("LEVEL",), "choose the reference level"),
    "bands": (("CUTS",), "cut a number into bands, as in: size 20,50"),
    "labels": (("LABEL",), "name a covariate for display"),
    "units": (("UNIT",), "give a covariate's unit"),
}


def refuse_overwriting(output: str | None, inputs: Iterable[str | None]) -> None:
    if output and any(Path(output).resolve() == Path(file).resolve() for file in inputs if file):
        raise InputError(f"--output would overwrite '{output}', which is being read.")


def add_file_flags(parser: argparse.ArgumentParser, prefix: str = "") -> None:
    """The flags for one file. With a prefix such as "target_", they are --target-sheet and so on."""
    for keyword, settings in FILE_FLAGS.items():
        purpose = f"as {flag_for(keyword)}" if prefix else settings["help"]
        parser.add_argument(flag_for(prefix + keyword), metavar=settings["metavar"], help=purpose)


def read_flagged(file: str, parsed: argparse.Namespace, prefix: str = "") -> pd.DataFrame:
    with questions_prefixed(prefix):
        return read_table(file, **{keyword: getattr(parsed, prefix + keyword) for keyword in FILE_FLAGS})


@contextmanager
def questions_prefixed(prefix: str) -> Iterator[None]:
    """Makes a question about one of several files name that file's flag."""
    try:
        yield
    except Question as question:
        raise Question(question.problem, prefix + question.argument) from None


def flag_for(keyword: str) -> str:
    prefix = "source_" if keyword.startswith("source_") else ""
    name = keyword.removeprefix(prefix)
    return f"--{prefix}{_RENAMED.get(name, name)}".replace("_", "-")


class _InOrder(argparse.Action):
    """Keeps flags in the order given, since a --source-... flag belongs to the --source before it."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: str | None = None) -> None:
        namespace.given = [*namespace.given, (self.dest, values)]


def add_reading_flags(parser: argparse.ArgumentParser, with_sources: bool) -> None:
    parser.set_defaults(given=[])
    parser.add_argument(
        "--choices", metavar="FILE", help="choices saved from the Data page; flags override them"
    )

    def add(group: Any, keyword: str, **settings: Any) -> None:
        group.add_argument(flag_for(keyword), dest=keyword, action=_InOrder, **settings)

    group = parser.add_argument_group("reading the table")
    for keyword, settings in _TABLE_FLAGS.items():
        add(group, keyword, **settings)
    add(group, "outcome_name", metavar="NAME", help="what the event is called, such as 'recurrence or death'")
    add(group, "hides_other_deaths", **_TABLE_FLAGS["day_first"] | {"help": "other deaths count as censored"})
    group = parser.add_argument_group("covariates")
    for keyword, purpose in _LISTS.items():
        add(group, keyword, type=_names, metavar="A,B", help=purpose)
    for keyword, (values, purpose) in _BY_COLUMN.items():
        add(group, keyword, nargs=1 + len(values), metavar=("COLUMN", *values), help=purpose)
    if with_sources:
        group = parser.add_argument_group(
            "sources", "Each --source-... flag applies to the --source before it."
        )
        add(group, "source", metavar="FILE", help="a table or a summary file; repeat for several")
        add(
            group,
            "split",
            nargs=2,
            metavar=("COLUMN", "A,B"),
            help="these rows are the target, the rest a source",
        )
        add(group, "source_columns", nargs=2, metavar=("ITS", "TARGET'S"), help="match two column names")
        add(group, "source_recode", nargs=3, metavar=("COLUMN", "ITS", "TARGET'S"), help="match two codes")
        for keyword, settings in _TABLE_FLAGS.items():
            add(group, f"source_{keyword}", **settings | {"help": f"as {flag_for(keyword)}"})


def apply_flags(choices: Choices, given: list[tuple[str, Any]]) -> Choices:
    """`choices` with the flags applied, and with one source for each --source."""
    files = [value for keyword, value in given if keyword == "source"]
    choices.sources = [*choices.sources, *(TableChoices() for _ in files)][: len(files)]
    for source, file in zip(choices.sources, files, strict=True):
        source.file = file
    number, seen = -1, set()
    for keyword, value in given:
        if keyword == "source":
            number += 1
            continue
        name = keyword.removeprefix("source_")
        if name != keyword and not files:
            raise InputError(f"{flag_for(keyword)} needs a --source.")
        table = choices.target if name == keyword else choices.sources[max(number, 0)]
        place = (keyword, id(table))
        _set(_settings_of(name, table, choices), name, value, repeated=place in seen)
        seen.add(place)
    return choices


def _settings_of(name: str, table: TableChoices, choices: Choices) -> dict[str, Any]:
    if name in FILE_FLAGS:
        return table.file_options
    return table.reading if name in (*_TABLE_FLAGS, "columns", "recode") else choices.options


def _set(settings: dict[str, Any], name: str, value: Any, repeated: bool) -> None:
    earlier = settings[name] if repeated and name in settings else []
    if name in _LISTS:
        settings[name] = [*earlier, *value]
    elif name == "where" and value[1] in ("in", "not in"):
        settings[name] = [*earlier, [*value[:2], _names(value[2])]]
    elif name == "where" or name.endswith("_value"):
        settings[name] = [*earlier, value]
    elif name in ("merge_levels", "recode"):
        settings.setdefault(name, {}).setdefault(value[0], {})[value[1]] = value[2]
    elif name == "missing_codes":
        settings.setdefault(name, {}).setdefault(value[0], []).append(value[1])
    elif name in (*_BY_COLUMN, "columns"):
        settings.setdefault(name, {})[value[0]] = _names(value[1]) if name == "bands" else value[1]
    elif name == "split":
        settings[name] = [value[0], _names(value[1])]
    else:
        settings["duration_col" if name == "dates" else name] = value

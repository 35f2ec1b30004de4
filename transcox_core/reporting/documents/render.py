"""Filling in a template. Every value is escaped, unless the template marks it as safe."""

from datetime import date
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from transcox_core.reporting.bedside.wording import NOT_A_DEVICE
from transcox_core.reporting.model_text import cohort_words


def render(template: str, **values: Any) -> str:
    shared = {
        "today": date.today().isoformat(),
        "not_a_device": NOT_A_DEVICE,
        "version": installed("transcox"),
    }
    return _environment().get_template(template).render(shared | values)


def installed(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:
        return "(from a checkout)"


@cache
def _environment() -> Environment:
    loader = PackageLoader(__package__)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["cohort_words"] = cohort_words
    return environment

"""A fitted model as a JSON file with no patient's row or event time. docs/models.md describes the fields."""

import hashlib
import json
from typing import Any

import numpy as np
import pandas as pd

from transcox_core.data.versioned_json import Record, read_document, write_document
from transcox_core.models.bedside.causes import Causes
from transcox_core.models.bedside.setting_fields import read_setting, setting_fields
from transcox_core.models.bedside.shareable import Shareable
from transcox_core.models.penalized import Penalties
from transcox_core.models.risk_model import CauseModel
from transcox_core.models.transcox import TransCoxFitter
from transcox_core.numerics.hazards import HazardModel, Uncertainty

KIND, VERSION = "model", 1
MOST_CELLS, MOST_UNCERTAINTIES = 500, 4
SHORTEST_FOLLOW_UP = 1e-100


def write_model(model: TransCoxFitter) -> str:
    """The file's text."""
    causes, follow_up, grid_error = model.shareable_
    penalties = model.penalties_
    fields = {
        "time_unit": model.time_unit_,
        "follow_up": follow_up,
        "encoding": model.encoding_.to_dict(),
        "terms": model.encoding_.terms,
        "as_published": model.as_published,
        "penalties": penalties and {n: None if np.isinf(v) else v for n, v in penalties._asdict().items()},
        "grid_error": grid_error,
        "objective": model.objective_,
        "sources": [{"name": name, "weight": weight} for name, weight in model.source_weights_.items()],
        "source_coefficients": model.source_params_.to_numpy(),
        "differs": model.differs_.fillna(-1).to_numpy(),
        "causes": [_cause_fields(cause) for cause in causes.models],
        "setting": setting_fields(model.setting_),
    }
    return write_document(KIND, VERSION, fields | {"checksum": checksum(fields)})


def checksum(fields: dict[str, Any]) -> str:
    """Catches a changed digit, which no other check could. Layout and the order of fields do not count."""
    content = {name: value for name, value in fields.items() if name not in ("format", "version", "checksum")}
    plain = json.loads(json.dumps(content, default=lambda array: array.tolist()), parse_int=float)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


def _cause_fields(cause: CauseModel) -> dict[str, Any]:
    def hazards(model: HazardModel) -> dict[str, Any]:
        named = {name: getattr(model, name) for name in ("coefficients", "centre", "times")}
        return named | {"cumulative_hazard": model.cumulative}

    doubts = [
        hazards(each.model) | {"covariance": each.covariance, "z": each.z} for each in cause.uncertainties
    ]
    return hazards(cause.estimate) | {"uncertainties": doubts}


def read_model(content: str | bytes) -> TransCoxFitter:
    """The model in a file's content. A damaged or newer file is an InputError."""
    file = read_document(content, KIND, VERSION)
    encoding, unit = file.encoding(), file.time_unit()
    terms = len(encoding.terms)
    follow_up, records = file.number("follow_up"), file.records("causes")
    file.require(1 <= len(records) <= 2, "causes", "the event, and at most one competing cause")
    causes = Causes(tuple(_read_cause(record, terms, follow_up) for record in records))
    penalties = _read_penalties(file.record("penalties")) if file.has("penalties") else None

    model, published = None, file.flag("as_published")
    for cause in reversed(causes.models):
        eta, xi, drift = penalties or (None, None, None)
        competing, model = model, TransCoxFitter(eta, xi, None if published else drift, published)
        model.encoding_, model.time_unit_, model.follow_up_ = encoding, unit, follow_up
        model.cause_, model.hazards_, model.competing_ = cause, cause.estimate, competing
    assert model is not None
    model.penalties_ = penalties
    model.shareable_ = Shareable(causes, follow_up, file.number("grid_error"))
    model.setting_ = read_setting(file.record("setting"), encoding, len(records))
    _read_borrowing(file, model)
    file.require(_is_intact(file), "checksum", "that of the contents, which have changed since saving")
    return model


def _is_intact(file: Record) -> bool:
    try:
        return file.text("checksum") == checksum(file.fields)
    except RecursionError:
        return False


def _read_borrowing(file: Record, model: TransCoxFitter) -> None:
    index = pd.Index(model.encoding_.terms, name="covariate")
    differs, sources = file.array("differs", index.shape), file.records("sources")
    model.objective_ = file.number("objective")
    model.source_params_ = pd.Series(file.array("source_coefficients", index.shape), index, name="source")
    model.differs_ = pd.Series(np.where(differs < 0, np.nan, differs), index, name="differs")
    model.source_weights_ = pd.Series(
        [source.number("weight") for source in sources],
        [source.text("name") for source in sources],
        float,
        "weight",
    )


def _read_penalties(record: Record) -> Penalties:
    return Penalties(*(record.number(name) if record.has(name) else np.inf for name in Penalties._fields))


def _read_cause(record: Record, terms: int, follow_up: float) -> CauseModel:
    doubts = record.records("uncertainties")
    record.require(
        1 <= len(doubts) <= MOST_UNCERTAINTIES, "uncertainties", f"1 to {MOST_UNCERTAINTIES} objects"
    )
    return CauseModel(
        _read_hazards(record, terms, follow_up),
        tuple(_read_uncertainty(each, terms, follow_up) for each in doubts),
    )


def _read_uncertainty(record: Record, terms: int, follow_up: float) -> Uncertainty:
    model, z = _read_hazards(record, terms, follow_up), record.number("z")
    record.require(0 < z < 10, "z", "between 0 and 10")
    return Uncertainty(model, record.covariance("covariance", terms + len(model.times)), z)


def _read_hazards(record: Record, terms: int, follow_up: float) -> HazardModel:
    times = record.array("times")
    record.require(len(times) <= MOST_CELLS, "times", f"at most {MOST_CELLS} numbers")
    rising = (np.diff(times, prepend=0) > 0).all() and times[-1] == follow_up > SHORTEST_FOLLOW_UP
    record.require(rising, "times", "positive and increasing, up to 'follow_up'")
    cumulative = record.array("cumulative_hazard", times.shape)
    record.require((np.diff(cumulative, prepend=0) >= 0).all(), "cumulative_hazard", "rising from 0")
    return HazardModel(
        record.array("coefficients", (terms,)), record.array("centre", (terms,)), times, cumulative
    )

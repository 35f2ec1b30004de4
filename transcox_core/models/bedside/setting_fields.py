"""The `setting` field of a model file: the target's aggregates."""

from typing import Any

import numpy as np

from transcox_core.data.cohort import Outcome
from transcox_core.data.encoding import Covariate, Encoding
from transcox_core.data.versioned_json import Record
from transcox_core.models.bedside.case_mix import CaseMix
from transcox_core.models.bedside.inputs import Input
from transcox_core.models.bedside.setting import Setting
from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.hazards import LARGEST_SCORE

LONGEST_LIST = 500


def setting_fields(setting: Setting) -> dict[str, Any]:
    case_mix = setting.case_mix
    return {
        "name": setting.name,
        "events": setting.events,
        "outcome": setting.outcome.name,
        "hides_other_deaths": bool(setting.outcome.hides_other_deaths),
        "round_times": setting.round_times,
        "followed": setting.followed,
        "risk_groups": setting.risk_groups,
        "inputs": [
            {name: getattr(each, name) for name in ("counts", "means", "limits", "typical")}
            for each in case_mix.inputs
        ],
        "covariance": case_mix.covariance,
        "exclusive": [{"one": one, "other": other} for one, other in case_mix.exclusive],
    }


def read_setting(record: Record, encoding: Encoding, causes: int) -> Setting:
    times = record.array("round_times")
    record.require(times[0] == 0 and (np.diff(times) > 0).all(), "round_times", "increasing from 0")
    followed, groups = _counts(record, "followed"), record.array("risk_groups", (causes, None))
    record.require(len(followed) == len(times), "followed", "a count for each of 'round_times'")
    usable = groups.shape[1] <= LONGEST_LIST and np.abs(groups).max() <= LARGEST_SCORE + 1
    record.require(usable, "risk_groups", f"at most {LONGEST_LIST} log relative hazards")
    outcome = Outcome(record.text("outcome"), hides_other_deaths=record.flag("hides_other_deaths"))
    case_mix = _read_case_mix(record, encoding)
    return Setting(record.text("name"), record.count("events"), outcome, case_mix, times, followed, groups)


def _read_case_mix(record: Record, encoding: Encoding) -> CaseMix:
    records, terms = record.records("inputs"), len(encoding.terms)
    record.require(len(records) == len(encoding.covariates), "inputs", "one object for each covariate")
    inputs = tuple(map(_read_input, records, encoding.covariates))
    pairs = {(pair.count("one"), pair.count("other")) for pair in record.records("exclusive")}
    record.require(all(one < other < terms for one, other in pairs), "exclusive", "pairs of terms' positions")
    case_mix = CaseMix(encoding, inputs, record.covariance("covariance", terms), tuple(sorted(pairs)))
    record.require(not encoding.encode(case_mix.typical)[1], "inputs", "typical values that the model takes")
    return case_mix


def _read_input(record: Record, covariate: Covariate) -> Input:
    counts, limits = _counts(record, "counts"), None
    means = record.array("means", counts.shape) if record.has("means") else None
    if means is None:
        record.require(len(counts) == (len(covariate.levels) or 2), "counts", "a count for each level")
    else:
        usable = not covariate.levels and counts.all() and (np.diff(means) >= 0).all()
        record.require(usable, "means", "null for levels, and otherwise rising, of groups that hold patients")
    if record.has("limits") or not covariate.levels:
        low, high = record.array("limits", (2,)).tolist()
        record.require(
            low <= high and covariate.takes_number, "limits", "a number's lowest and highest value"
        )
        limits = (low, high)
    typical = record.number("typical") if limits else record.text("typical")
    each = Input(covariate, counts, means, limits, typical)
    choices = (0, 1) if each.is_flag else covariate.levels
    record.require((limits and not each.is_flag) or typical in choices, "typical", "one of the levels")
    return each


def _counts(record: Record, name: str) -> Floats:
    counts = record.array(name)
    whole = ((counts >= 0) & (counts < 1e12) & (counts % 1 == 0)).all()
    record.require(whole and counts.any() and len(counts) <= LONGEST_LIST, name, "counts of patients")
    return counts

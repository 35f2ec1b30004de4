"""The report's tables. The full model is given as it is saved: on a grid that holds no event time."""

from typing import Any

import numpy as np
import pandas as pd

from transcox_core.data.encoding import Covariate
from transcox_core.data.spelling import as_text
from transcox_core.models.bedside.causes import event_risk
from transcox_core.models.risk_model import CauseModel
from transcox_core.models.study import Study
from transcox_core.models.transcox import TransCoxFitter
from transcox_core.reporting.bedside.wording import Wording, input_label, value_words
from transcox_core.reporting.text import MISSING, format_number, format_percent


def flow_table(study: Study, words: Wording) -> pd.DataFrame:
    """A column for each cohort, those that came as summaries included."""
    cohorts, columns = (study.target, *study.source_cohorts), []
    reasons = dict.fromkeys(reason for cohort in cohorts for reason, _ in cohort.flow.left_out)
    competes = any(cohort.competing is not None for cohort in cohorts)
    for cohort in cohorts:
        left_out = dict(cohort.flow.left_out)
        counts = {"Rows read": cohort.flow.read} | {
            f"Left out: {why}": left_out.get(why, 0) for why in reasons
        }
        counts |= {"Patients used": len(cohort), "Events": cohort.events}
        if competes and cohort.competing is not None:
            counts["Deaths from other causes"] = int(cohort.competing.sum())
        texts = {name: f"{count:,}" for name, count in counts.items()}
        texts["Median time observed"] = words.span(float(np.median(cohort.time)), 2)
        columns.append(pd.Series(texts, name=cohort.name))
    for source in study.sources:
        if source.name not in [cohort.name for cohort in study.source_cohorts]:
            known = {"Patients used": source.patients, "Events": source.effects.events}
            texts = {name: f"{count:,}" for name, count in known.items() if count}
            columns.append(pd.Series(texts, name=f"{source.name} (summary)", dtype=object))
    return pd.concat(columns, axis=1).fillna(MISSING).reset_index(names=" ")


def predictor_table(model: TransCoxFitter) -> pd.DataFrame:
    rows = [
        (input_label(each), " to ".join(map(as_text, each.limits or ())), _handling(each.covariate))
        for each in model.setting_.case_mix.inputs
    ]
    return pd.DataFrame(
        rows, columns=["Predictor", "Range in the cohorts, rounded", "How the model takes it"]
    )


def _handling(covariate: Covariate) -> str:
    if covariate.levels:
        reference, *others = covariate.levels
        bands = "Bands that include their upper end: " if covariate.bands else "Levels: "
        parts = [bands + ", ".join([f"{reference} (reference)", *others])]
    else:
        parts = [f"As {_logarithm(covariate)}" if covariate.log else "As a number"]
    parts += [f"{raw} counts as {level}" for raw, level in covariate.merged]
    parts += [f"{code} counts as missing" for code in covariate.missing_codes]
    return "; ".join(parts)


def _logarithm(covariate: Covariate) -> str:
    return (
        f"ln({covariate.label} + {covariate.log_shift:g})"
        if covariate.log_shift
        else f"ln({covariate.label})"
    )


def _term_definitions(covariate: Covariate) -> list[str]:
    if covariate.levels:
        return [f"1 if {covariate.label} is {level}, else 0" for level in covariate.levels[1:]]
    return [_logarithm(covariate)] if covariate.log else covariate.term_labels


def coefficient_rows(model: TransCoxFitter, cause: CauseModel) -> pd.DataFrame:
    hazards = cause.estimate
    ratios = np.exp(np.clip([hazards.coefficients, *cause.coefficient_interval()], -300, 300)).T
    columns = {
        "Term, x": [
            text for covariate in model.encoding_.covariates for text in _term_definitions(covariate)
        ],
        "Coefficient, β": [f"{value:.6g}" for value in hazards.coefficients],
        "Centre, c": [f"{value:.9g}" for value in hazards.centre],
        "Hazard ratio per unit (95% interval)": [_ratio(*row) for row in ratios],
    }
    return pd.DataFrame(columns)


def _ratio(ratio: float, lower: float, upper: float) -> str:
    """With digits enough to tell the ends apart."""
    digits = int(np.clip(2 - np.floor(np.log10(max(upper / lower - 1, 1e-9))), 3, 9))
    return "{} ({} to {})".format(*(format_number(value, digits) for value in (ratio, lower, upper)))


def baseline_table(model: TransCoxFitter, words: Wording, horizon: float) -> pd.DataFrame:
    """At the grid's knots, between which it is straight, and at the times that a reader will look for."""
    causes, end, _ = model.shareable_
    wanted = np.append(words.round_horizons, horizon)
    times = np.unique(
        np.concatenate([wanted[wanted <= end], *(hazards.times for hazards in causes.estimates)])
    )
    names = ("H(t)", "G(t)")
    columns = {f"t ({words.axis.unit or 'unit of the data'})": [f"{t:.6g}" for t in words.axis.shown(times)]}
    for name, hazards in zip(names, causes.estimates, strict=False):
        columns[name] = [f"{value:.6g}" for value in hazards.baseline(times)]
    return pd.DataFrame(columns).drop_duplicates(next(iter(columns)), ignore_index=True)


def worked_example(model: TransCoxFitter, words: Wording, horizon: float) -> dict[str, Any]:
    case_mix, estimates, times = (
        model.setting_.case_mix,
        model.shareable_.causes.estimates,
        np.array([horizon]),
    )
    x = case_mix.typical_row
    return {
        "patient": "; ".join(f"{i.covariate.label} {value_words(i, i.typical)}" for i in case_mix.inputs),
        "scores": [f"{(x - hazards.centre) @ hazards.coefficients:.4f}" for hazards in estimates],
        "baseline": f"{estimates[0].baseline(times)[0]:.6g}",
        "risk": format_percent(float(event_risk(estimates, x[None], times)[0, 0]), 1),
    }


def borrowing_table(model: TransCoxFitter) -> pd.DataFrame:
    columns = {
        "Term": model.encoding_.term_labels,
        "Source's coefficient": [format_number(value) for value in model.source_params_],
        "Local difference, η": [format_number(value, 2) for value in model.eta_],
        "Coefficient here": [format_number(value) for value in model.params_],
        "Chance that it differs": [format_percent(chance) for chance in model.differs_],
    }
    return pd.DataFrame(columns)

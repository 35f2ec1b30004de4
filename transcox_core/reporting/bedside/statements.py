"""What is said of one patient, as plain text."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from transcox_core.data.errors import InputError
from transcox_core.evaluation.verdict import FEWEST_EVENTS
from transcox_core.models.base import Fitter
from transcox_core.models.bedside.causes import Estimate
from transcox_core.models.bedside.explanation import Explanation
from transcox_core.models.bedside.prognosis import Prognosis
from transcox_core.models.cox import SourceCoxFitter
from transcox_core.numerics.arrays import Floats
from transcox_core.reporting.bedside.wording import Wording, percent_interval, risk_percent, value_words
from transcox_core.reporting.model_text import penalty_words
from transcox_core.reporting.theme import STYLES
from transcox_core.reporting.validation_text import listed

# Other models of the same study by their key in STYLES, or why one could not be fitted.
Comparators = Mapping[str, Fitter | InputError]


class Group(NamedTuple):
    kind: str  # free, event or competing
    size: int
    words: str


class Answer(NamedTuple):
    headline: str
    detail: str
    groups: list[Group]  # of a hundred patients


def answer(patient: Prognosis, words: Wording, horizon: float, after: float = 0.0) -> Answer:
    risk, when = patient.risk(horizon, after=after).at(0), words.when(horizon)
    events = round(100 * float(risk.value))
    groups = [Group("free", 100 - events, words.free), Group("event", events, words.had)]
    detail = f"{words.risk} by {when}: {percent_interval(risk)}."
    if words.competes:
        other = patient.risk(horizon, "competing", after).at(0)
        deaths = min(round(100 * float(other.value)), 100 - events)
        groups[0] = Group("free", 100 - events - deaths, words.free)
        groups.append(Group("competing", deaths, "have died of another cause"))
        detail += f" Risk of dying of another cause first: {percent_interval(other)}."
    who = f"patients like this, having come through {words.span(after)}," if after else "patients like this"
    if words.leads_with_risk:
        headline = _of_a_hundred(risk, f"{who} {words.had} by {when}{words.proviso}")
    else:
        headline = _of_a_hundred(risk.complement, f"{who} {words.free} at {when}")
    return Answer(headline, detail, groups)


def _of_a_hundred(chance: Estimate, what: str) -> str:
    count, lower, upper = (round(100 * float(part)) for part in chance)
    lead = {0: "Fewer than 1", 100: "More than 99"}.get(count, f"About {count}")
    return f"{lead} of 100 {what} (likely between {min(lower, 99)} and {max(upper, 1)})"


def cautions(patient: Prognosis, words: Wording, horizon: float) -> list[str]:
    """What to know before trusting the answer."""
    return [*patient_cautions(patient, horizon), *model_cautions(words, horizon)]


def patient_cautions(patient: Prognosis, horizon: float, besides: Prognosis | None = None) -> list[str]:
    found = [
        f"{caution[0].upper()}{caution[1:]}, so this risk is an extrapolation."
        for caution in patient.cautions
        if not (besides and caution in besides.cautions)
    ]
    if patient.unknown and not (besides and patient.unknown == besides.unknown):
        labels = [patient.model.encoding_[name].label for name in patient.unknown]
        names = listed(labels if len(labels) <= 6 else [*labels[:5], f"{len(labels) - 5} more"])
        low, high = map(risk_percent, patient.risk_range(horizon))
        spread = f" Knowing more would probably put it between {low} and {high}." if low != high else ""
        averaged = "The risk is averaged over the likely values, given the other inputs."
        found.append(f"Unknown: {names}. {averaged}{spread}")
    return found


def model_cautions(words: Wording, horizon: float) -> list[str]:
    model, setting, found = words.model, words.setting, []
    if setting.few_at_risk(horizon):
        found.append(
            f"Few patients at risk: about {setting.at_risk(horizon)} of the {setting.patients:,} local "
            f"patients were followed to {words.when(horizon)}."
        )
    if setting.events < FEWEST_EVENTS:
        found.append(
            f"Few events: only {setting.events} of the local patients had one, too few to test this risk."
        )
    if model.penalties_ is not None:
        how = "the method as published" if model.as_published else "adopted penalties"
        found.append(f"This uses {how} ({penalty_words(model.penalties_)}), not the automatic fit.")
    return found


def compared_risks(
    patient: Prognosis, comparators: Comparators, times: Floats
) -> tuple[dict[str, Floats], list[str]]:
    """Each comparator's risks, NaN past its own follow-up; and why any has none."""
    risks, absent = {}, []
    for key, model in comparators.items():
        try:
            if isinstance(model, InputError):
                raise InputError(str(model))
            known = times <= _last_time(model)
            known[0] = True  # so that a model with nothing to give says why
            risks[key] = np.full(len(times), np.nan)
            risks[key][known] = patient.risk_under(model, times[known])
        except InputError as error:
            risks.pop(key, None)
            absent.append(f"{STYLES[key].label} is not shown. {error}")
    return risks, absent


def _last_time(model: Fitter) -> float:
    fits = [fit for fit in (model, model.competing_) if isinstance(fit, SourceCoxFitter)]
    return min((fit.source_follow_up_ or 0.0 for fit in fits), default=np.inf)


def horizon_table(
    patient: Prognosis, words: Wording, horizon: float, comparators: Comparators
) -> pd.DataFrame:
    """The risk at round times and at the horizon."""
    times = words.round_horizons
    times = np.union1d(times[~np.isclose(times, horizon, atol=0)], [horizon])
    columns = {
        "By": [words.when(time) for time in times],
        "Risk (95% interval)": _intervals(patient.risk(times)),
    }
    if words.competes:
        columns["Death from another cause"] = _intervals(patient.risk(times, "competing"))
    for key, risks in compared_risks(patient, comparators, times)[0].items():
        columns[STYLES[key].label] = [risk_percent(risk) for risk in risks]
    setting = words.setting
    columns["Patients followed"] = [
        f"{setting.at_risk(t):,}" + " (few)" * setting.few_at_risk(t) for t in times
    ]
    return pd.DataFrame(columns)


def _intervals(risks: Estimate) -> list[str]:
    return [percent_interval(risks.at(position)) for position in range(len(risks.value))]


def survival_times(patient: Prognosis, words: Wording, horizon: float) -> list[str]:
    """The median and the restricted mean, each as a sentence."""

    def span(time: Floats) -> str:
        return words.span(float(time), 2 + int(time >= 10 * words.axis.scale))

    def likely(times: Estimate) -> str:
        if np.isinf(times.upper):
            return f" (likely over {span(times.lower)})" if np.isfinite(times.lower) else ""
        return f" (likely {span(times.lower).partition(' ')[0]} to {span(times.upper)})"

    median, mean = patient.median(), patient.restricted_mean(horizon)
    middle = (
        span(median.value)
        if np.isfinite(median.value)
        else f"not reached by {words.end}, when follow-up ends"
    )
    return [
        f"Median time {words.state}{words.proviso}: {middle}{likely(median)}.",
        f"Restricted mean: of the first {words.span(horizon)}, such patients spend on average "
        f"{span(mean.value)} {words.state}{words.proviso}{likely(mean)}.",
    ]


def standing_sentence(explanation: Explanation, words: Wording, horizon: float) -> str:
    below = round(100 * explanation.share_below)
    rank = {0: "lower than nearly all", 100: "higher than nearly all"}.get(
        below, f"higher than about {below} of 100"
    )
    own, typical = map(risk_percent, (explanation.risk, explanation.typical_risk))
    return (
        f"This patient's risk by {words.when(horizon)} is {own}, {rank} local patients. "
        f"A typical local patient's is {typical}."
    )


def typical_sentence(words: Wording) -> str:
    values = (f"{i.covariate.label} {value_words(i, i.typical)}" for i in words.setting.case_mix.inputs)
    return f"The typical patient has each number's median and each commonest level: {'; '.join(values)}."


def batch_sentence(problems: pd.Series, words: Wording) -> str:
    scored = int((problems == "").sum())
    rest = " The others keep their place, with the reason." if scored < len(problems) else ""
    allowing = ", allowing for deaths from other causes" if words.competes else ""
    return (
        f"Scored {scored:,} of {len(problems):,} rows.{rest} "
        f"Each risk is the chance of {words.name}{allowing}{words.proviso}; the file gives it from 0 to 1."
    )

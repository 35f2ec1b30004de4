"""What a Trans-Cox fit borrowed and what differs, in plain words. Users' text in it is not yet escaped."""

from collections.abc import Iterable, Sequence

import numpy as np

from transcox_core.evaluation.verdict import FEWEST_EVENTS
from transcox_core.models.penalized import Penalties
from transcox_core.models.transcox import TransCoxFitter
from transcox_core.reporting.text import format_number, format_percent

PROBABLY_DIFFERS = 0.5
# Below this total weight, it is unclear whether any source suits the target.
DOUBTFUL = 0.6
_UNNAMED = {"Target": "the local cohort", "Source": "the source", "Published model": "the published model"}


def borrowing_sentences(model: TransCoxFitter) -> list[str]:
    """The automatic fit's findings: the effects, the baseline, then what could not be compared."""
    return list(filter(None, [*_effects(model), _baseline(model), _few_events(model), *_uncompared(model)]))


def penalty_value(penalty: float) -> str:
    return "∞" if np.isinf(penalty) else format_number(penalty)


def penalty_words(penalties: Penalties) -> str:
    eta, xi, drift = map(penalty_value, penalties)
    return f"effects λη = {eta}, baseline jumps λξ = {xi}, baseline drift λθ = {drift}"


def cohort_words(name: object) -> str:
    """A cohort's or a source's name inside a sentence."""
    return _UNNAMED.get(str(name), str(name))


def _effects(model: TransCoxFitter) -> list[str]:
    weights, differs = model.source_weights_, model.differs_.to_numpy()
    names = _sources(weights.index[weights >= weights.max() / 4])
    if not model.source_was_useful_:
        return [
            f"The effects in {_sources(weights.index)} were of no use: they do not match yours.",
            "Your cohort's own are used instead.",
        ]
    compared, different = ~np.isnan(differs), differs >= PROBABLY_DIFFERS
    same, total = int((compared & ~different).sum()), int(compared.sum())
    if not different.any():
        sentences = [f"Every shared effect is borrowed from {names}: none clearly differs here."]
    else:
        verb = "differs" if different.sum() == 1 else "differ"
        borrowed = (
            f"{same} of {total} effects are borrowed from {names}."
            if same
            else f"Little is borrowed from {names}."
        )
        sentences = [borrowed, f"Probably {verb} here: {_terms(model, different)}."]
    if weights.sum() < DOUBTFUL:
        sentences.append(
            "It is unclear whether the source suits your cohort at all, so the fit borrows cautiously."
        )
    if len(weights) > 1 and (unused := weights.index[weights < 0.05]).size:
        sentences.append(f"{_sources(unused)} added nothing.")
    return sentences


def _baseline(model: TransCoxFitter) -> str:
    fit = model.transfer_.automatic
    found = fit.differences
    if np.isnan(found.level):
        return "No source has a baseline risk, so that comes from your cohort alone."
    shape = " It also follows another course over time." if found.shape >= PROBABLY_DIFFERS else ""
    # By the time of the last third of events, which is well inside both cohorts' follow-up.
    time = fit.edges[[2 * (len(fit.edges) - 1) // 3 or 1]]
    ratio = float(fit.hazards.baseline(time)[0] / fit.source.baseline(time)[0])
    if found.level >= PROBABLY_DIFFERS and abs(np.log(ratio)) > 0.1:
        size = (
            f"{format_number(ratio, 2)} times as high"
            if ratio >= 2
            else f"{format_percent(abs(ratio - 1))} {'higher' if ratio > 1 else 'lower'}"
        )
        return f"For the same kind of patient, the rate of events is probably about {size} here.{shape}"
    if shape:
        return "The baseline risk probably follows another course over time here."
    return "The baseline risk is borrowed, as it does not clearly differ."


def _few_events(model: TransCoxFitter) -> str:
    events = model.study_.target.events
    if events >= FEWEST_EVENTS:
        return ""
    return f"With only {events} event{'s' * (events != 1)} here, even a large difference could go unseen."


def _uncompared(model: TransCoxFitter) -> list[str]:
    local = np.all([lender.local for lender in model.transfer_.lenders], axis=0)
    constant = ~model.transfer_.standard.varies
    cases = {
        "Learned from your cohort alone, as no source has it": local & ~constant,
        "Taken from the source, as it does not vary in your cohort": constant & ~local,
    }
    return [f"{lead}: {_terms(model, terms)}." for lead, terms in cases.items() if terms.any()]


def _sources(names: Iterable[str]) -> str:
    return _some(list(map(cohort_words, names)))


def _terms(model: TransCoxFitter, chosen: np.ndarray) -> str:
    return _some(np.array(model.encoding_.term_labels)[chosen].tolist(), "; ")


def _some(names: Sequence[str], separator: str = " and ", most: int = 5) -> str:
    more = [f"{len(names) - most} more"] if len(names) > most else []
    return separator.join([*names[:most], *more])

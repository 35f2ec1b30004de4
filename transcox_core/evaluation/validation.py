"""Running a comparison: by cross-validation, by the bootstrap, or on another cohort."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from transcox_core.data.cohort import Cohort
from transcox_core.data.errors import InputError, quoted
from transcox_core.data.options import as_list
from transcox_core.evaluation.candidates import candidates, default_models
from transcox_core.evaluation.comparison import REFERENCE, Comparison
from transcox_core.evaluation.horizons import last_horizon, scoring_times, usual_horizon
from transcox_core.evaluation.overlap import shared_patients
from transcox_core.evaluation.resampling import (
    Makers,
    Progress,
    Split,
    bootstrap_splits,
    cross_validation_splits,
    predict_splits,
)
from transcox_core.models.arguments import check_count
from transcox_core.models.base import Fitter
from transcox_core.models.cox import CoxFitter, shortage_of_events
from transcox_core.models.study import Study
from transcox_core.models.transcox import TransCoxFitter

METHODS = ("cross_validation", "bootstrap", "external")
FOLDS = 10
FEWEST_PATIENTS = 10
FEWEST_EVENTS = 3


def usual_repeats(patients: int, method: str = "cross_validation") -> int:
    """A large cohort's scores hardly depend on the split, so it needs fewer."""
    repeats = int(np.clip(10_000 // patients, 1, 10))
    return 10 * repeats if method == "bootstrap" else repeats


def validation_limit(study: Study, validation: Cohort | None = None) -> float:
    """The last time at which the comparison can score."""
    if validation is None:
        return last_horizon(study.target)
    return min(float(study.target.time.max()), last_horizon(validation))


def compare_models(
    study: Study,
    models: Sequence[str] | Makers | None = None,
    horizon: float | None = None,
    method: str | None = None,
    validation: Cohort | None = None,
    folds: int = FOLDS,
    repeats: int | None = None,
    seed: int = 0,
    source: int = 0,
    progress: Progress = lambda fraction: None,
) -> Comparison:
    """Fit every model to the same resamples of the target, and predict the patients left out of each.

    `models` are names from `candidates`, or your own makers of fitters; Cox on the target alone is always
    tried too. `repeats` counts cross-validations or bootstrap samples. With a `validation` cohort from
    `study.read_cohort`, models are fitted once to the whole target.
    """
    method = method or ("cross_validation" if validation is None else "external")
    if method not in METHODS or (method == "external") != (validation is not None):
        raise InputError(
            f"method must be one of {quoted(METHODS)}; 'external' goes with a validation cohort."
        )
    tested = study.target if validation is None else validation
    check_tested(study, tested)
    repeats = usual_repeats(len(tested), method) if repeats is None else repeats
    check_count("repeats", repeats)
    last = validation_limit(study, validation)
    horizon = usual_horizon(tested, last) if horizon is None else horizon
    times = scoring_times(tested, last, horizon)
    rng = np.random.default_rng(seed)

    whole = [Split(np.arange(len(study.target)), np.arange(len(tested)))]
    makers = _makers(study, models, source)
    share = 1.0 if method == "external" else 0.02
    once = predict_splits(study, tested, whole, makers, times, lambda fraction: progress(share * fraction))
    skipped = {model: reasons[0] for model, reasons in once.failures.items() if reasons}
    if shortage := shortage_of_events(study.target.event, study.target.x):
        skipped[REFERENCE] = shortage
    once = once.without(skipped)
    if not once.risks:
        raise InputError(f"No model can be fitted. {skipped[REFERENCE]}")
    comparison = Comparison(
        once,
        horizon,
        method,
        "a separate validation cohort",
        seed,
        skipped,
        also_in_source=max((shared_patients(tested, rows) for rows in study.source_cohorts), default=0),
        source_was_useful="transcox" not in once.risks or _source_was_useful(makers["transcox"](), study),
        reference_fault="" if REFERENCE in skipped else _reference_fault(study),
    )
    if method == "external":
        return comparison

    splits, description = _resamples(tested, method, folds, repeats, rng)
    makers = {model: makers[model] for model in once.risks}
    held_out = predict_splits(
        study, tested, splits, makers, times, lambda fraction: progress(share + (1 - share) * fraction)
    )
    if method == "bootstrap":
        comparison = replace(comparison, apparent=once, uninformed=once.shuffled(rng))
    return replace(comparison, held_out=held_out, description=description)


def _resamples(
    cohort: Cohort, method: str, folds: int, repeats: int, rng: np.random.Generator
) -> tuple[list[Split], str]:
    """The splits, and what they are in words."""
    if method == "bootstrap":
        description = f"{repeats} bootstrap samples, corrected for optimism by the .632+ rule"
        return bootstrap_splits(cohort, repeats, rng), description
    check_count("folds", folds, 2)
    folds = min(folds, max(cohort.events // 2, FEWEST_EVENTS))  # concordance needs a pair of events in each
    repeated = f", repeated {repeats} times" if repeats > 1 else ""
    return cross_validation_splits(cohort, folds, repeats, rng), f"{folds}-fold cross-validation{repeated}"


def check_tested(study: Study, tested: Cohort) -> None:
    """Refuse patients on whom no score would mean anything."""
    target = study.target
    if not isinstance(tested, Cohort) or (tested.encoding, tested.time_unit) != (
        target.encoding,
        target.time_unit,
    ):
        raise InputError(
            "Read the validation cohort with this study's read_cohort, so that it matches the target."
        )
    if len(tested) < FEWEST_PATIENTS or tested.events < FEWEST_EVENTS:
        raise InputError(
            f"Too few events to tell. Validation needs at least {FEWEST_PATIENTS} patients and "
            f"{FEWEST_EVENTS} events, and there are {len(tested):,} and {tested.events:,}."
        )
    if tested is target:
        return
    if tested.has_competing != target.has_competing:
        raise InputError("Competing deaths are marked in only one of the target and the validation cohort.")
    if shared := shared_patients(tested, target):
        raise InputError(
            f"{shared:,} patients of the validation cohort are also in the target, so the models have "
            "already seen them. Remove them from the file."
        )


def _reference_fault(study: Study) -> str:
    try:
        CoxFitter().fit_study(study).risk(study.target.x[:1], np.zeros(1))
    except InputError as error:
        return str(error)
    return ""


def _source_was_useful(model: Fitter, study: Study) -> bool:
    if not isinstance(model, TransCoxFitter) or not model.fit_study(study).transfer_.is_automatic:
        return True
    return model.source_was_useful_


def _makers(study: Study, models: Sequence[str] | Makers | None, source: int) -> Makers:
    known = candidates(source)
    if isinstance(models, Mapping):
        return {REFERENCE: known[REFERENCE], **models}
    names = default_models(study) if models is None else as_list(models)
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"{quoted(unknown)} is not one of the models: {quoted(known, 20)}.")
    return {name: make for name, make in known.items() if name in names or name == REFERENCE}

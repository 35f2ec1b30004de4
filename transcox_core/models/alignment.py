"""A source's model, restated in the target's terms."""

from dataclasses import dataclass, replace

import numpy as np

from transcox_core.data.cohort import Cohort
from transcox_core.data.encoding import Covariate, Encoding
from transcox_core.data.spelling import level_key
from transcox_core.models.summary import CoxSummary, SourceSummary
from transcox_core.numerics.arrays import Flags, Floats


@dataclass(frozen=True, eq=False)
class Lender:
    name: str
    effects: CoxSummary  # over the target's terms
    local: Flags  # terms that this source cannot speak for


def align(source: SourceSummary, effects: CoxSummary, target: Cohort) -> Lender:
    """Match by covariate name and level.

    A covariate that only the target has gets the coefficient 0, and the source's baseline is taken to be
    that of its average patient. One that only the source has stays where the source's baseline stands.
    """
    terms = len(target.encoding.terms)
    if source.encoding.terms == target.encoding.terms and _same_references(source.encoding, target.encoding):
        return Lender(source.name, effects, np.zeros(terms, dtype=bool))
    contrasts, local = np.zeros((terms, len(effects.coefficients))), np.ones(terms, dtype=bool)
    theirs_at = np.zeros(len(effects.coefficients)) if effects.baseline is None else effects.baseline.at
    at = target.x.mean(axis=0)
    for covariate in target.encoding.covariates:
        if covariate.name not in source.encoding.slices:
            continue
        ours, theirs = target.encoding.slices[covariate.name], source.encoding.slices[covariate.name]
        if not covariate.levels:
            contrasts[ours, theirs], at[ours], local[ours] = 1.0, theirs_at[theirs], False
            continue
        same = _same_levels(covariate, source.encoding[covariate.name])
        contrasts[ours, theirs] = (same[1:, 1:] - same[0, 1:]) * same[1:].any(axis=1, keepdims=True)
        at[ours] = same[1:] @ np.append(1 - theirs_at[theirs].sum(), theirs_at[theirs])
        local[ours] = ~(same[1:].any(axis=1) & same[0].any())
    baseline = effects.baseline and replace(effects.baseline, at=at)
    if baseline and not baseline.at_centre and set(source.encoding.names) - set(target.encoding.names):
        baseline = None  # it would be that of a patient aged 0, say
    restated = replace(
        effects,
        coefficients=contrasts @ effects.coefficients,
        covariance=contrasts @ effects.covariance @ contrasts.T,
        baseline=baseline,
        ungrouped=None,
    )
    return Lender(source.name, restated, local)


def _same_references(theirs: Encoding, ours: Encoding) -> bool:
    return [c.levels[:1] for c in theirs.covariates] == [c.levels[:1] for c in ours.covariates]


def _same_levels(ours: Covariate, theirs: Covariate) -> Floats:
    """Our levels × their levels: 1 where they are the same."""
    return np.array([[level_key(a) == level_key(b) for b in theirs.levels] for a in ours.levels], dtype=float)

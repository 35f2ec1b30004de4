"""Whether patients given a higher risk have the event sooner: concordance and time-dependent AUC.

A patient who died of another cause never has the event, so is a control for every case.
"""

from typing import NamedTuple

import numpy as np

from transcox_core.evaluation.outcomes import Measurement, Outcomes
from transcox_core.numerics.arrays import Floats, Indices

# For each row, where its partners start and stop.
Range = tuple[Indices, Indices]


class Partners(NamedTuple):
    """For each row, the weight of those that it is paired with."""

    lower: Floats  # of those given less risk; ties count half
    total: Floats


def harrell_c(outcomes: Outcomes, risk: np.ndarray, horizon: float = np.inf) -> Measurement:
    """The share of comparable pairs that are ranked rightly, among events up to the horizon."""
    return _concordance(outcomes, risk, horizon, np.ones(len(outcomes)))


def uno_c(outcomes: Outcomes, risk: np.ndarray, horizon: float) -> Measurement:
    """Concordance weighted so that it does not depend on how patients were censored."""
    return _concordance(outcomes, risk, horizon, 1 / outcomes.still_followed())


def auc(outcomes: Outcomes, risk: np.ndarray, horizon: float) -> Measurement:
    """The chance that a patient with the event by the horizon was given more risk than one without."""
    if not outcomes.known_at(horizon):
        return Measurement.undefined(len(outcomes))
    weights, is_case = outcomes.weights(horizon), outcomes.had_event(horizon)
    cases, controls = weights * is_case, weights * ~is_case * _partner_weights(outcomes)
    ranks = np.unique(risk, return_inverse=True)[1]
    cells, cell = np.unique(outcomes.split * len(ranks) + ranks, return_inverse=True)
    first = np.searchsorted(cells, outcomes.split * len(ranks))

    def in_split(partners: Floats) -> Partners:
        running = _running_total(np.bincount(cell, partners))
        lower = (running[cell] + running[cell + 1]) / 2 - running[first]
        return Partners(lower, outcomes.total_by_split(partners)[outcomes.split])

    share = _share_ranked_rightly(*_tally(cases, controls, in_split(controls), in_split(cases)))
    return Measurement(share.value, share.influence + outcomes.weight_influence(share.influence, horizon))


def _partner_weights(outcomes: Outcomes) -> np.ndarray:
    """Each row's weight in a pair with a case; 1 where there is a single split.

    Folds share the events out evenly, so two events meet in one less often than they do in the cohort.
    Such pairs are the hardest to rank, and without these weights a small cohort's score is too high.
    """
    events, others = outcomes.total_by_split(outcomes.event), outcomes.total_by_split(~outcomes.event)
    alike, mixed = events @ (events - 1), events @ others
    if not alike or not mixed:
        return np.ones(len(outcomes))
    return np.where(outcomes.event, (events.sum() - 1) / others.sum() * mixed / alike, 1.0)


def _concordance(outcomes: Outcomes, risk: np.ndarray, horizon: float, weights: np.ndarray) -> Measurement:
    # Within a split rows are ordered by time, events first; tied events are not comparable.
    stride = 2 * len(outcomes)
    keys = outcomes.split * stride + 2 * outcomes.time_rank + ~outcomes.event
    order = np.argsort(keys)
    keys, starts, weights = keys[order], outcomes.split[order] * stride, weights[order]
    earlier = np.searchsorted(keys, starts), np.searchsorted(keys, keys)
    later = np.searchsorted(keys, keys, side="right"), np.searchsorted(keys, starts + stride)
    ranks = np.unique(risk[order], return_inverse=True)[1]
    is_case, partners = outcomes.had_event(horizon)[order], _partner_weights(outcomes)[order]

    def tally(cases: Floats, controls: Floats, controls_at: Range, cases_at: Range) -> Floats:
        met_by_case = _lower_in_range(ranks, controls, *controls_at)
        return _tally(cases, controls, met_by_case, _lower_in_range(ranks, cases, *cases_at))

    pairs = tally(is_case * weights**2, partners, later, earlier)
    if outcomes.competing.any():
        pairs += tally(is_case * weights, outcomes.competing[order] * weights, earlier, later)
    return _share_ranked_rightly(*pairs[:, np.argsort(order)])


def _tally(cases: Floats, controls: Floats, met_by_case: Partners, met_by_control: Partners) -> Floats:
    """For each row, the weight of its pairs in which the case has the higher risk, and of all its pairs."""
    right = cases * met_by_case.lower + controls * (met_by_control.total - met_by_control.lower)
    return np.array([right, cases * met_by_case.total + controls * met_by_control.total])


def _share_ranked_rightly(right: Floats, pairs: Floats) -> Measurement:
    total = pairs.sum() / 2  # each pair is in both of its rows
    if not total > 0:
        return Measurement.undefined(len(pairs))
    value = float(right.sum() / 2 / total)
    return Measurement(value, (right - value * pairs) / total)


def _lower_in_range(ranks: Indices, weights: Floats, start: Indices, stop: Indices) -> Partners:
    """Each row's partners among rows start:stop.

    A wavelet matrix: one stable partition for each bit of the ranks answers every row at once.
    """
    running = _running_total(weights)
    total, lower, own = running[stop] - running[start], np.zeros(len(ranks)), ranks
    for bit in reversed(range(int(ranks.max(initial=0)).bit_length())):
        is_low, own_high = (ranks >> bit) & 1 == 0, (own >> bit) & 1 == 1
        lows, low_weight = _running_total(is_low), _running_total(weights * is_low)
        lower += own_high * (low_weight[stop] - low_weight[start])
        start, stop = (np.where(own_high, lows[-1] + at - lows[at], lows[at]) for at in (start, stop))
        order = np.argsort(~is_low, kind="stable")
        ranks, weights = ranks[order], weights[order]
    running = _running_total(weights)
    return Partners(lower + (running[stop] - running[start]) / 2, total)


def _running_total(values: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(values)])

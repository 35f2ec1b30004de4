"""Whether patients given a higher risk have the event sooner: concordance and time-dependent AUC.

A patient who died of another cause never has the event, so is a control for every case.
"""

import numpy as np

from transcox_core.evaluation.outcomes import Measurement, Outcomes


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
    cases, controls = weights * is_case, weights * ~is_case
    ranks = np.unique(risk, return_inverse=True)[1]
    cells, cell = np.unique(outcomes.split * len(ranks) + ranks, return_inverse=True)
    first = np.searchsorted(cells, outcomes.split * len(ranks))

    def lower_and_all(partners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        running = _running_total(np.bincount(cell, partners))
        lower = (running[cell] + running[cell + 1]) / 2 - running[first]
        return lower, np.bincount(outcomes.split, partners)[outcomes.split]

    share = _share_of_pairs(cases, *lower_and_all(controls), controls, *lower_and_all(cases))
    return Measurement(share.value, share.influence + outcomes.weight_influence(share.influence, horizon))


def _concordance(outcomes: Outcomes, risk: np.ndarray, horizon: float, weights: np.ndarray) -> Measurement:
    # Within a split rows are ordered by time, events first; tied events are not comparable.
    stride = 2 * len(outcomes)
    keys = outcomes.split * stride + 2 * outcomes.time_rank + ~outcomes.event
    order = np.argsort(keys)
    keys, starts, weights = keys[order], outcomes.split[order] * stride, weights[order]
    earlier = np.searchsorted(keys, starts), np.searchsorted(keys, keys)
    later = np.searchsorted(keys, keys, side="right"), np.searchsorted(keys, starts + stride)
    ranks = np.unique(risk[order], return_inverse=True)[1]
    is_case, everyone = outcomes.had_event(horizon)[order], np.ones(len(order))

    pairings = [(is_case * weights**2, everyone, later, earlier)]
    if outcomes.competing.any():
        pairings.append((is_case * weights, outcomes.competing[order] * weights, earlier, later))
    parts = [
        (
            cases,
            *_lower_in_range(ranks, controls, *controls_at),
            controls,
            *_lower_in_range(ranks, cases, *cases_at),
        )
        for cases, controls, controls_at, cases_at in pairings
    ]
    share = _share_of_pairs(*(np.concatenate(part) for part in zip(*parts, strict=True)))
    return Measurement(share.value, np.bincount(np.tile(order, len(parts)), share.influence))


def _share_of_pairs(
    cases: np.ndarray,
    lower_controls: np.ndarray,
    all_controls: np.ndarray,
    controls: np.ndarray,
    lower_cases: np.ndarray,
    all_cases: np.ndarray,
) -> Measurement:
    """The weighted share of pairs in which the case has the higher risk, from each row's partners."""
    pairs = cases @ all_controls
    if not pairs > 0:
        return Measurement.undefined(len(cases))
    value = float(cases @ lower_controls / pairs)
    as_case = cases * (lower_controls - value * all_controls)
    as_control = controls * ((1 - value) * all_cases - lower_cases)
    return Measurement(value, (as_case + as_control) / pairs)


def _lower_in_range(
    ranks: np.ndarray, weights: np.ndarray, start: np.ndarray, stop: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the weight in rows start:stop with a lower rank (ties count half), and all of it.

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
    return lower + (running[stop] - running[start]) / 2, total


def _running_total(values: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(values)])

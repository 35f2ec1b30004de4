"""Covariates that carry the same information."""

import numpy as np

from transcox_core.data.encoding import Encoding

_SAMPLE_ROWS = 2_000
_TOLERANCE = 1e-6  # Of a term's variance: a rounded copy, such as age in months, is still a copy.


def duplicate_groups(x: np.ndarray, encoding: Encoding) -> list[list[str]]:
    """Groups of covariates in which one follows from the others. Constant and absent terms are ignored."""
    if len(x) > 2 * _SAMPLE_ROWS:
        sample = x[:: len(x) // _SAMPLE_ROWS]
        # Terms that are independent in some rows are independent in all.
        if not _dependent_terms(sample) and (np.ptp(sample, axis=0) != 0).all():
            return []
    groups: list[list[str]] = []
    for terms in _dependent_terms(x):
        names = [n for n, span in encoding.slices.items() if any(span.start <= t < span.stop for t in terms)]
        if len(names) > 1 and names not in groups:
            groups.append(names)
    return groups


def _dependent_terms(x: np.ndarray) -> list[list[int]]:
    shifted = x - x[0]
    mean = np.ones(len(x)) @ shifted / len(x)
    covariance = shifted.T @ shifted / len(x) - np.outer(mean, mean)
    terms = np.flatnonzero(covariance.diagonal() > 0)
    spread = np.sqrt(covariance.diagonal()[terms])
    correlation = covariance[terms][:, terms] / np.outer(spread, spread)
    if len(terms) < 2 or len(x) < 10:
        return []
    if len(x) <= len(terms) + 5:  # So few rows make any term a sum of others: only copies mean anything.
        return terms[np.argwhere(np.triu(correlation**2 > 1 - _TOLERANCE, 1))].tolist()
    if np.linalg.eigvalsh(correlation)[0] > _TOLERANCE:
        return []
    groups, independent = [], [0]
    for j in range(1, len(terms)):
        weights = np.linalg.solve(correlation[np.ix_(independent, independent)], correlation[independent, j])
        if 1 - weights @ correlation[independent, j] < _TOLERANCE:
            groups.append(terms[[*np.array(independent)[np.abs(weights) > 0.01], j]].tolist())
        else:
            independent.append(j)
    return groups

"""Normal priors meeting a quadratic log-likelihood. Leading axes index hypotheses."""

from typing import NamedTuple

import numpy as np

from transcox_core.numerics.arrays import Floats


class Evidence(NamedTuple):
    """A log-likelihood in δ: log_weight + score·δ − ½ δ·information·δ."""

    log_weight: Floats
    score: Floats
    information: Floats

    def shifted(self, by: Floats) -> "Evidence":
        """The same likelihood, with δ measured from `by`."""
        pull = apply(self.information, by)
        gain = np.sum((self.score - pull / 2) * by, axis=-1)
        return Evidence(self.log_weight + gain, self.score - pull, self.information)

    def widened(self, covariance: Floats) -> "Evidence":
        """The likelihood that is left once a normal departure with this covariance is integrated out.

        That departure's posterior mean is covariance · score, with the score of the result.
        """
        system = np.eye(covariance.shape[-1]) + self.information @ covariance
        inverse = np.linalg.inv(system)
        score = apply(inverse, self.score)
        gain = np.sum(self.score * apply(covariance, score), axis=-1) - np.linalg.slogdet(system)[1]
        return Evidence(self.log_weight + gain / 2, score, inverse @ self.information)


class Normal(NamedTuple):
    mean: Floats
    covariance: Floats


def posterior(
    covariance: Floats, widened: Evidence, further: Normal, directions: Floats | None = None
) -> Normal:
    """The total departure, given the posterior of a `further` one along the columns of `directions`.

    `covariance` is the prior of the first departure, and `widened` what integrating it out left.
    """
    kept = np.eye(covariance.shape[-1]) - covariance @ widened.information
    carried = kept if directions is None else kept @ directions
    return Normal(
        apply(covariance, widened.score) + apply(carried, further.mean),
        kept @ covariance + carried @ further.covariance @ carried.swapaxes(-1, -2),
    )


def mixture(weights: Floats, parts: Normal) -> Normal:
    """The mean and covariance of a mixture over the last axis of `weights`."""
    mean = np.sum(weights[..., None] * parts.mean, axis=-2)
    gaps = parts.mean - mean[..., None, :]
    between = (gaps * weights[..., None]).swapaxes(-1, -2) @ gaps
    return Normal(mean, np.einsum("...h,...hij->...ij", weights, parts.covariance) + between)


def normalized(log_weights: Floats) -> tuple[Floats, Floats]:
    """Weights that sum to one along the last axis, and the log of what they summed to."""
    top = log_weights.max(axis=-1, keepdims=True)
    weights = np.exp(log_weights - top)
    total = weights.sum(axis=-1, keepdims=True)
    return weights / total, (top + np.log(total))[..., 0]


def apply(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ vectors[..., None])[..., 0]

"""Covariates on a common scale, so that no fit depends on their units or origin."""

from typing import NamedTuple

import numpy as np

from transcox_core.numerics.arrays import Flags, Floats


class Standardized(NamedTuple):
    x: Floats
    centre: Floats
    scale: Floats
    varies: Flags


def standardize(x: Floats) -> Standardized:
    """Centre each column and divide it by its standard deviation.

    A column with two values is divided by half their distance instead: otherwise a rare level would
    count as a large step. A constant column becomes zeros.
    """
    columns = np.array(x.T, order="C")
    low, high = columns.min(axis=1), columns.max(axis=1)
    varies = high > low
    two_valued = ((columns == low[:, None]) | (columns == high[:, None])).all(axis=1)
    centre = np.where(varies, columns.mean(axis=1), low)
    columns -= centre[:, None]
    spread = np.where(two_valued, (high - low) / 2, np.sqrt(np.einsum("ij,ij->i", columns, columns) / len(x)))
    scale = np.where(varies, spread, 1.0)
    columns /= scale[:, None]
    return Standardized(columns.T, centre, scale, varies)

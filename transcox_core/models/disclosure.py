"""Groups so small that a shared coefficient would describe identifiable patients."""

import numpy as np

from transcox_core.data.encoding import Encoding
from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.timeline import SMALLEST_GROUP


def rare_levels(encoding: Encoding, x: Floats) -> tuple[tuple[str, str], ...]:
    """Each (covariate, level) held by too few of these patients. For a number, such as a 0/1 column, it is
    the few patients who differ from all the others."""
    rare = []
    for covariate in encoding.covariates:
        block = x[:, encoding.slices[covariate.name]]
        if covariate.levels:
            counts = block.sum(axis=0)
            named = zip(covariate.levels, [len(x) - counts.sum(), *counts], strict=True)
            rare += [(covariate.name, level) for level, count in named if 0 < count < SMALLEST_GROUP]
            continue
        # A value that all but a few patients share is the median of any handful of them.
        usual = np.sort(block[: 2 * SMALLEST_GROUP - 1, 0])[min(SMALLEST_GROUP - 1, len(x) // 2)]
        if 0 < np.count_nonzero(block != usual) < SMALLEST_GROUP:
            rare.append((covariate.name, f"not {usual:g}"))
    return tuple(rare)

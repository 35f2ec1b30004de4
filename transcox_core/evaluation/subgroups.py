"""Splitting the tested patients by one covariate."""

import numpy as np

from transcox_core.data.cohort import Cohort
from transcox_core.numerics.arrays import Flags

MOST_VALUES = 5


def subgroups(cohort: Cohort, name: str) -> dict[str, Flags]:
    """A mask for each level or value that occurs. A number with many values is split at its median."""
    covariate = cohort.encoding[name]
    unit = f" {covariate.unit}".rstrip()
    if covariate.levels:
        levels = cohort.levels_of(name)
        masks = {f"{level}{unit}": np.asarray(levels == level) for level in covariate.levels}
    elif len(seen := np.unique(values := cohort.values[name].to_numpy())) <= MOST_VALUES:
        masks = {f"{value:g}{unit}": values == value for value in seen}
    else:
        cut = min(np.quantile(values, 0.5, method="lower"), seen[-2])
        masks = {f"≤ {cut:g}{unit}": values <= cut, f"> {cut:g}{unit}": values > cut}
    return {f"{covariate.label}: {group}": mask for group, mask in masks.items() if mask.any()}

"""Checks of the numbers that set up a model or a resampling."""

import numpy as np

from transcox_core.data.errors import InputError


def check_count(name: str, count: object, least: int = 1) -> None:
    if not (isinstance(count, int | np.integer) and count >= least):
        raise InputError(f"{name} must be a whole number, {least} or more.")


def check_amount(name: str, amount: object, most: float = np.inf) -> None:
    if not (isinstance(amount, int | float | np.number) and 0 <= amount <= most and np.isfinite(amount)):
        limits = "zero or more" if most == np.inf else f"from 0 to {most:g}"
        raise InputError(f"{name} must be a finite number, {limits}.")

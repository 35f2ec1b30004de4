"""How the app and the command line use the processor's cores."""

import functools

import numpy  # noqa: F401  Only a library that is already loaded can be limited.
from threadpoolctl import threadpool_limits


@functools.cache
def use_one_blas_thread() -> None:
    """More gain nothing on matrices this small, and on a busy machine they make fits several times slower."""
    threadpool_limits(1, "blas")

"""Brings anything like an array into the one layout that the engine reads."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lifejump._errors import InputError


def as_states(array: ArrayLike) -> NDArray[np.uint8]:
    """`array` as rows of bytes, copied only if it has another layout, and with no value changed."""
    given = np.asarray(array)
    if given.ndim != 2:
        raise InputError(f"an array of cells has 2 dimensions, not {given.ndim}")
    if given.dtype.kind not in "biuf":
        raise InputError(f"an array of {given.dtype} does not hold states")
    if given.dtype == np.bool_:
        given = given.view(np.uint8)
    with np.errstate(invalid="ignore"):
        states = np.ascontiguousarray(given, dtype=np.uint8)
    if given.dtype != np.uint8 and not np.array_equal(states, given):
        raise InputError("a state is a whole number from 0 to 255")
    return states

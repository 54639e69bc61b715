"""Repeats in arrays of labels, on any device."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.arrays import Array
from .._interop import library_of


def distinct(x: Array) -> NDArray[Any]:
    """The values that occur, in ascending order, on the host. Runs of one value cost little."""
    library = library_of(x)
    with library.working_on(x):
        heads = _heads(x.reshape(-1))
        if len(heads) > 1:
            heads.sort()
        return library.to_numpy(_heads(heads))


def starts_of_runs(flat: NDArray[Any]) -> NDArray[np.int64]:
    return np.flatnonzero(_is_head(flat))


def _heads(flat: Array) -> Array:
    return flat[_is_head(flat)]


def _is_head(flat: Array) -> Array:
    xp = library_of(flat).xp
    flags = xp.ones(len(flat), dtype=bool)
    xp.not_equal(flat[1:], flat[:-1], out=flags[1:])
    return flags

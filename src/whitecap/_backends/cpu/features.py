"""What the CPU's distance transforms share: the features of an image, and the coordinates of the nearest."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Shape
from . import pool
from .compiler import kernel
from .marks import plain


def zero_where(x: NDArray[Any]) -> NDArray[Any]:
    """Flat bytes that are zero where x is."""
    return plain(x if x.itemsize == 1 else x != 0).reshape(-1).view(np.uint8)


def source_dtype(size: int) -> type:
    """For the flat index of each pixel's nearest feature."""
    return np.int32 if size < 2**31 else np.int64


def write_coordinates(indices: NDArray[Any], sources: NDArray[Any], shape: Shape, threads: int) -> None:
    """`sources` is used up."""
    work = functools.partial(_unravel, indices.reshape(len(shape), -1), sources, np.array(shape))
    pool.over_range(work, sources.size, threads)


@kernel
def _unravel(indices: Any, sources: Any, shape: Any, first: int, stop: int) -> None:
    rests = sources[first:stop]
    for axis in range(len(shape) - 1, -1, -1):
        places, length = indices[axis, first:stop], shape[axis]
        for pixel in range(stop - first):
            rest = np.int64((rests[pixel] + 0.5) / length)  # unlike a division of integers, this vectorises
            places[pixel], rests[pixel] = rests[pixel] - rest * length, rest

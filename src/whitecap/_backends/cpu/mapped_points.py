"""Asks a C callback for the coordinates of every output."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Shape
from ..._core.low_level import CFunction
from .c_calls import call_c
from .compiler import kernel


def mapped_points(mapping: CFunction, origin: Shape, shape: Shape, rank: int) -> NDArray[np.float64]:
    points = np.empty((rank, *shape))
    index, point = np.array(origin, np.int64), np.zeros(rank)
    ends = np.array([index, index + shape])
    succeeded = _ask(*mapping, ends, index, point, points.reshape(rank, points[0].size))
    if not succeeded:
        raise RuntimeError(f"mapping reported a failure at the output index {tuple(index.tolist())}")
    return points


@functools.partial(kernel, nogil=False)  # the callback may use Python
def _ask(function: int, data: int, ends: Any, index: Any, point: Any, points: Any) -> bool:
    for position in range(points.shape[1]):
        ranks = np.int32(len(index)), np.int32(len(point))
        if not call_c(function, (index.ctypes.data, point.ctypes.data, ranks[0], ranks[1], data)):
            return False
        for axis in range(len(point)):
            points[axis, position] = point[axis]
        for axis in range(len(index) - 1, -1, -1):
            index[axis] += 1
            if index[axis] < ends[1, axis]:
                break
            index[axis] = ends[0, axis]
    return True

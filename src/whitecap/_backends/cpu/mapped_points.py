"""Asks a C callback for the coordinates of every output."""

import functools
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from ..._core.arrays import Shape
from ..._core.low_level import CFunction
from .compiler import kernel
from .memory import pointer


def mapped_points(mapping: CFunction, shape: Shape, rank: int) -> NDArray[np.float64]:
    points = np.empty((rank, *shape))
    index, point = np.zeros(len(shape), np.int64), np.zeros(rank)
    try:
        succeeded = _ask(
            *mapping, np.array(shape, np.int64), index, point, points.reshape(rank, points[0].size)
        )
    except SystemError as error:  # how Python reports an exception that the callback left set
        raise error.__cause__ or error from None
    if not succeeded:
        raise RuntimeError(f"mapping reported a failure at the output index {tuple(index.tolist())}")
    return points


@intrinsic
def _call(typing: Any, function: Any, index: Any, point: Any, length: Any, rank: Any, data: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(32), [each.type for each in args[1:]])
        return builder.call(pointer(builder, args[0], kind), args[1:])

    return types.int32(types.int64, types.uintp, types.uintp, types.int32, types.int32, types.int64), emit


@functools.partial(kernel, nogil=False)  # the callback may use Python
def _ask(function: int, data: int, shape: Any, index: Any, point: Any, points: Any) -> bool:
    for position in range(points.shape[1]):
        if not _call(function, index.ctypes.data, point.ctypes.data, len(index), len(point), data):
            return False
        for axis in range(len(point)):
            points[axis, position] = point[axis]
        for axis in range(len(index) - 1, -1, -1):
            index[axis] += 1
            if index[axis] < shape[axis]:
                break
            index[axis] = 0
    return True

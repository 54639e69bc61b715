"""Describes arrays to the kernels: C++ type names, and the struct of kernels/signal.cuh."""

import array
import functools
import struct

import numpy as np

from ..._core.arrays import Array, DType
from ..._core.boundary import Boundary
from ..._core.lines import Lines, lines_of
from . import runtime

_CPP_TYPES = {
    np.dtype(dtype): name
    for dtype, name in {
        "?": "bool", "i1": "signed char", "u1": "unsigned char", "i2": "short", "u2": "unsigned short",
        "i4": "int", "u4": "unsigned", "i8": "i64", "u8": "u64", "f2": "Half", "f4": "float", "f8": "double",
        "c8": "Complex<float>", "c16": "Complex<double>",
    }.items()
}  # fmt: skip
_pack_head = struct.Struct("=3Q2q2d").pack


def cpp_type(dtype: DType) -> str:
    return _CPP_TYPES[dtype]


def words(*integers: int) -> bytes:
    return array.array("q", integers).tobytes()


def readable(x: Array, axis: int) -> tuple[Array, Lines]:
    """x, or a copy if kernels cannot address it as it lies, and its lines."""
    lines = lines_of(x.shape, x.strides, axis) if runtime.is_aligned(x) else None
    return (x, lines) if lines is not None else readable(runtime.compact(x), axis)


def signal_head(
    x: Array,
    axis: int,
    boundary: Boundary = Boundary.CONSTANT,
    fill: complex = 0,
    level: Array | None = None,
    history: Array | None = None,
) -> bytes:
    """The fields of `Signal` that change from call to call. `level` and `history` must be compact."""
    levels = 0 if level is None else runtime.address(level)
    earlier = (0, 0) if history is None else (runtime.address(history), history.shape[axis])
    return _pack_head(runtime.address(x), levels, *earlier, boundary, fill.real, fill.imag)


@functools.lru_cache(maxsize=512)
def signal_tail(lines: Lines, itemsize: int) -> bytes:
    """The remaining fields, which a plan can keep."""
    strides = (stride // itemsize for stride in lines.strides)
    return words(
        lines.length, lines.step // itemsize, lines.total, lines.inner, lines.bundle, *lines.extents, *strides
    )

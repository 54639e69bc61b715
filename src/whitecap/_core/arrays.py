"""Axes, shapes and dtypes."""

import functools
import operator
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any  # NumPy, CuPy, torch or Dask: they share no static type
DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]
# Of arguments that hold no array and never change, so that they may serve as keys.
PLAIN_TYPES = frozenset({bool, int, float, str, bytes, type(None)})


def checked_axis(axis: int, ndim: int) -> int:
    """The axis counted from the front."""
    try:
        axis = operator.index(axis)
    except TypeError:
        raise TypeError(f"axis must be an integer, not {axis!r}") from None
    if not -ndim <= axis < ndim:
        raise np.exceptions.AxisError(axis, ndim)
    return axis % ndim


def resized(shape: Shape, axis: int, length: int) -> Shape:
    return (*shape[:axis], length, *shape[axis + 1 :])


def cut(x: Array, axis: int, start: int | None, stop: int | None) -> Array:
    return x[(slice(None),) * axis + (slice(start, stop),)]


@functools.cache
def filtered_dtype(*operands: DType) -> DType:
    """The dtype of a linear filter's result: its operands' common type, and at least float32."""
    dtype = np.result_type(*operands, np.float32)
    if dtype.char in "gG":
        raise TypeError("long double cannot be filtered; convert the signal and the taps to double precision")
    return dtype


@functools.cache
def real_dtype(dtype: DType) -> DType:
    """The dtype of the real part, in the machine's byte order."""
    return np.empty(0, dtype.newbyteorder("=")).real.dtype


def operand_dtype(operand: DType, result: DType) -> DType:
    """Samples and coefficients take the result's precision, but real ones stay real."""
    return result if operand.kind == "c" else real_dtype(result)

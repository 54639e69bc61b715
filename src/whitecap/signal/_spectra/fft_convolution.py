"""Convolution by way of the FFT."""

import functools
import math
import operator
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType, Shape, operand_dtype
from ..._core.overlap import Overlap
from ..._interop import library_of
from ..._ops.chunkwise import broadcast
from ..._ops.overlap_save import overlap_save
from ..._ops.tiled_convolution import convolve_in_tiles
from ..._ops.transforms import transform_dtype
from ..._ops.whole_convolution import convolve_whole
from .._design import scipy_design
from .operands import accepted_pair, adopted, has_no_kernel

_MODES = ("full", "same", "valid")
# Blocks pay when the filter is short, or else when the signal holds several of them.
_FEW_TAPS = 2049
_LEAST_LENGTH_RATIO = 16
# Blocks would pad short lines with more zeros than one transform needs, which adds up over many of them.
_LEAST_RATIO_IN_A_BATCH = 3
_LEAST_COUNTED_TAPS = 24


def fftconvolve(in1: Any, in2: Any, mode: str = "full", axes: Any = None) -> Array:
    """Convolve two arrays of the same rank by way of the FFT.

    `mode` keeps the "full" result, the middle part that has the "same" shape as `in1`, or the "valid" part
    that needs no padding. Only `axes` are convolved, all by default; the others broadcast. Integers give
    float64. An input much shorter than the other is applied block by block.
    """
    if has_no_kernel(in1, in2):
        return scipy_design().fftconvolve(in1, in2, mode, axes)
    return _convolve(in1, in2, mode, axes)


def oaconvolve(in1: Any, in2: Any, mode: str = "full", axes: Any = None) -> Array:
    """Convolve a long array with a short one, block by block.

    The same as `fftconvolve`, since both choose between blocks and one transform from the shapes.
    """
    if has_no_kernel(in1, in2):
        return scipy_design().oaconvolve(in1, in2, mode, axes)
    return _convolve(in1, in2, mode, axes)


def _convolve(in1: Any, in2: Any, mode: str, axes: Any) -> Array:
    in1, in2, like = accepted_pair(in1, in2, ("in1", "in2"))
    library = library_of(like)
    shapes = tuple(in1.shape), tuple(in2.shape)
    dtypes = [library_of(each).dtype(each) for each in (in1, in2)]
    if in1.ndim != in2.ndim:
        raise ValueError(f"in1 has {in1.ndim} dimensions and in2 has {in2.ndim}, but they must have as many")
    if 0 in shapes[0] or 0 in shapes[1]:
        return library.adopt(np.empty(0), like)
    if mode not in _MODES:
        raise ValueError(f"mode is {mode!r}, but the choices are {', '.join(_MODES)}")
    convolved = (
        _convolved_axes(None if axes is None else _checked_axes(axes, in1.ndim), *shapes) if in1.ndim else ()
    )
    kept = _kept_ranges(str(mode), convolved, *shapes)
    with library.working_on(like):
        if not convolved:
            dtype = np.result_type(*dtypes)
            product = adopted(in1, like, dtype) * adopted(in2, like, dtype)
            return product[tuple(slice(each.start, each.stop) for each in kept)] if kept else product
        dtype = np.result_type(*map(transform_dtype, dtypes))
        if len(convolved) == 1 and _suits_blocks(convolved[0], *shapes):
            return _in_blocks(in1, in2, like, convolved[0], kept, dtype)
        if library.backend == "dask":
            x, taps = sorted((in1, in2), key=lambda each: -math.prod(each.shape[axis] for axis in convolved))
            x, taps = (
                _kept_lines(_operand(x, like, dtype), convolved, kept),
                _kept_part(taps, convolved, kept),
            )
            valid = functools.partial(_convolve, mode="valid", axes=convolved)
            return convolve_in_tiles(valid, x, taps, convolved, kept, dtype)
        return convolve_whole(_operand(in1, like, dtype), _operand(in2, like, dtype), convolved, kept)


def _operand(x: Array, like: Array, dtype: DType) -> Array:
    return adopted(x, like, operand_dtype(library_of(x).dtype(x), dtype))


@functools.lru_cache(maxsize=256)
def _suits_blocks(axis: int, first: Shape, second: Shape) -> bool:
    short, long = sorted((first[axis], second[axis]))
    if short > _FEW_TAPS:
        return long >= _LEAST_LENGTH_RATIO * short
    is_one_line = math.prod(first) * math.prod(second) == short * long
    return is_one_line or long >= _LEAST_RATIO_IN_A_BATCH * max(short, _LEAST_COUNTED_TAPS)


def _in_blocks(
    in1: Array, in2: Array, like: Array, axis: int, kept: tuple[range, ...], dtype: DType
) -> Array:
    x, taps = (in1, in2) if in1.shape[axis] >= in2.shape[axis] else (in2, in1)
    library = library_of(like)
    if library_of(x) is not library:
        x = _operand(x, like, dtype)
    taps = library_of(taps).astype(taps, operand_dtype(library_of(taps).dtype(taps), dtype))
    if x.ndim > 1:
        x = _kept_lines(x, (axis,), kept)
        if math.prod(taps.shape) > taps.shape[axis]:
            taps = _kept_lines(_operand(taps, like, dtype), (axis,), kept)
    return overlap_save(x, taps, Overlap(axis, kept[axis].start, len(kept[axis]), taps.shape[axis], dtype))


def _kept_lines(x: Array, axes: tuple[int, ...], kept: tuple[range, ...]) -> Array:
    """One line for each of the result's."""
    shape = tuple(x.shape[axis] if axis in axes else len(part) for axis, part in enumerate(kept))
    return broadcast(_kept_part(x, axes, kept), shape)


def _kept_part(x: Array, axes: tuple[int, ...], kept: tuple[range, ...]) -> Array:
    return x[
        tuple(
            slice(None) if axis in axes or x.shape[axis] == 1 else slice(part.start, part.stop)
            for axis, part in enumerate(kept)
        )
    ]


def _checked_axes(axes: Any, ndim: int) -> frozenset[int]:
    try:
        given = [operator.index(axis) for axis in (axes if np.iterable(axes) else [axes])]
    except TypeError:
        raise ValueError(f"axes must be an integer or a sequence of integers, not {axes!r}") from None
    if not given:
        raise ValueError("axes is empty; pass None to convolve along every axis")
    if not all(-ndim <= axis < ndim for axis in given):
        raise ValueError(f"axes is {given}, but the inputs have {ndim} dimensions")
    distinct = frozenset(axis % ndim for axis in given)
    if len(distinct) < len(given):
        raise ValueError(f"axes names an axis twice: {given}")
    return distinct


@functools.lru_cache(maxsize=256)
def _convolved_axes(chosen: frozenset[int] | None, first: Shape, second: Shape) -> tuple[int, ...]:
    """Along an axis where either input has one sample, convolving is broadcasting."""
    ndim = len(first)
    axes = range(ndim) if chosen is None else chosen
    longer_than_one = [axis for axis in range(ndim) if first[axis] > 1 and second[axis] > 1]
    if any(first[axis] != second[axis] for axis in longer_than_one if axis not in axes):
        raise ValueError(f"the shapes {first} and {second} do not broadcast along the axes not convolved")
    return tuple(axis for axis in longer_than_one if axis in axes)


@functools.lru_cache(maxsize=256)
def _kept_ranges(mode: str, axes: tuple[int, ...], first: Shape, second: Shape) -> tuple[range, ...]:
    """For each axis, the part of the full convolution that the mode keeps."""
    if (
        mode == "valid"
        and len({first[axis] > second[axis] for axis in axes if first[axis] != second[axis]}) > 1
    ):
        raise ValueError(
            f"mode 'valid' needs one input to cover the other, but they are {first} and {second}"
        )
    kept = []
    for axis, (one, other) in enumerate(zip(first, second, strict=True)):
        full = one + other - 1 if axis in axes else max(one, other)
        count = one if mode == "same" else abs(one - other) + 1 if mode == "valid" and axis in axes else full
        kept.append(range((full - count) // 2, (full - count) // 2 + count))
    return tuple(kept)

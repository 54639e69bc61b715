"""Launches `prefilter` on the GPU: one pass for the last two axes, and one for each of the others."""

import functools
import math
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, Shape
from ..._core.integers import ceil_div
from ..._core.splines import Prefilter, poles, reaches, repetition, short_matrix
from . import runtime
from . import spline_tuning as tuning
from .compiler import Instance
from .runtime import WARP, Launch, Limits
from .signal import cpp_type, words

_MOST_POWERS, _TILE_ROWS = 46, 32


class _Pass(NamedTuple):
    launch: Launch
    fixed: bytes
    shape: Shape  # of its result
    matrix: NDArray[Any] | None = None  # whose address ends the job


def prefilter(out: Array, x: Array, p: Prefilter) -> None:
    x = runtime.compact(x)
    x = x.astype(p.dtype, copy=False) if x.size < tuning.LEAST_UNCONVERTED else x
    passes = plan_for(x.shape, x.dtype, p, runtime.limits())
    for each in passes:
        y = out if each is passes[-1] else runtime.empty(each.shape, p.dtype)
        matrix = None if each.matrix is None else runtime.compact(each.matrix)
        tail = b"" if matrix is None else words(runtime.address(matrix))
        runtime.launch(each.launch, words(runtime.address(x), runtime.address(y)) + each.fixed + tail)
        x = y


@functools.lru_cache(maxsize=256)
def plan_for(shape: Shape, stored: DType, p: Prefilter, limits: Limits) -> list[_Pass]:
    passes, axes, last = [], p.axes, len(shape) - 1
    is_wide = shape[last] >= tuning.LEAST_PLANE_COLUMNS and math.prod(shape[:last]) >= tuning.LEAST_PLANE_ROWS
    while axes:
        axis = axes[-1]
        is_image = is_wide and axes[-2:] == (last - 1, last) and shape[-2] >= tuning.LEAST_PLANE_ROWS
        if is_image or (is_wide and axis == last):
            passes.append(_planes(shape, "IMAGE" if is_image else "LINES", stored, p, limits))
        elif axis == last and shape[last] >= tuning.LEAST_FOLDED_LINE:
            passes.append(_planes(shape, "PIECES", stored, p, limits))
        else:
            passes.append((_short if p.is_short(shape[axis]) else _lines)(shape, axis, stored, p))
        shape, stored, axes = passes[-1].shape, p.dtype, axes[: -1 - is_image]
    return passes


def _short(shape: Shape, axis: int, stored: DType, p: Prefilter) -> _Pass:
    length, inner = shape[axis], math.prod(shape[axis + 1 :])
    lines = math.prod(shape) // length
    instance = Instance("prefilter.cu", f"filter_short<{cpp_type(stored)}, {cpp_type(p.dtype)}>")
    launch = Launch(instance, ceil_div(lines, tuning.LINE_THREADS), tuning.LINE_THREADS)
    return _Pass(
        launch, words(lines, length, inner), shape, short_matrix(length, p.order, p.boundary, p.dtype)
    )


def _lines(shape: Shape, axis: int, stored: DType, p: Prefilter) -> _Pass:
    outer, inner = math.prod(shape[:axis]), math.prod(shape[axis + 1 :])
    down = _axis(shape[axis], p)
    segments = ceil_div(down[0], tuning.SEGMENT)
    instance = Instance("prefilter.cu", f"filter_lines<{_arguments(stored, p)}, {tuning.SEGMENT}>")
    launch = Launch(instance, ceil_div(outer * segments * inner, tuning.LINE_THREADS), tuning.LINE_THREADS)
    return _Pass(
        launch, words(*down, *down, outer, inner, segments, 0) + _filter(p), p.padded(shape, (axis,))
    )


def _planes(shape: Shape, rows: str, stored: DType, p: Prefilter, limits: Limits) -> _Pass:
    lines, last = math.prod(shape[:-1]), len(shape) - 1
    if rows == "IMAGE":
        planes, down, axes = lines // shape[-2], _axis(shape[-2], p), (last - 1, last)
    else:
        planes, height = (1, lines) if rows == "LINES" else (lines, 1)
        down, axes = (height, 0, 0, 0), (last, last)
    across, halos, column_bytes = (
        _axis(shape[-1], p),
        reaches(p.order, p.dtype),
        _TILE_ROWS * p.dtype.itemsize,
    )
    warps = min(tuning.PLANE_THREADS, limits.shared_bytes // column_bytes - 1) // WARP
    threads = warps * WARP
    width = (threads - 2 * halos[0]) // warps * warps * (_TILE_ROWS if rows == "PIECES" else 1)
    bands, tiles = ceil_div(down[0], _TILE_ROWS), ceil_div(across[0], width)
    bounds = f"{threads}, {tuning.PLANE_BLOCKS[p.dtype.itemsize, len(halos)]}"
    instance = Instance("prefilter.cu", f"filter_planes<{_arguments(stored, p)}, {rows}, {bounds}>")
    launch = Launch(instance, planes * bands * tiles, threads, (threads + 1) * column_bytes)
    return _Pass(launch, words(*down, *across, planes, 1, bands, tiles) + _filter(p), p.padded(shape, axes))


def _axis(length: int, p: Prefilter) -> tuple[int, ...]:
    length += 2 * p.margin
    return length, p.margin, *repetition(p.boundary, length)


def _arguments(stored: DType, p: Prefilter) -> str:
    first, second = (*reaches(p.order, p.dtype), 0)[:2]
    return f"{cpp_type(stored)}, {cpp_type(p.dtype)}, {first}, {second}"


def _filter(p: Prefilter) -> bytes:
    rows = [
        [(1 - z) ** 2, (1 - z) / (1 + z), *(z**power for power in range(1, _MOST_POWERS + 1))]
        for z in (*poles(p.order), 0.0)[:2]
    ]
    with np.errstate(under="ignore"):
        return struct.pack("=qd", p.fill is None, p.fill or 0) + np.array(rows, p.dtype).tobytes()

"""Launches `prefilter` on the GPU: one pass for the last two axes, and one for each of the others."""

import functools
import math
import struct

import numpy as np

from ..._core.arrays import Array, DType, Shape
from ..._core.integers import ceil_div
from ..._core.splines import Prefilter, poles, reaches, repetition
from . import runtime
from . import spline_tuning as tuning
from .compiler import Instance
from .runtime import Launch, Limits
from .signal import cpp_type, words

_MOST_POWERS, _TILE_ROWS, _WARP = 46, 32, 32


def prefilter(out: Array, x: Array, p: Prefilter) -> None:
    x = runtime.compact(x)
    x = x.astype(p.dtype, copy=False) if x.size < tuning.LEAST_UNCONVERTED else x
    passes = plan_for(x.shape, x.dtype, p, runtime.limits())
    for left, (launch, fixed, shape) in enumerate(passes, 1 - len(passes)):
        y = runtime.empty(shape, p.dtype) if left else out
        runtime.launch(launch, words(runtime.address(x), runtime.address(y)) + fixed)
        x = y


@functools.lru_cache(maxsize=256)
def plan_for(shape: Shape, stored: DType, p: Prefilter, limits: Limits) -> list[tuple[Launch, bytes, Shape]]:
    passes, axes, last = [], p.axes, len(shape) - 1
    is_wide = shape[last] >= tuning.LEAST_PLANE_COLUMNS and math.prod(shape[:last]) >= tuning.LEAST_PLANE_ROWS
    while axes:
        if is_wide and axes[-1] == last:
            taken = axes[-2:] if last - 1 in axes and shape[-2] >= tuning.LEAST_PLANE_ROWS else axes[-1:]
            launch, layout = _planes(shape, len(taken) == 2, stored, p, limits)
        else:
            taken = axes[-1:]
            launch, layout = _lines(shape, axes[-1], stored, p)
        shape, stored, axes = p.padded(shape, taken), p.dtype, axes[: -len(taken)]
        fill = struct.pack("=qd", p.fill is None, p.fill or 0)
        passes.append((launch, layout + fill + _poles(p.order, p.dtype), shape))
    return passes


def _lines(shape: Shape, axis: int, stored: DType, p: Prefilter) -> tuple[Launch, bytes]:
    outer, inner = math.prod(shape[:axis]), math.prod(shape[axis + 1 :])
    down = _axis(shape[axis], p)
    segments = ceil_div(down[0], tuning.SEGMENT)
    instance = Instance("prefilter.cu", f"filter_lines<{_arguments(stored, p)}, {tuning.SEGMENT}>")
    launch = Launch(instance, ceil_div(outer * segments * inner, tuning.LINE_THREADS), tuning.LINE_THREADS)
    return launch, words(*down, *down, outer, inner, segments, 0)


def _planes(shape: Shape, both: bool, stored: DType, p: Prefilter, limits: Limits) -> tuple[Launch, bytes]:
    down = _axis(shape[-2], p) if both else (math.prod(shape[:-1]), 0, 0, 0)
    across, planes = _axis(shape[-1], p), math.prod(shape[:-2]) if both else 1
    halos, column_bytes = reaches(p.order, p.dtype), _TILE_ROWS * p.dtype.itemsize
    warps = min(tuning.PLANE_THREADS, limits.shared_bytes // column_bytes - 1) // _WARP
    threads = warps * _WARP
    bands, tiles = (
        ceil_div(down[0], _TILE_ROWS),
        ceil_div(across[0], (threads - 2 * halos[0]) // warps * warps),
    )
    bounds = f"{threads}, {tuning.PLANE_BLOCKS[p.dtype.itemsize, len(halos)]}"
    instance = Instance("prefilter.cu", f"filter_planes<{_arguments(stored, p)}, {int(both)}, {bounds}>")
    launch = Launch(instance, planes * bands * tiles, threads, (threads + 1) * column_bytes)
    return launch, words(*down, *across, planes, 1, bands, tiles)


def _axis(length: int, p: Prefilter) -> tuple[int, ...]:
    length += 2 * p.margin
    return length, p.margin, *repetition(p.boundary, length)


def _arguments(stored: DType, p: Prefilter) -> str:
    first, second = (*reaches(p.order, p.dtype), 0)[:2]
    return f"{cpp_type(stored)}, {cpp_type(p.dtype)}, {first}, {second}"


@functools.cache
def _poles(order: int, dtype: DType) -> bytes:
    rows = [
        [(1 - z) ** 2, (1 - z) / (1 + z), *(z**power for power in range(1, _MOST_POWERS + 1))]
        for z in (*poles(order), 0.0)[:2]
    ]
    with np.errstate(under="ignore"):
        return np.array(rows, dtype).tobytes()

"""Launches a separable distance transform: bands along the first axis, then lines along each other."""

import functools
import math
import struct
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, Shape
from ..._core.distances import long_axes
from ..._core.integers import ceil_div, power_of_two, round_up
from ..._core.memo import frozen
from ..._core.packed_bits import value_bits
from . import distance_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import Launch, Limits
from .signal import cpp_type, words

_SPACING, _GROUP, _NO_INT_COST = 32, 8, 2**30  # as in distance_lines.cu
MOST_LINE = 2**30
_MOST_DENOMINATOR = 1000
_BYTE, _SOURCE = np.dtype(np.uint8), np.dtype(np.int64)


class Pass(NamedTuple):
    launch: Launch
    workspace_bytes: int
    tail: bytes


class _Plan(NamedTuple):
    bands: Launch
    band_bytes: int
    band_tail: bytes
    cost_dtype: DType
    table: NDArray[np.int64]
    passes: list[Pass]


def transform(distances: Array, indices: Array, x: Array, metric: str, spacings: tuple[float, ...]) -> None:
    """`metric` is one of distance_lines.cu. Either result may be empty; only "EUCLIDEAN" has indices."""
    plan = plan_for(x.shape, x.dtype, metric, spacings, indices.size > 0, runtime.limits())
    x, table, bands = (
        runtime.compact(x),
        runtime.compact(plan.table),
        runtime.empty((plan.band_bytes,), _BYTE),
    )
    runtime.launch(plan.bands, words(runtime.address(x), runtime.address(bands)) + plan.band_tail)
    costs = sources = None
    if len(plan.passes) > 1:
        fits = distances.size and distances.dtype == plan.cost_dtype
        costs = distances if fits else runtime.empty(x.shape, plan.cost_dtype)
    for each in plan.passes:
        has_next = indices.size and each is not plan.passes[-1]
        new_sources = runtime.empty(x.shape, _SOURCE) if has_next else None
        workspace = runtime.empty((each.workspace_bytes,), _BYTE) if each.workspace_bytes else None
        arrays = bands, costs, sources, new_sources, distances, indices, table, workspace
        addresses = (0 if array is None or not array.size else runtime.address(array) for array in arrays)
        runtime.launch(each.launch, words(*addresses) + each.tail)
        bands, sources = None, new_sources


@functools.lru_cache(maxsize=64)
def plan_for(
    shape: Shape, dtype: DType, metric: str, spacings: tuple[float, ...], indices: bool, limits: Limits
) -> _Plan:
    axes, size = long_axes(shape), math.prod(shape)
    lengths, apart = [shape[axis] for axis in axes], [spacings[axis] for axis in axes]
    if len(axes) == 1:
        lengths, apart = [*lengths, 1], apart * 2
    if max(lengths[1:]) > MOST_LINE:
        raise ValueError(f"on a GPU, only the first axis may be longer than 2**30, but the shape is {shape}")
    whole = _whole_multiples(apart)
    is_whole = (
        whole
        and sum((each * (n + _GROUP)) ** 2 for each, n in zip(whole, lengths, strict=True)) < _NO_INT_COST
    )
    cost_dtype, row, band_bytes = (np.dtype("i4"), "short", 8) if is_whole else (np.dtype("f8"), "i64", 24)
    units, scale = (whole, apart[0] / whole[0]) if is_whole else (apart, 1.0)
    passes = []
    for axis in range(1, len(lengths)):
        is_last = axis == len(lengths) - 1
        launch, workspace_bytes, tail = lines_pass(
            lengths, axis, metric, cost_dtype, row, indices, limits, is_last
        )
        tail = words(len(shape), size) + tail + struct.pack("=3d", units[0], units[axis], scale)
        passes.append(Pass(launch, workspace_bytes, tail))
    columns, bands = size // lengths[0], ceil_div(lengths[0], 32)
    launch, tail = _bands(lengths[0], columns, dtype, row, limits)
    table = np.append(shape[::-1], np.array(spacings[::-1], np.float64).view(np.int64))
    return _Plan(launch, bands * columns * band_bytes, tail, cost_dtype, frozen(table), passes)


def _whole_multiples(spacings: list[float]) -> list[int]:
    """The least whole numbers in the same proportion, to within rounding, or none."""
    if min(spacings) == 0:
        return []
    ratios = [Fraction(each) / Fraction(min(spacings)) for each in spacings]
    simple = [ratio.limit_denominator(_MOST_DENOMINATOR) for ratio in ratios]
    if any(abs(near / ratio - 1) > 2**-51 for near, ratio in zip(simple, ratios, strict=True)):
        return []
    return [int(near * math.lcm(*(each.denominator for each in simple))) for near in simple]


def lines_pass(
    lengths: list[int],
    axis: int,
    metric: str,
    cost_dtype: DType,
    row: str,
    indices: bool,
    limits: Limits,
    is_last: bool,
) -> Pass:
    length, inner, lines = lengths[axis], math.prod(lengths[axis + 1 :]), math.prod(lengths) // lengths[axis]
    spans, coarsest = ceil_div(length, _SPACING), 1
    while coarsest < spans:
        coarsest *= tuning.ANCHOR_RADIX
    pitch = round_up(length, _GROUP) + 16 // cost_dtype.itemsize  # the padding spreads lines over the banks
    line_bytes = pitch * cost_dtype.itemsize * (1 if is_last else 2) + 4 * (spans + 1)
    tile_lines = _tile_lines(length, inner, lines, limits.shared_bytes // line_bytes, limits)
    tile_bytes, blocks = round_up(tile_lines * line_bytes, 16), ceil_div(lines, tile_lines)
    in_shared = tile_bytes <= limits.shared_bytes
    if not in_shared:
        blocks = min(blocks, 2 * limits.processors)
    numbers = tuning.ANCHOR_RADIX, tuning.LINE_BLOCKS[cost_dtype.itemsize], in_shared, not is_last, indices
    arguments = ", ".join((metric, cpp_type(cost_dtype), row, *(str(each).lower() for each in numbers)))
    threads = tuning.LINE_THREADS * (2 if tile_bytes > tuning.CROWDED_BYTES else 1)
    return Pass(
        Launch(
            Instance("distance_lines.cu", f"distance_lines<{arguments}>"),
            blocks,
            threads,
            tile_bytes * in_shared,
        ),
        0 if in_shared else blocks * tile_bytes,
        words(length, inner, lines, tile_lines, pitch, tile_bytes, coarsest // tuning.ANCHOR_RADIX),
    )


def _tile_lines(length: int, inner: int, lines: int, fitting: int, limits: Limits) -> int:
    wanted = min(tuning.TILE_PIXELS // length, lines // (4 * limits.processors), tuning.LINE_THREADS)
    least = max(tuning.LEAST_STRIDED_LINES if inner > 1 else 1, tuning.LINE_THREADS // length)
    return power_of_two(min(max(wanted, least), fitting // 2))


def _bands(rows: int, columns: int, dtype: DType, row: str, limits: Limits) -> tuple[Launch, bytes]:
    """Few columns are spread over more blocks, and few bands leave a block's threads to more columns."""
    bands, threads = ceil_div(rows, 32), tuning.BAND_THREADS
    abreast = min(power_of_two(2 * columns // limits.processors), tuning.MOST_BAND_COLUMNS)
    abreast = max(abreast, threads // power_of_two(bands))
    unsigned = np.dtype(f"u{dtype.itemsize}")
    instance = Instance("distance_bands.cu", f"distance_bands<{cpp_type(unsigned)}, {row}>")
    launch = Launch(instance, ceil_div(columns, abreast), threads, 16 * threads)
    return launch, words(value_bits(dtype), rows, columns, abreast, ceil_div(bands, threads // abreast))

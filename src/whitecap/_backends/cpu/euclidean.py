"""The Euclidean distance transform on the CPU, one axis at a time, on squares held in the result.

Along the first axis, two scans over whole rows find the nearest feature. Along each other, the search is the
GPU's: the first cheapest candidate never moves backward, so anchors found by bisection bound it. That takes
more arithmetic than a stack of parabolas, but in vectors and with few branches.
"""

import functools
import math
from typing import Any

import numpy as np

from ..._core.arrays import Array, Shape
from ..._core.distances import Euclidean, long_axes, shared_spacing
from ..._core.integers import ceil_div, round_up
from . import distance_tuning as tuning
from . import pool
from .bit_counts import highest_one
from .compiler import helper, ordered_kernel
from .euclidean_vectors import SPAN, solve_span, winner_at
from .features import source_dtype, write_coordinates, zero_where
from .lines import address_of


def euclidean(out: tuple[Array, Array], x: Array, params: Euclidean) -> None:
    distances, indices = out
    costs = distances.reshape(-1) if params.distances else np.empty(x.size)
    sources = np.empty(x.size * params.indices, source_dtype(x.size))
    threads, axes = pool.threads_for(x.size * tuning.PIXEL_COST), long_axes(x.shape)
    scale = shared_spacing(x.shape, params.spacings)
    spacings = params.spacings if scale is None else (1.0,) * x.ndim
    mask = zero_where(x)
    columns = x.size // x.shape[axes[0]]

    def scan(first: int, stop: int) -> bool:
        bounds = columns * first // threads, columns * stop // threads
        below = np.empty(bounds[1] - bounds[0])
        return _scan(mask, costs, sources, below, columns, spacings[axes[0]], *bounds)

    if not any(pool.over_range(scan, threads, threads)):
        _measure_from_corner(costs.reshape(x.shape), indices, params.spacings)
        return
    factor = 1.0 if scale is None else scale
    for axis in axes[1:]:
        extend_along(costs, sources, x.shape, axis, spacings[axis], threads, 2, (axis == axes[-1], factor))
    if len(axes) == 1:
        np.multiply(np.sqrt(costs, out=costs), factor, out=costs)
    if params.indices:
        write_coordinates(indices, sources, x.shape, threads)


def extend_along(
    costs: Array,
    sources: Array,
    shape: Shape,
    axis: int,
    spacing: float,
    threads: int,
    power: int,
    roots: tuple[bool, float] = (False, 1.0),
) -> None:
    """A way costs this `power` of its length. `roots` says whether to end in distances, and their scale."""
    length, inner = shape[axis], math.prod(shape[axis + 1 :])
    tiles = costs.size // (length * inner) * ceil_div(inner, tuning.LINES_ABREAST)
    job = costs, sources, length, inner, spacing, power, *roots
    pool.over_range(functools.partial(_extend, *job), tiles, threads)


def _measure_from_corner(distances: Array, indices: Array, spacings: tuple[float, ...]) -> None:
    distances[...] = indices[...] = 0
    indices[:1] = -1
    for axis, places in enumerate(np.indices(distances.shape, sparse=True)):
        distances += ((places + (axis == 0)) * spacings[axis]) ** 2
    np.sqrt(distances, out=distances)


@ordered_kernel
def _scan(
    mask: Any, costs: Any, sources: Any, below: Any, columns: int, spacing: float, first: int, stop: int
) -> bool:
    """Says whether these columns have a feature. On the way down, `costs` holds the row of the last one."""
    rows, count = len(costs) // columns, stop - first
    for column in range(count):
        below[column] = -np.inf
    for row in range(rows):
        pixels, above = mask[row * columns + first :], costs[row * columns + first :]
        for column in range(count):
            above[column] = below[column] = below[column] if pixels[column] else np.float64(row)
    found = False
    for column in range(count):
        found |= below[column] >= 0
        below[column] = np.inf
    for row in range(rows - 1, -1, -1):
        start = row * columns + first
        above, chosen = costs[start:], sources[start:]
        if len(sources):
            for column in range(count):
                is_up = row - above[column] <= below[column] - row
                nearest = max(above[column] if is_up else below[column], 0.0)
                chosen[column] = np.int64(nearest) * columns + first + column
        for column in range(count):
            below[column] = np.float64(row) if above[column] == row else below[column]
            apart = min(row - above[column], below[column] - row)
            above[column] = (apart * spacing) ** 2 if apart < np.inf else np.inf
    return found


def _extend(
    costs: Array, sources: Array, length: int, inner: int, spacing: float, power: int, *job: Any
) -> None:
    # The padding takes what vectors overrun, and spreads rows of a power of two over the cache.
    pitch = round_up(length, SPAN) + 8
    shape = min(inner, tuning.LINES_ABREAST), pitch
    tiles = np.full(shape, np.inf), np.empty(shape), np.empty(shape, sources.dtype), np.empty(shape, np.int64)
    squares = np.abs(np.arange(-pitch, pitch) * spacing) ** power
    anchors = np.empty(ceil_div(length, SPAN) + 1, np.int64)
    _extend_tiles(costs, sources, *tiles, address_of(squares) + 8 * pitch, anchors, length, inner, *job)


@ordered_kernel
def _extend_tiles(
    costs: Any,
    sources: Any,
    old_costs: Any,
    new_costs: Any,
    old_sources: Any,
    winners: Any,
    squares: int,
    anchors: Any,
    length: int,
    inner: int,
    is_last: bool,
    scale: float,
    first: int,
    stop: int,
) -> None:
    """Lines are copied to a tile and back, several abreast if they are strided."""
    abreast, has_sources = len(old_costs), len(sources) > 0
    for number in range(first, stop):
        outer, across = divmod(number, (inner + abreast - 1) // abreast)
        base, lines = outer * length * inner + across * abreast, min(abreast, inner - across * abreast)
        _gather(costs[base:], old_costs, inner, length, lines)
        for line in range(lines):
            wanted = winners[line].ctypes.data if has_sources else 0
            _solve(old_costs[line].ctypes.data, squares, anchors, length, new_costs[line].ctypes.data, wanted)
        if is_last:
            roots, solved = costs[base:], new_costs[0]
            for x in range(length):
                roots[x] = np.sqrt(solved[x]) * scale
        else:
            for x in range(length):
                row = costs[base + x * inner :]
                for line in range(lines):
                    row[line] = new_costs[line, x]
        if has_sources:
            _gather(sources[base:], old_sources, inner, length, lines)
            for x in range(length):
                chosen = sources[base + x * inner :]
                for line in range(lines):
                    chosen[line] = old_sources[line, winners[line, x]]


@helper
def _gather(array: Any, tile: Any, step: int, length: int, lines: int) -> None:
    if step == 1:
        for x in range(length):
            tile[0, x] = array[x]
    else:
        for x in range(length):
            row = array[x * step :]
            for line in range(lines):
                tile[line, x] = row[line]


@helper
def _solve(line: int, squares: int, anchors: Any, length: int, costs: int, winners: int) -> None:
    spans = len(anchors) - 1
    anchors[0], anchors[spans] = 0, length - 1
    step = 1 << highest_one(spans)
    while step:
        for anchor in range(step, spans, 2 * step):
            one, other = anchors[anchor - step], anchors[min(anchor + step, spans)]
            # Rounding can put two anchors out of order.
            anchors[anchor] = winner_at(line, squares, anchor * SPAN, min(one, other), max(one, other))
        step >>= 1
    for span in range(spans):
        first, last = min(anchors[span], anchors[span + 1]), max(anchors[span], anchors[span + 1])
        if winners:
            solve_span(line, squares, span * SPAN, first, last, costs, winners)
        else:
            solve_span(line, squares, span * SPAN, first, last, costs, None)

"""The Euclidean distance transform on the CPU, one axis at a time, on squares held in the result.

Along the first axis, two scans over whole rows find the nearest feature. Along each other, a line's costs are
parabolas, and a stack holds their lower envelope.
"""

import functools
import math
from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._core.distances import Euclidean, long_axes
from ..._core.integers import ceil_div
from . import pool
from . import runs_tuning as tuning
from .compiler import helper, keep_compact, ordered_kernel
from .features import source_dtype, write_coordinates
from .lines import address_of
from .pointers import pointer_to


def euclidean(out: tuple[Array, Array], x: Array, params: Euclidean) -> None:
    distances, indices = out
    costs = distances.reshape(-1) if params.distances else np.empty(x.size)
    sources = np.empty(x.size * params.indices, source_dtype(x.size))
    threads, axes = pool.threads_for(x.size * tuning.DISTANCE_COST), long_axes(x.shape)
    # Whole squares tie exactly, so a spacing that all axes share is applied last.
    scale = params.spacings[axes[0]] if len({params.spacings[axis] for axis in axes}) == 1 else None
    spacings = params.spacings if scale is None else (1.0,) * x.ndim
    mask = np.ascontiguousarray(x if x.dtype.kind != "f" and x.itemsize == 1 else x != 0)
    columns = x.size // x.shape[axes[0]]

    def scan(first: int, stop: int) -> bool:
        bounds = columns * first // threads, columns * stop // threads
        below = np.empty(bounds[1] - bounds[0])
        return _scan(address_of(mask), costs, sources, below, columns, spacings[axes[0]], *bounds)

    if not any(pool.over_range(scan, threads, threads)):
        _measure_from_corner(costs.reshape(x.shape), indices, params.spacings)
        return
    factor = 1.0 if scale is None else scale
    for axis in axes[1:]:
        length, inner = x.shape[axis], math.prod(x.shape[axis + 1 :])
        tiles = x.size // (length * inner) * ceil_div(inner, tuning.LINES_ABREAST)
        job = costs, sources, length, inner, spacings[axis], axis == axes[-1], factor
        pool.over_range(functools.partial(_extend, *job), tiles, threads)
    if len(axes) == 1:
        np.multiply(np.sqrt(costs, out=costs), factor, out=costs)
    if params.indices:
        write_coordinates(indices, sources, x.shape, threads)


def _measure_from_corner(distances: Array, indices: Array, spacings: tuple[float, ...]) -> None:
    distances[...] = indices[...] = 0
    indices[:1] = -1
    for axis, places in enumerate(np.indices(distances.shape, sparse=True)):
        distances += ((places + (axis == 0)) * spacings[axis]) ** 2
    np.sqrt(distances, out=distances)


@ordered_kernel
def _scan(
    mask: int, costs: Any, sources: Any, below: Any, columns: int, spacing: float, first: int, stop: int
) -> bool:
    """Says whether these columns have a feature. On the way down, `costs` holds the row of the last one."""
    rows, count = len(costs) // columns, stop - first
    for column in range(count):
        below[column] = -np.inf
    for row in range(rows):
        pixels, above = pointer_to(mask + row * columns + first, np.uint8(0)), costs[row * columns + first :]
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


def _extend(costs: Array, sources: Array, length: int, inner: int, *job: Any) -> None:
    pitch = length + 8  # rows of a power of two would share their places in the cache
    shape = min(inner, tuning.LINES_ABREAST) * (inner > 1), pitch
    tile = np.empty(shape), np.empty(shape, sources.dtype)
    stack = np.empty((pitch, 4)), np.empty(pitch, sources.dtype)
    _extend_tiles(costs, sources, *tile, *stack, length, inner, *job)


@ordered_kernel
def _extend_tiles(
    costs: Any,
    sources: Any,
    tile: Any,
    tile_sources: Any,
    stack: Any,
    stack_sources: Any,
    length: int,
    inner: int,
    spacing: float,
    is_last: bool,
    scale: float,
    first: int,
    stop: int,
) -> None:
    """Strided lines are copied out and back, several abreast."""
    abreast, has_sources = max(len(tile), 1), len(sources) > 0
    for number in range(first, stop):
        outer, across = divmod(number, (inner + abreast - 1) // abreast)
        base, lines = outer * length * inner + across * abreast, min(abreast, inner - across * abreast)
        if inner > 1:
            _move(costs[base:], tile, inner, length, lines, True)
            if has_sources:
                _move(sources[base:], tile_sources, inner, length, lines, True)
        for line in range(lines):
            own = tile[line][:length] if inner > 1 else costs[base : base + length]
            own_sources = tile_sources[line] if inner > 1 else sources[base:]
            _envelope(own, own_sources, has_sources, stack, stack_sources, spacing)
            if is_last:
                for x in range(length):
                    own[x] = np.sqrt(own[x]) * scale
        if inner > 1:
            _move(costs[base:], tile, inner, length, lines, False)
            if has_sources:
                _move(sources[base:], tile_sources, inner, length, lines, False)


@helper
def _move(array: Any, tile: Any, step: int, length: int, lines: int, into_tile: bool) -> None:
    keep_compact()
    for x in range(length):
        row = array[x * step :]
        if into_tile:
            for line in range(lines):
                tile[line, x] = row[line]
        else:
            for line in range(lines):
                row[line] = tile[line, x]


@helper
def _envelope(
    line: Any, sources: Any, has_sources: bool, stack: Any, stack_sources: Any, spacing: float
) -> None:
    """Each entry of the stack is a place, its cost, and that cost plus the place's square."""
    top, weight = -1, spacing * spacing
    for x in range(len(line)):
        if line[x] < np.inf:
            height = line[x] + weight * x * x
            while top > 0 and (stack[top, 2] - stack[top - 1, 2]) * (x - stack[top, 0]) > (
                height - stack[top, 2]
            ) * (stack[top, 0] - stack[top - 1, 0]):
                top -= 1
            top += 1
            stack[top, 0], stack[top, 1], stack[top, 2] = x, line[x], height
            if has_sources:
                stack_sources[top] = sources[x]
    if top < 0:
        return
    entry = 0
    for x in range(len(line)):
        cost = stack[entry, 1] + weight * (x - stack[entry, 0]) ** 2
        while entry < top:
            rival = stack[entry + 1, 1] + weight * (x - stack[entry + 1, 0]) ** 2
            if rival >= cost:
                break
            cost, entry = rival, entry + 1
        line[x] = cost
        if has_sources:
            sources[x] = stack_sources[entry]

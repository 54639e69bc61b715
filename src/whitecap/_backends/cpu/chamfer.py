"""The chamfer distance transform on the CPU: a raster scan forward, and its mirror image.

A row first takes from each neighbour in an earlier row, in vectors, and then from its own pixels in turn.
Distances are unsigned here, so that -1 is the largest.
"""

from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._core.distances import Chamfer, Ties
from ..._core.neighbours import rows_of
from . import distance_tuning as tuning
from . import pool
from .compiler import helper, kernel
from .faces import faces_at
from .features import source_dtype, write_coordinates, zero_where
from .memory import size_of
from .pointers import pointer_to


def chamfer(out: tuple[Array, Array], x: Array, params: Chamfer) -> None:
    distances, indices = out
    longest = x.shape.index(max(x.shape))
    if x.shape[-1] < tuning.SHORT_ROW <= x.shape[longest] and params.ties is None and params.name(x.ndim):
        turned = np.empty(x.swapaxes(longest, -1).shape, distances.dtype)
        chamfer((turned, indices), x.swapaxes(longest, -1), params)
        distances[...] = turned.swapaxes(longest, -1)
        return
    rows, steps = rows_of(x.shape, params.steps), distances.reshape(-1).view(np.uint32)
    sources = np.arange(0 if params.ties is None else x.size, dtype=source_dtype(x.size))
    _start(zero_where(x), steps)
    for way in (1, -1):
        _scan(steps, sources, rows.extents, rows.earlier, rows.joined, params.ties is Ties.LAST, way)
    if len(sources):
        write_coordinates(indices, sources, x.shape, pool.threads_for(x.size * tuning.PIXEL_COST))


@kernel
def _start(mask: Any, steps: Any) -> None:
    for pixel in range(len(steps)):
        steps[pixel] = -int(mask[pixel] != 0)


@helper
def _further(steps: Any) -> Any:
    return max(np.uint32(steps + np.uint32(1)), steps)


@helper
def _chosen(steps: Any, source: Any, held_steps: Any, held_source: Any, last_wins: bool) -> Any:
    is_tied = (steps == held_steps) & (steps != np.uint32(0xFFFFFFFF))
    return source if (steps < held_steps) | (last_wins & is_tied & (source > held_source)) else held_source


@helper
def _from(array: Any, index: int) -> Any:
    """Far cheaper than a slice, which counts in short rows."""
    return pointer_to(np.int64(array.ctypes.data) + index * size_of(array[0]), array[0])


@kernel
def _scan(
    steps: Any, sources: Any, extents: Any, earlier_rows: Any, joined: bool, last_wins: bool, way: int
) -> None:
    width = extents[0]
    rows = len(steps) // width
    for turn in range(rows):
        low, high = faces_at(turn, extents)
        start = (turn if way > 0 else rows - 1 - turn) * width
        for other in range(len(earlier_rows)):
            if low & earlier_rows[other, 1] | high & earlier_rows[other, 2]:
                continue
            for side in range(-1, 2):
                if earlier_rows[other, 3] >> side + 1 & 1:
                    to = start + (side * way < 0)
                    at = to + way * (side - earlier_rows[other, 0] * width)
                    own, theirs = _from(steps, to), _from(steps, at)
                    if len(sources):
                        held, offered = _from(sources, to), _from(sources, at)
                        for x in range(width - abs(side)):
                            held[x] = _chosen(_further(theirs[x]), offered[x], own[x], held[x], last_wins)
                    for x in range(width - abs(side)):
                        own[x] = min(own[x], _further(theirs[x]))
        if joined:
            first = start if way > 0 else start + width - 1
            own = _from(steps, first)
            carried = np.int64(own[0])
            for x in range(way, way * width, way):
                if len(sources):
                    held = _from(sources, first + x)
                    held[0] = _chosen(carried + 1, held[-way], np.int64(own[x]), held[0], last_wins)
                own[x] = carried = min(carried + 1, np.int64(own[x]))

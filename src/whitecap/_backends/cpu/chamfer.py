"""The chamfer distance transform on the CPU: a raster scan forward, and its mirror image.

A row first takes from each neighbour in an earlier row, in vectors, and then from its own pixels in turn.
"""

from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._core.distances import Chamfer, Ties
from ..._core.neighbours import rows_of
from . import pool
from . import runs_tuning as tuning
from .compiler import helper, kernel
from .faces import faces_at
from .features import source_dtype, write_coordinates


def chamfer(out: tuple[Array, Array], x: Array, params: Chamfer) -> None:
    distances, indices = out
    np.subtract(x == 0, 1, out=distances, dtype=np.int32)
    rows, steps = rows_of(x.shape, params.steps), distances.reshape(-1).view(np.uint32)
    sources = np.arange(0 if params.ties is None else x.size, dtype=source_dtype(x.size))
    for way in (1, -1):
        _scan(steps, sources, rows.extents, rows.earlier, rows.joined, params.ties is Ties.LAST, way)
    if params.ties is not None:
        write_coordinates(indices, sources, x.shape, pool.threads_for(x.size * tuning.DISTANCE_COST))


@helper
def _further(steps: Any) -> Any:
    """One more, unless it is the largest number, which stands for no way."""
    return max(np.uint32(steps + np.uint32(1)), steps)


@helper
def _wins(steps: Any, source: Any, held_steps: Any, held_source: Any, last_wins: bool) -> bool:
    is_tied = (steps == held_steps) & (steps != np.uint32(0xFFFFFFFF))
    return (steps < held_steps) | (last_wins & is_tied & (source > held_source))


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
                    _take(steps[to:], sources[to:], steps[at:], sources[at:], width - abs(side), last_wins)
        if joined:
            pixel = np.uint64(start if way > 0 else start + width - 1)
            carried, source = steps[pixel], sources[pixel] if len(sources) else 0
            for _ in range(width - 1):
                pixel += np.uint64(way)
                carried = _further(carried)
                if len(sources):
                    wins = _wins(carried, source, steps[pixel], sources[pixel], last_wins)
                    sources[pixel] = source = source if wins else sources[pixel]
                steps[pixel] = carried = min(carried, steps[pixel])


@helper
def _take(own: Any, own_sources: Any, theirs: Any, their_sources: Any, count: int, last_wins: bool) -> None:
    if len(own_sources):
        for column in range(count):
            offered, held = their_sources[column], own_sources[column]
            wins = _wins(_further(theirs[column]), offered, own[column], held, last_wins)
            own_sources[column] = offered if wins else held
    for column in range(count):
        own[column] = min(own[column], _further(theirs[column]))

"""`overlap_add` on the CPU. A tile of outputs stays in the cache while every frame over it is added."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.frame_sum import FrameSum
from . import pool, tuning
from .compiler import helper, kernel

_TILE = 4096


def overlap_add(
    out: NDArray[Any], frames: NDArray[Any], window: NDArray[Any], gains: NDArray[Any] | None, p: FrameSum
) -> None:
    lines = out.reshape(-1, p.outputs)
    frames = np.require(frames, requirements=["C", "A", "W"]).reshape(len(lines), *frames.shape[-2:])
    table = np.empty((0, p.hop), window.dtype) if gains is None else np.array(gains)
    window, tiles = np.array(window), -(-p.outputs // _TILE)
    pool.over_range(
        lambda first, stop: _add_tiles(lines, frames, window, table, p.shift, p.start, first, stop),
        len(lines) * tiles,
        pool.threads_for(out.size * p.depth * tuning.MULTIPLIES_PER_MOVE),
    )


@kernel
def _add_tiles(
    out: Any, frames: Any, window: Any, gains: Any, shift: int, start: int, first: int, stop: int
) -> None:
    outputs, hop, count, size = out.shape[1], gains.shape[1], frames.shape[1], frames.shape[2]
    length, tiles = len(window), (outputs + _TILE - 1) // _TILE
    for task in range(first, stop):
        line, tile = divmod(task, tiles)
        y, low, high = out[line], start + tile * _TILE, start + min((tile + 1) * _TILE, outputs)
        for place in range(low, high):
            y[np.uint64(place - start)] = 0
        for q in range(max((low - length) // hop + 1, 0), min((high - 1) // hop + 1, count)):
            begin, end, offset = max(low - q * hop, 0), min(high - q * hop, length), q * hop - start
            _add(y, offset, frames[line, q], size - shift, window, begin, min(end, shift))
            _add(y, offset, frames[line, q], -shift, window, max(begin, shift), end)
        if len(gains):
            full = min(count, (length + hop - 1) // hop) - 1
            for block in range(low // hop, (high - 1) // hop + 1):
                row = gains[min(block, full) + max(block - count + 1, 0)]
                for i in range(max(low - block * hop, 0), min(high - block * hop, hop)):
                    y[np.uint64(block * hop - start + i)] *= row[np.uint64(i)]


@helper
def _add(y: Any, y_offset: int, frame: Any, frame_offset: int, window: Any, begin: int, end: int) -> None:
    for i in range(begin, end):
        y[np.uint64(y_offset + i)] += frame[np.uint64(frame_offset + i)] * window[np.uint64(i)]

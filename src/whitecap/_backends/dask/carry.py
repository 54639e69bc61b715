"""Keeps a recursive filter over a long signal from holding every chunk in memory.

States pass along a row of chunks one by one, while idle workers go on loading more, and a backward run waits
for the whole of the forward one. Tiles that start from rest need not wait.
"""

import math

from ..._core.arrays import Array, resized
from ..._core.tiling import Span, Tiling
from .lines import most_bytes_at_once

_MOST_CHUNKS_IN_A_RUN_UP = 4


def with_run_ups(tiling: Tiling, x: Array) -> Tiling:
    """If a row of chunks is too much to hold, each tile starts as far back as a state matters."""
    carry = tiling.carry
    if carry is None:
        return tiling
    spans, length = tiling.spans[carry.axis], x.shape[carry.axis]
    row_bytes = math.prod(resized(x.chunksize, carry.axis, length)) * x.itemsize
    memory = carry.memory() if len(spans) > 1 and row_bytes > most_bytes_at_once() else None
    if memory is None or memory > _MOST_CHUNKS_IN_A_RUN_UP * x.chunksize[carry.axis]:
        return tiling

    def widened(span: Span) -> Span:
        if carry.reverse:
            return span._replace(stop=min(span.stop + memory, length))
        return span._replace(first=max(span.first - memory, 0), skip=min(span.first, memory))

    every = (*tiling.spans[: carry.axis], list(map(widened, spans)), *tiling.spans[carry.axis + 1 :])
    return tiling._replace(spans=every, carry=carry._replace(restarts=True))

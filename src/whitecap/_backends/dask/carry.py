"""Keeps a backward run over a long signal from holding every chunk in memory.

Its first output waits for the last chunk, and Dask would keep all that a forward run has made until then.
"""

import math

from ..._core.arrays import Array, resized
from ..._core.tiling import Tiling
from .lines import most_bytes_at_once

_MOST_CHUNKS_AHEAD = 4


def looking_ahead(tiling: Tiling, x: Array) -> Tiling:
    """If a row of chunks is too much to hold, each tile starts from rest, as far ahead as a state matters."""
    carry = tiling.carry
    if carry is None or not carry.reverse:
        return tiling
    spans, length = tiling.spans[carry.axis], x.shape[carry.axis]
    row_bytes = math.prod(resized(x.chunksize, carry.axis, length)) * x.itemsize
    memory = carry.memory() if len(spans) > 1 and row_bytes > most_bytes_at_once() else None
    if memory is None or memory > _MOST_CHUNKS_AHEAD * x.chunksize[carry.axis]:
        return tiling
    wider = [span._replace(stop=min(span.stop + memory, length)) for span in spans]
    every = tuple(wider if axis == carry.axis else each for axis, each in enumerate(tiling.spans))
    return tiling._replace(spans=every, carry=carry._replace(restarts=True))

"""`distance_pass` on the CPU. Costs that add up take the search of `euclidean`, and others a queue."""

import functools
import math
from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._core.distances import DistancePass
from ..distance_start import start_costs, start_sources
from . import distance_tuning as tuning
from . import pool
from .compiler import ordered_kernel
from .euclidean import extend_along


def distance_pass(out: Array, x: Array, sources: Array | None, p: DistancePass) -> None:
    costs, new_sources = out if isinstance(out, tuple) else (out, np.empty(0, np.int32))
    start_costs(costs, x)
    if new_sources.size:
        start_sources(new_sources, sources, p)
    threads = pool.threads_for(x.size * tuning.PIXEL_COST)
    if p.metric != "chessboard" or x.dtype.kind == "b":  # along one axis, it is the taxicab metric
        power = 2 if p.metric == "euclidean" else 1
        extend_along(costs.reshape(-1), new_sources.reshape(-1), x.shape, p.axis, p.spacing, threads, power)
        return
    length, inner = x.shape[p.axis], math.prod(x.shape[p.axis + 1 :])
    across = costs.reshape(-1, length, inner).swapaxes(1, 2)
    lines = np.ascontiguousarray(across)
    pool.over_range(functools.partial(_chessboard, lines.reshape(-1), length), x.size // length, threads)
    across[...] = lines


def _chessboard(costs: Array, length: int, first: int, stop: int) -> None:
    _sweep_lines(costs, np.empty(length, np.int64), np.empty(length), first, stop)


@ordered_kernel
def _sweep_lines(costs: Any, places: Any, held: Any, first: int, stop: int) -> None:
    """Each way, a queue holds candidates of rising cost. The oldest leaves once the next is as cheap."""
    length = len(places)
    for line in range(first, stop):
        for way in (1, -1):
            at, head, tail = line * length + (length - 1) * (way < 0), 0, 0
            for x in range(length):
                while tail > head and held[tail - 1] >= costs[at]:
                    tail -= 1
                places[tail], held[tail] = x, costs[at]
                tail += 1
                while tail - head > 1 and x - places[head] >= held[head + 1]:
                    head += 1
                costs[at] = max(held[head], x - places[head])
                at += way

"""The least and the greatest sample of every aligned run of 8, 64, 512... samples, and walks over them.

A walk climbs while whole runs let it pass, and descends into the run that stops it, so none is long.
kernels/peak_walks.cu is the CUDA twin.
"""

import functools
import operator
import sys
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.peaks import FAN_BITS, Walk, level_starts
from . import peaks_tuning as tuning
from . import pool
from .compiler import helper, kernel
from .marks import plain

FAN = 1 << FAN_BITS
LEAST, GREATEST = 0, 1


def walk(
    walker: Callable[..., tuple[int, int]], plain_passes: int, out: tuple[NDArray[Any], ...], x: NDArray[Any],
    params: Walk, *inputs: Any,
) -> None:  # fmt: skip
    """Runs `walker(x, nodes, starts, *inputs, *results, first, stop, allowance)`.

    It returns its `Trouble` and the row that it has reached, which is short of `stop` if its walks have
    passed more samples than the allowance, its share of `plain_passes` over x. Only then is the hierarchy
    worth building.
    """
    x, arrays, building = plain(x), (*inputs, *out[:-1]), threading.Lock()
    is_short = params.reach <= tuning.MOST_PLAIN_REACH

    @functools.cache
    def hierarchy(reach: int) -> tuple[NDArray[Any], NDArray[Any]]:
        starts = np.array(level_starts(x.size, reach))
        nodes = np.empty((starts[-1], 2), x.dtype)
        if len(nodes):
            _build(x, nodes, starts)
        return nodes, starts

    def share(first: int, stop: int) -> int:
        allowance = sys.maxsize if is_short else plain_passes * x.size * (stop - first) // params.peaks
        trouble, row = walker(x, *hierarchy(0), *arrays, first, stop, allowance)
        if row == stop:
            return trouble
        with building:
            built = hierarchy(params.reach)
        return trouble | walker(x, *built, *arrays, row, stop, sys.maxsize)[0]

    threads = pool.threads_for(params.peaks * tuning.MULTIPLIES_PER_WALK)
    out[-1][0] = (
        functools.reduce(operator.or_, pool.over_range(share, params.peaks, threads)) if params.peaks else 0
    )


@kernel
def _build(x: Any, nodes: Any, starts: Any) -> None:
    """Both extremes are NaN if any sample is, so that every walk stops there."""
    for level in range(len(starts) - 1):
        for index in range(starts[level + 1] - starts[level]):
            least, greatest, spoiled = np.inf, -np.inf, False
            for child in range(FAN):
                low = extreme(x, nodes, starts, level, index * FAN + child, LEAST)
                high = extreme(x, nodes, starts, level, index * FAN + child, GREATEST)
                least = low if low < least else least
                greatest = high if high > greatest else greatest
                spoiled |= low != low
            place = np.uint64(starts[level] + index)
            nodes[place, LEAST] = np.nan if spoiled else least
            nodes[place, GREATEST] = np.nan if spoiled else greatest


@helper
def extreme(x: Any, nodes: Any, starts: Any, level: int, index: int, which: int) -> Any:
    if level == 0:
        return x[np.uint64(index)]
    return nodes[np.uint64(starts[np.uint64(level - 1)] + index), np.uint64(which)]

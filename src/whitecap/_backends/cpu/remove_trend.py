"""`remove_trend` on the CPU: a pass for each line's two moments, in double precision, and one to subtract."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import real_dtype
from ..._core.trend import Trend
from . import pool, tuning
from .compiler import helper, kernel

_MOVES_PER_SAMPLE = 2


def remove_trend(out: NDArray[Any], x: NDArray[Any], p: Trend) -> None:
    outer, length = math.prod(x.shape[: p.axis]), x.shape[p.axis]
    if x.dtype != p.dtype or not (x.flags.c_contiguous and x.flags.aligned):
        out[...] = x
        x = out
    source, target = (each.reshape(-1).view(real_dtype(p.dtype)).reshape(outer, -1) for each in (x, out))
    source.flags.writeable = False  # one compilation then serves read-only input too
    inner, scale = source.shape[1] // length, p.slope_scale(length)
    threads = pool.threads_for(source.size * _MOVES_PER_SAMPLE * tuning.MULTIPLIES_PER_MOVE)

    def whole_lines(first: int, stop: int) -> None:
        _both_passes(source[first:stop], target[first:stop], np.empty((2, inner)), length, scale)

    if threads == 1 or outer >= threads * tuning.RUNS_PER_THREAD:
        pool.over_range(whole_lines, outer, threads)
        return

    def measure(first: int, stop: int) -> NDArray[Any]:
        moments = np.empty((outer, 2, inner))
        _measuring_pass(source, moments, length, first, stop)
        return moments

    moments = np.sum(pool.over_range(measure, length, threads), axis=0)
    pool.over_range(
        lambda *span: _subtracting_pass(source, target, moments, length, scale, *span), length, threads
    )


@kernel
def _both_passes(source: Any, target: Any, moments: Any, length: int, scale: float) -> None:
    for row in range(len(source)):
        _measure(source[row], moments, length, np.int64(0), length)
        _subtract(source[row], target[row], moments, length, scale, np.int64(0), length)


@kernel
def _measuring_pass(source: Any, moments: Any, length: int, first: int, stop: int) -> None:
    for row in range(len(source)):
        _measure(source[row], moments[row], length, first, stop)


@kernel
def _subtracting_pass(
    source: Any, target: Any, moments: Any, length: int, scale: float, first: int, stop: int
) -> None:
    for row in range(len(source)):
        _subtract(source[row], target[row], moments[row], length, scale, first, stop)


@helper
def _measure(samples: Any, moments: Any, length: int, first: int, stop: int) -> None:
    """The sums of x and of x times its offset from the middle, for lines that interleave in `samples`."""
    inner, middle = moments.shape[1], (length - 1) / 2
    if inner == 1:
        total = tilt = 0.0
        for index in range(first, stop):
            value = np.float64(samples[np.uint64(index)])
            total += value
            tilt += value * (index - middle)
        moments[0, 0], moments[1, 0] = total, tilt
        return
    for line in range(inner):
        moments[0, line] = moments[1, line] = 0
    for index in range(first, stop):
        for line in range(inner):
            value = np.float64(samples[np.uint64(index * inner + line)])
            moments[0, line] += value
            moments[1, line] += value * (index - middle)


@helper
def _subtract(
    samples: Any, results: Any, moments: Any, length: int, scale: float, first: int, stop: int
) -> None:
    inner, middle = moments.shape[1], (length - 1) / 2
    if inner == 1:
        mean, slope = moments[0, 0] / length, moments[1, 0] * scale if scale else 0.0
        for index in range(first, stop):
            results[np.uint64(index)] = samples[np.uint64(index)] - (mean + slope * (index - middle))
        return
    for index in range(first, stop):
        lever = scale * (index - middle)
        for line in range(inner):
            place = np.uint64(index * inner + line)
            tilt = moments[1, line] * lever if scale else 0.0
            results[place] = samples[place] - (moments[0, line] / length + tilt)

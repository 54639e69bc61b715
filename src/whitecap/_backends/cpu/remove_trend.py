"""`remove_trend` on the CPU: a pass for each line's two moments, in double precision, and one to subtract."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import real_dtype
from ..._core.detrending import Detrending
from . import pool, tuning
from .compiler import helper, kernel

_MOVES_PER_SAMPLE = 2
# Lines that interleave are folded into rows about this wide, so that vectors run along the rows.
_ROW = 256
_ROWS_AT_ONCE = 4


def remove_trend(out: NDArray[Any], x: NDArray[Any], p: Detrending) -> None:
    outer, length = math.prod(x.shape[: p.axis]), x.shape[p.axis]
    if x.dtype != p.dtype or not (x.flags.c_contiguous and x.flags.aligned):
        out[...] = x
        x = out
    source, target = (each.reshape(-1).view(real_dtype(p.dtype)).reshape(outer, -1) for each in (x, out))
    source.flags.writeable = False  # one compilation then serves read-only input too
    inner, scale = source.shape[1] // length, p.slope_scale(length)
    threads = pool.threads_for(source.size * _MOVES_PER_SAMPLE * tuning.MULTIPLIES_PER_MOVE)
    width = inner * max(1, min(_ROW // inner, math.isqrt(length) // 2))

    def whole_lines(first: int, stop: int) -> None:
        if inner == 1 and length < _ROW**2:
            _short_lines(source[first:stop], target[first:stop], scale)
        else:
            passes(source[first:stop], target[first:stop], np.empty((1, 2, inner)), 0, length, True, True)

    def passes(samples: Any, results: Any, moments: Any, *span_and_steps: Any) -> Any:
        _folded_lines(samples, results, moments, np.empty((2, width)), length, scale, *span_and_steps)
        return moments

    if threads == 1 or outer >= threads * tuning.RUNS_PER_THREAD:
        pool.over_range(whole_lines, outer, threads)
        return
    parts = pool.over_range(
        lambda *span: passes(source, target, np.empty((outer, 2, inner)), *span, True, False), length, threads
    )
    moments = np.sum(parts, axis=0)
    pool.over_range(lambda *span: passes(source, target, moments, *span, False, True), length, threads)


@kernel
def _short_lines(source: Any, target: Any, scale: float) -> None:
    length = source.shape[1]
    middle = (length - 1) / 2
    for line in range(len(source)):
        total = tilt = 0.0
        for index in range(length):
            total += source[line, index]
            tilt += source[line, index] * (np.int32(index) - middle)
        mean, slope = total / length, tilt * scale if scale else 0.0
        for index in range(length):
            target[line, index] = source[line, index] - (mean + slope * (np.int32(index) - middle))


@kernel
def _folded_lines(
    source: Any,
    target: Any,
    moments: Any,
    columns: Any,
    length: int,
    scale: float,
    first: int,
    stop: int,
    measures: bool,
    subtracts: bool,
) -> None:
    """`moments[group, :, line]` are the sums of x and of x times its offset from the middle.

    When one call both measures and subtracts, all groups of lines share one set of moments.
    """
    inner, width = moments.shape[2], columns.shape[1]
    fold, middle = width // inner, (length - 1) / 2
    levels, slopes = columns[0], columns[1]
    for group in range(len(source)):
        sums = moments[group % len(moments)]
        if measures:
            for column in range(width):
                levels[column] = slopes[column] = 0
            for index in range(first, stop, fold * _ROWS_AT_ONCE):
                high = min(index + fold * _ROWS_AT_ONCE, stop) * inner
                _measure(source[group, index * inner : high], columns, index - middle, fold)
            for line in range(inner):
                total = tilt = 0.0
                for late in range(fold):
                    column = late * inner + line
                    total += levels[column]
                    tilt += slopes[column] + late * levels[column]
                sums[0, line], sums[1, line] = total, tilt
        if subtracts:
            for line in range(inner):
                mean, slope = sums[0, line] / length, sums[1, line] * scale if scale else 0.0
                for late in range(fold):
                    levels[late * inner + line], slopes[late * inner + line] = mean + late * slope, slope
            for index in range(first, stop, fold):
                low, high = index * inner, min(index + fold, stop) * inner
                _subtract(
                    source[group, low:high], target[group, low:high], columns, index - middle, scale != 0
                )


@helper
def _measure(rows: Any, columns: Any, offset: float, fold: int) -> None:
    """Adds up to _ROWS_AT_ONCE rows, of which the last may be short, to each column's sums."""
    width = columns.shape[1]
    if len(rows) < _ROWS_AT_ONCE * width:
        for row in range((len(rows) + width - 1) // width):
            for column in range(min(width, len(rows) - row * width)):
                value = np.float64(rows[np.uint64(row * width + column)])
                columns[0, column] += value
                columns[1, column] += value * (offset + row * fold)
        return
    for column in range(width):
        total = tilt = 0.0
        for row in range(_ROWS_AT_ONCE):
            value = np.float64(rows[np.uint64(row * width + column)])
            total += value
            tilt += value * (offset + row * fold)
        columns[0, column] += total
        columns[1, column] += tilt


@helper
def _subtract(row: Any, results: Any, columns: Any, offset: float, is_sloped: bool) -> None:
    if is_sloped:
        for column in range(len(row)):
            results[column] = row[column] - (columns[0, column] + columns[1, column] * offset)
    else:
        for column in range(len(row)):
            results[column] = row[column] - columns[0, column]

"""`widths` on the CPU."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.peaks import FAN_BITS, Trouble, Walk
from . import peaks_tuning as tuning
from .compiler import helper, keep_compact, kernel
from .hierarchy import FAN, LEAST, extreme, walk
from .marks import plain

_BAD_INDEX, _ZERO_RESULT = int(Trouble.BAD_INDEX), int(Trouble.ZERO_RESULT)
_GLANCE = 5


def widths(out: tuple[NDArray[Any], ...], x: NDArray[Any], *inputs_and_params: Any) -> None:
    params: Walk = inputs_and_params[-1]
    walk(_measure, tuning.PLAIN_WIDTH_PASSES, out, x, params, *map(plain, inputs_and_params[:-1]))


@helper
def _far_stop(x: Any, nodes: Any, starts: Any, start: int, base: int, height: float) -> int:
    """The first sample from `start` on that is not above `height`, or else the base."""
    keep_compact()
    step, back = (-1, 1) if base < start else (1, 0)
    edge, room, level, top = start + back, abs(base - start), 0, len(starts) - 1
    while level >= 0:
        size, index = 1 << FAN_BITS * level, (edge >> FAN_BITS * level) - back
        if size <= room and height < extreme(x, nodes, starts, level, index, LEAST):
            edge, room = edge + step * size, room - size
            if level < top and edge & (FAN * size - 1) == 0:
                level += 1
        else:
            top = level = level - 1
    return edge - back


@helper
def _near_stop(x: Any, peak: int, base: int, step: int, stretch: int, height: float) -> int:
    """As `_far_stop`, but -1 if the walk takes `stretch` steps."""
    if _GLANCE <= peak < len(x) - _GLANCE:  # narrow peaks are many, and their branches cannot be predicted
        passed, is_above = 0, True
        for distance in range(_GLANCE):
            is_above &= height < x[np.uint64(peak + step * distance)]
            passed += is_above
        if not is_above:
            return peak + step * min(passed, step * (base - peak))
    stop = peak
    while stop != base and height < x[np.uint64(stop)]:
        stop += step
        if stop == peak + step * stretch:
            return -1
    return stop


@helper
def _crossing(x: Any, stop: int, step: int, height: float) -> float:
    """Where the signal, interpolated linearly, comes down to `height`."""
    sample = np.float64(x[np.uint64(stop)])
    # Only a negative prominence can leave the line without a second point, or without a slope.
    if not (sample < height and 0 <= stop - step < len(x)) or x[np.uint64(stop - step)] == sample:
        return np.float64(stop)
    return stop - step * ((height - sample) / (x[np.uint64(stop - step)] - sample))


@kernel
def _measure(
    x: Any, nodes: Any, starts: Any, peaks: Any, drops: Any, left_bases: Any, right_bases: Any,
    found: Any, heights: Any, left: Any, right: Any, first: int, stop: int, allowance: int,
) -> tuple[int, int]:  # fmt: skip
    trouble, stretch = 0, tuning.FIRST_WIDTH_STRETCH if len(starts) > 1 else len(x)
    for row in range(np.uint64(first), np.uint64(stop)):
        peak, left_base, right_base = peaks[row], left_bases[row], right_bases[row]
        if not 0 <= left_base <= peak <= right_base < len(x):
            return _BAD_INDEX, stop
        height = x[np.uint64(peak)] - drops[row]
        low = _near_stop(x, peak, left_base, -1, stretch, height)
        high = _near_stop(x, peak, right_base, 1, stretch, height)
        if low < 0:
            low = _far_stop(x, nodes, starts, peak, left_base, height)
        if high < 0:
            high = _far_stop(x, nodes, starts, peak, right_base, height)
        begin, end = _crossing(x, low, -1, height), _crossing(x, high, 1, height)
        found[row], heights[row], left[row], right[row] = end - begin, height, begin, end
        if begin == end:
            trouble = _ZERO_RESULT
        allowance -= high - low
        if allowance < 0:
            return trouble, int(np.int64(row)) + 1
    return trouble, stop

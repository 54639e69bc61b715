"""`prominences` on the CPU."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.peaks import FAN_BITS, Trouble, Walk
from . import peaks_tuning as tuning
from .compiler import helper, kernel
from .hierarchy import FAN, GREATEST, LEAST, extreme, walk
from .marks import plain

_BAD_INDEX, _ZERO_RESULT = int(Trouble.BAD_INDEX), int(Trouble.ZERO_RESULT)


def prominences(out: tuple[NDArray[Any], ...], x: NDArray[Any], peaks: NDArray[Any], params: Walk) -> None:
    walk(_measure, out, x, params, plain(peaks), params.reach)


@helper
def _base(x: Any, nodes: Any, starts: Any, peak: int, room: int, step: int) -> int:
    """The nearest of the lowest samples before the signal rises above the peak."""
    height = lowest = x[np.uint64(peak)]
    lowest_level, lowest_index, place = 0, peak, peak
    stretch = min(room, tuning.FIRST_BASE_STRETCH) if len(starts) > 1 else room
    for _ in range(stretch):
        place += step
        sample = x[np.uint64(place)]
        if not sample <= height:
            return lowest_index
        lowest_index = place if sample < lowest else lowest_index
        lowest = sample if sample < lowest else lowest
    if stretch == room:
        return lowest_index
    back = 1 if step < 0 else 0
    edge, room, level, top = place + 1 - back, room - stretch, 0, len(starts) - 1
    while level >= 0:
        size, index = 1 << FAN_BITS * level, (edge >> FAN_BITS * level) - back
        if size <= room and extreme(x, nodes, starts, level, index, GREATEST) <= height:
            least = extreme(x, nodes, starts, level, index, LEAST)
            if least < lowest:
                lowest, lowest_level, lowest_index = least, level, index
            edge, room = edge + step * size, room - size
            if level < top and edge & (FAN * size - 1) == 0:
                level += 1
        else:
            top = level = level - 1
    for level in range(lowest_level - 1, -1, -1):
        lowest_index = lowest_index * FAN + back * (FAN - 1)
        while extreme(x, nodes, starts, level, lowest_index, LEAST) != lowest:
            lowest_index += step
    return lowest_index


@kernel
def _measure(
    x: Any,
    nodes: Any,
    starts: Any,
    peaks: Any,
    reach: int,
    found: Any,
    left: Any,
    right: Any,
    first: int,
    stop: int,
) -> int:
    trouble = 0
    for row in range(first, stop):
        peak = peaks[row]
        if not 0 <= peak < len(x):
            return _BAD_INDEX
        left[row] = _base(x, nodes, starts, peak, min(reach, peak), np.int64(-1))
        right[row] = _base(x, nodes, starts, peak, min(reach, len(x) - 1 - peak), np.int64(1))
        found[row] = np.float64(x[peak]) - np.float64(max(x[left[row]], x[right[row]]))
        if found[row] == 0:
            trouble = _ZERO_RESULT
    return trouble

"""`prominences` on the CPU."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.peaks import FAN_BITS, Trouble, Walk
from . import peaks_tuning as tuning
from .bit_counts import highest_one, lowest_one
from .compiler import helper, keep_compact, kernel
from .hierarchy import FAN, GREATEST, LEAST, extreme, walk
from .marks import plain
from .sample_runs import RUN, equal_to, least_of, not_at_most

_BAD_INDEX, _ZERO_RESULT = int(Trouble.BAD_INDEX), int(Trouble.ZERO_RESULT)
_WHOLE_RUN = -1


def prominences(out: tuple[NDArray[Any], ...], x: NDArray[Any], peaks: NDArray[Any], params: Walk) -> None:
    walk(_measure, tuning.PLAIN_BASE_PASSES, out, x, params, plain(peaks), params.reach)


@helper
def _far_base(
    x: Any, nodes: Any, starts: Any, height: Any, base: int, place: int, room: int, step: int
) -> int:
    """Continues a walk that has passed `place` and has found `base` so far."""
    keep_compact()
    back = 1 if step < 0 else 0
    lowest, lowest_level, lowest_index = x[np.uint64(base)], 0, base
    edge, level, top = place + 1 - back, 0, len(starts) - 1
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


@helper
def _base(x: Any, nodes: Any, starts: Any, peak: int, room: int, step: int) -> tuple[int, int]:
    """The nearest of the lowest samples before the signal rises above the peak, and about how far that is."""
    height = lowest = x[np.uint64(peak)]
    stretch = min(room, tuning.FIRST_BASE_STRETCH) if len(starts) > 1 else room
    passed, stops, lowest_run = 0, 0, -1
    while not stops and passed + RUN <= stretch:
        first = peak + passed + 1 if step > 0 else peak - passed - RUN
        stops = not_at_most(x, first, height)
        if stops:
            reached = (stops - 1) & ~stops if step > 0 else -2 << highest_one(stops)
            least = least_of(x, first, reached)
        else:
            least = least_of(x, first, _WHOLE_RUN)
        lowest_run += (first - lowest_run) * (least < lowest)
        lowest = least if least < lowest else lowest
        passed += RUN
    base = peak
    if lowest_run >= 0:
        matches = equal_to(x, lowest_run, lowest)
        base = lowest_run + (lowest_one(matches) if step > 0 else highest_one(matches))
    if stops:
        return base, passed
    place = peak + step * passed
    for _ in range(stretch - passed):
        place += step
        sample = x[np.uint64(place)]
        if not sample <= height:
            return base, passed
        base = place if sample < lowest else base
        lowest = sample if sample < lowest else lowest
    if stretch < room:
        base = _far_base(x, nodes, starts, height, base, place, room - stretch, step)
    return base, passed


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
    allowance: int,
) -> tuple[int, int]:
    trouble = 0
    for row in range(first, stop):
        peak = peaks[row]
        if not 0 <= peak < len(x):
            return _BAD_INDEX, stop
        left[row], before = _base(x, nodes, starts, peak, min(reach, peak), np.int64(-1))
        right[row], after = _base(x, nodes, starts, peak, min(reach, len(x) - 1 - peak), np.int64(1))
        found[row] = np.float64(x[peak]) - np.float64(max(x[left[row]], x[right[row]]))
        if found[row] == 0:
            trouble = _ZERO_RESULT
        allowance -= before + after
        if allowance < 0:
            return trouble, row + 1
    return trouble, stop

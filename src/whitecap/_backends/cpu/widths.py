"""`widths` on the CPU."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.peaks import FAN_BITS, Trouble, Walk
from .compiler import helper, kernel
from .hierarchy import FAN, LEAST, extreme, walk
from .marks import plain

_BAD_INDEX, _ZERO_RESULT = int(Trouble.BAD_INDEX), int(Trouble.ZERO_RESULT)
# Most walks end within this many samples, which a simple loop passes fastest.
_FIRST_STRETCH = 32


def widths(out: tuple[NDArray[Any], ...], x: NDArray[Any], *inputs_and_params: Any) -> None:
    params: Walk = inputs_and_params[-1]
    walk(_measure, out, x, params, *map(plain, inputs_and_params[:-1]))


@helper
def _crossing(x: Any, nodes: Any, starts: Any, peak: int, base: int, step: int, height: float) -> float:
    """Where the signal, interpolated linearly, first comes down to `height`."""
    stop, near = peak, peak + step * min(abs(base - peak), _FIRST_STRETCH)
    while stop != near and height < x[np.uint64(stop)]:
        stop += step
    if stop == near:
        back = 1 if step < 0 else 0
        edge, room, level, top = stop + back, abs(base - stop), 0, len(starts) - 1
        while level >= 0:
            size = 1 << FAN_BITS * level
            if size <= room and height < extreme(
                x, nodes, starts, level, (edge >> FAN_BITS * level) - back, LEAST
            ):
                edge, room = edge + step * size, room - size
                if level < top and edge & (FAN * size - 1) == 0:
                    level += 1
            else:
                top = level = level - 1
        stop = edge - back
    sample = np.float64(x[np.uint64(stop)])
    if stop == peak or not sample < height:
        return np.float64(stop)
    return stop - step * ((height - sample) / (x[np.uint64(stop - step)] - sample))


@kernel
def _measure(
    x: Any, nodes: Any, starts: Any, peaks: Any, drops: Any, left_bases: Any, right_bases: Any,
    found: Any, heights: Any, left: Any, right: Any, first: int, stop: int,
) -> int:  # fmt: skip
    trouble = 0
    for row in range(first, stop):
        peak = peaks[row]
        if not 0 <= left_bases[row] <= peak <= right_bases[row] < len(x):
            return _BAD_INDEX
        heights[row] = height = x[peak] - drops[row]
        left[row] = _crossing(x, nodes, starts, peak, left_bases[row], np.int64(-1), height)
        right[row] = _crossing(x, nodes, starts, peak, right_bases[row], np.int64(1), height)
        found[row] = right[row] - left[row]
        if found[row] == 0:
            trouble = _ZERO_RESULT
    return trouble

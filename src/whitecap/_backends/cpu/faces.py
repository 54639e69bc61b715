"""Where a row lies in an array, in the terms of _core/neighbours.py."""

from typing import Any

import numpy as np

from .compiler import helper


@helper
def faces_at(row: Any, extents: Any) -> tuple[int, int]:
    """The sets of axes along which it is the first, and the last."""
    low = high = 0
    for axis in range(1, len(extents)):
        rest = np.int64(np.uint64(row) // np.uint64(extents[axis])) if row >= extents[axis] else 0
        row, place = rest, row - rest * extents[axis]
        low |= int(place == 0) << axis
        high |= int(place == extents[axis] - 1) << axis
    return low, high

"""Where a row lies in an array, in the terms of _core/neighbours.py."""

from typing import Any

from .compiler import helper


@helper
def faces_at(row: int, extents: Any) -> tuple[int, int]:
    """The sets of axes along which it is the first, and the last."""
    low = high = 0
    for axis in range(1, len(extents)):
        row, place = divmod(row, extents[axis])
        low |= int(place == 0) << axis
        high |= int(place == extents[axis] - 1) << axis
    return low, high

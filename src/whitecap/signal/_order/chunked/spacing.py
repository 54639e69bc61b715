"""The `distance` rule across chunks.

A peak that is higher than all within the distance stays, and removes them, whatever happens elsewhere. So a
chunk settles all between its first and its last such anchor, and only the peaks outside them have to meet.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...._core.arrays import Array
from ...._ops import walks
from ..peak_table import Table
from .tile import to_host, working_on

_GLANCE, _GROWTH = 16, 16  # anchors are sought in so many rows at each end, and then in so many times more


class Unsettled(NamedTuple):
    peaks: NDArray[np.int64]
    heights: NDArray[np.float64]


def thin_out(table: Table, start: int, spacing: int) -> Unsettled:
    """Drops the rows that are sure to go. The table's places count from `start`."""
    peaks, heights = table["peaks"], table["peak_heights"]
    kept = walks.spaced(peaks, heights, spacing)
    with working_on(peaks) as xp:
        is_open = xp.ones(len(peaks), dtype=bool)
        count = _GLANCE
        while count < len(peaks) * _GROWTH:
            ends = slice(0, count), slice(max(len(peaks) - count, 0), None)
            head, tail = (_anchors(xp, peaks[end], heights[end], kept[end], spacing) for end in ends)
            if len(head) and len(tail):
                is_open[int(head[0]) + 1 : ends[1].start + int(tail[-1])] = False
                break
            count *= _GROWTH
        table.keep(kept | is_open)
        return Unsettled(to_host(peaks[is_open]) + start, to_host(heights[is_open]))


def _anchors(xp: Any, peaks: Array, heights: Array, kept: Array, spacing: int) -> Array:
    """Their rows. A peak is within the distance of no kept ones but the nearest on each side."""
    rows, passed = xp.nonzero(kept)[0], xp.cumsum(kept)
    if not len(rows):
        return rows
    is_anchor = (peaks[rows] - peaks[0] >= spacing) & (peaks[-1] - peaks[rows] >= spacing)
    for nearest in (xp.maximum(passed - 1, 0), xp.minimum(passed, len(rows) - 1)):
        gaps, others = peaks - peaks[rows][nearest], heights[rows][nearest]
        outranks = (heights > others) | ((heights == others) & (gaps > 0))
        is_anchor[nearest[outranks & (abs(gaps) < spacing)]] = False
    return rows[is_anchor]


def removed(chunks: list[Unsettled], spacing: int) -> list[NDArray[np.int64]]:
    """For each chunk, the places of those unsettled peaks that go."""
    peaks, heights = map(np.concatenate, zip(*chunks, strict=True))
    kept = np.split(walks.spaced(peaks, heights, spacing), np.cumsum([len(each.peaks) for each in chunks]))
    return [each.peaks[~own] for each, own in zip(chunks, kept, strict=False)]

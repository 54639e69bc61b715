"""Launches `widths` on the GPU."""

from ..._core.arrays import Array
from ..._core.peaks import Walk
from . import peaks_tuning as tuning
from .hierarchy import Walker, walk


def widths(
    out: tuple[Array, ...], x: Array, peaks: Array, drops: Array, left: Array, right: Array, params: Walk
) -> None:
    walker = Walker("widths", (), 1, params.reach > tuning.MOST_DIRECT_WIDTH_REACH)
    walk(walker, out, x, [peaks, drops, left, right], params)

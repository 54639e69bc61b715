"""Launches `widths` on the GPU."""

from ..._core.arrays import Array
from ..._core.peaks import Walk
from .hierarchy import walk


def widths(
    out: tuple[Array, ...], x: Array, peaks: Array, drops: Array, left: Array, right: Array, params: Walk
) -> None:
    walk("widths", out, x, [peaks, drops, left, right], params)

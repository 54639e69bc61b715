"""Launches `prominences` on the GPU."""

from ..._core.arrays import Array
from ..._core.peaks import Walk
from .hierarchy import walk


def prominences(out: tuple[Array, ...], x: Array, peaks: Array, params: Walk) -> None:
    walk("prominences", out, x, [peaks], params, params.reach)

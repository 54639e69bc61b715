"""Launches `list_marked` on the GPU."""

from ..._core.arrays import Array
from ..._core.peaks import Columns
from .marks import gather


def list_marked(out: tuple[Array, ...], marks: Array, tallies: Array, params: Columns) -> None:
    gather("gather_marked<true>", out, marks, tallies, params.shape)

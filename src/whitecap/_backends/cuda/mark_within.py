"""Launches `mark_within` on the GPU."""

from ..._core.arrays import Array
from ..._core.peaks import Interval
from .marks import mark_by_interval


def mark_within(out: tuple[Array, Array], x: Array, interval: Interval) -> None:
    mark_by_interval("mark_within", out, x, interval)

"""`mark_within` on the CPU."""

from typing import Any

from numpy.typing import NDArray

from ..._core.peaks import Interval
from .marks import set_marks


def mark_within(out: tuple[NDArray[Any], NDArray[Any]], values: NDArray[Any], interval: Interval) -> None:
    set_marks(out, (interval.low <= values) & (values <= interval.high))

"""Launches `keep_marked` on the GPU."""

from typing import Any

from ..._core.arrays import Array
from . import runtime
from .marks import gather


def keep_marked(out: tuple[Array, ...], marks: Array, tallies: Array, *columns_and_params: Any) -> None:
    columns = [runtime.compact(column) for column in columns_and_params[:-1]]
    gather("gather_marked<false>", out, marks, tallies, [runtime.address(column) for column in columns])

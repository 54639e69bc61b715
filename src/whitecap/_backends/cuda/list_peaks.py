"""Launches `list_peaks` on the GPU."""

from ..._core.arrays import Array
from ..._core.peaks import Columns
from . import runtime
from .marks import over_shares
from .signal import cpp_type, words


def list_peaks(out: tuple[Array, ...], x: Array, marks: Array, tallies: Array, params: Columns) -> None:
    x = runtime.compact(x)
    fields = words(runtime.address(x), x.size, *(runtime.address(each) if each.size else 0 for each in out))
    over_shares(f"list_peaks<{cpp_type(x.dtype)}>", marks, tallies, fields)

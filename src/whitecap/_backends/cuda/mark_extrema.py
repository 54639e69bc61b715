"""Launches `mark_extrema` on the GPU."""

import math

from ..._core.arrays import Array
from ..._core.peaks import Neighbourhood
from . import runtime
from .marks import over_shares
from .signal import cpp_type, words


def mark_extrema(out: tuple[Array, Array], x: Array, around: Neighbourhood) -> None:
    x, length, step = runtime.compact(x), x.shape[around.axis], math.prod(x.shape[around.axis + 1 :])
    fields = words(runtime.address(x), x.size, length, step, min(around.order, length), around.wraps)
    relation = f"{around.maxima:d}, {around.or_equal:d}"
    over_shares(f"mark_extrema<{cpp_type(x.dtype)}, {relation}>", *out, fields)

"""Launches `splat` on the GPU."""

from ..._core.arrays import Array
from ..._core.integers import ceil_div
from ..._core.splines import Splatting
from . import spline_gradients, thread_order
from .spline_tuning import SPLAT_PLANES


def splat(out: Array, y: Array, points: Array | None, params: Splatting) -> None:
    p, shape = params
    thread_order.may_affect(out).fill(0)
    if y.size:
        outer, inner = p.batch(shape)
        groups = ceil_div(outer, SPLAT_PLANES)
        spline_gradients.launch("splat", out, (None, points, y), shape, p, inner, groups)

"""Launches `recur_both_ways` on the GPU."""

from ..._core.arrays import Array, cut, resized
from ..._core.cascade import RoundTrip
from . import runtime
from .recur import Run, launch_run

_ALIGNED_SAMPLES = 64


def recur_both_ways(y: Array, x: Array, steady: Array, p: RoundTrip) -> None:
    """The backward run need not go on into the first margin, so the forward run does not keep it."""
    cascade, axis, dtype = p.forward[:3]
    length = x.shape[axis] + p.margin
    room = -length % _ALIGNED_SAMPLES if axis == x.ndim - 1 and length > 16 * _ALIGNED_SAMPLES else 0
    between = runtime.empty(resized(x.shape, axis, length + room), dtype)
    final = runtime.empty(p.forward.state_shape(x.shape), dtype)
    forward = Run(*p.forward[:4], p.boundary, p.margin, skip=p.margin, steady=True, room=room)
    launch_run(between, final, x, steady, forward)
    backward = Run(cascade, axis, dtype, reverse=True, skip=p.margin, steady=True)
    launch_run(y, final, cut(between, axis, 0, length), steady, backward)

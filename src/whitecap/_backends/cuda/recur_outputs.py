"""Launches `recur_outputs` on the GPU."""

from ..._core.arrays import Array
from ..._core.cascade import Course, Recursion, cascade_of
from ..._interop import library_of
from . import runtime
from .recur import recur


def recur_outputs(y: Array, x: Array, rows: Array, state: Array | None, p: Course) -> None:
    """The coefficients decide how the lines are split, so the host waits for them."""
    run = Recursion(cascade_of(library_of(rows).to_numpy(rows)), *p)
    recur((y, runtime.empty(run.state_shape(x.shape), p.dtype)), x, state, run)

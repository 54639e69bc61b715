"""`recur_outputs` on the CPU."""

import numpy as np

from ..._core.cascade import Course, Recursion, cascade_of
from .recur import Array, recur


def recur_outputs(y: Array, x: Array, rows: Array, state: Array | None, p: Course) -> None:
    run = Recursion(cascade_of(rows), *p)
    recur((y, np.empty(run.state_shape(x.shape), p.dtype)), x, state, run)

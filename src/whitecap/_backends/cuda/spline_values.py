"""Launches `spline_values` on the GPU."""

import struct

from ..._core.arrays import Array
from ..._core.integers import ceil_div
from ..._core.line_spline import LineSpline
from . import runtime
from .compiler import Instance
from .runtime import Launch
from .signal import cpp_type
from .spline_tuning import LINE_POINTS
from .tuning import PLAIN_THREADS

_JOB = struct.Struct("=3Q2q2d")


def spline_values(out: Array, points: Array, knots: Array, p: LineSpline) -> None:
    arrays = out, runtime.compact(points), runtime.compact(knots)
    types = ", ".join(cpp_type(each.dtype) for each in arrays)
    instance = Instance(
        "spline_values.cu", f"spline_values<{types}, {p.degree}, {PLAIN_THREADS}, {LINE_POINTS}>"
    )
    job = _JOB.pack(*map(runtime.address, arrays), out.size, knots.size - 1, p.first, p.spacing)
    runtime.launch(Launch(instance, ceil_div(out.size, PLAIN_THREADS * LINE_POINTS), PLAIN_THREADS), job)

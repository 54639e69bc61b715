"""Launches `sample_slopes` on the GPU."""

import math

from ..._core.arrays import Array
from ..._core.integers import ceil_div
from ..._core.splines import Sampling
from . import runtime, spline_gradients
from .spline_tuning import SLOPE_THREADS_PER_PROCESSOR


def sample_slopes(out: Array, x: Array, points: Array, y: Array, p: Sampling) -> None:
    """Few points share out their channels and planes, so that there are threads to fill the GPU."""
    outer, inner = p.batch(x.shape)
    wanted = ceil_div(runtime.limits().processors * SLOPE_THREADS_PER_PROCESSOR, math.prod(p.shape))
    lanes = min(inner, wanted)
    groups = min(outer, wanted // lanes)
    target = out if lanes * groups == 1 else runtime.empty((lanes * groups, *out.shape), out.dtype)
    spline_gradients.launch("sample_slopes", target, (x, points, y), x.shape, p, lanes, groups)
    if target is not out:
        target.sum(axis=0, out=out)

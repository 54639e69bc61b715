"""Launches `distance_pass`: the kernel of a whole transform's middle axes, which leaves costs as they are."""

import struct

import numpy as np

from ..._core.arrays import Array, Shape
from ..._core.distances import DistancePass
from ..distance_start import start_costs, start_sources
from . import runtime
from .distance_passes import MOST_LINE, Pass, lines_pass
from .runtime import Limits
from .signal import words

_SOURCE = np.dtype(np.int64)


def distance_pass(out: Array, x: Array, sources: Array | None, p: DistancePass) -> None:
    plan = plan_for(x.shape, p, runtime.limits())
    costs, old, new = out, None, None
    if p.sources is not None:
        costs, old = out[0], runtime.empty(x.shape, _SOURCE)
        new = out[1] if p.sources == _SOURCE else runtime.empty(x.shape, _SOURCE)
        start_sources(old, sources, p)
    start_costs(costs, x)
    workspace = runtime.empty((plan.workspace_bytes,), np.dtype(np.uint8)) if plan.workspace_bytes else None
    arrays = None, costs, old, new, None, None, None, workspace
    job = words(*(0 if array is None else runtime.address(array) for array in arrays), x.ndim, x.size)
    runtime.launch(plan.launch, job + plan.tail + struct.pack("=3d", 0, p.spacing, 1))
    if new is not None and new is not out[1]:
        out[1][...] = new


def plan_for(shape: Shape, p: DistancePass, limits: Limits) -> Pass:
    if shape[p.axis] > MOST_LINE:
        raise ValueError(
            f"on a GPU, no axis of a Dask array may be longer than 2**30, but one is {shape[p.axis]}"
        )
    has_sources, real = p.sources is not None, np.dtype(np.float64)
    return lines_pass(list(shape), p.axis, p.metric.upper(), real, "i64", has_sources, limits, is_last=False)

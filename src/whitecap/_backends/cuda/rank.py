"""Launches `rank` on the GPU."""

import functools
import math

import numpy as np

from ..._core.arrays import Array, Shape
from ..._core.ranking import Ranking, on_fewest_axes
from . import rank_lines, rank_tiles, runtime
from . import rank_tuning as tuning
from .rank_plan import Plan, key_bytes
from .runtime import Limits
from .signal import words

_MOST_WAVELET_SPAN = 2**30  # places in a tile are 32-bit


def rank(out: Array, x: Array, params: Ranking) -> None:
    x, plan = runtime.compact(x), plan_for(x.shape, params, runtime.limits())
    job = words(runtime.address(x), runtime.address(out), params.boundary)
    job += params.dtype.type(params.fill).tobytes().ljust(8, b"\0")
    if plan.table is not None:
        table = runtime.compact(plan.table)
        job += words(runtime.address(table))
    if plan.scratch_bytes is not None:
        scratch = runtime.empty((plan.scratch_bytes,), np.dtype(np.uint8))
        job += words(runtime.address(scratch))
    runtime.launch(plan.launch, job + plan.tail)


@functools.lru_cache(maxsize=64)
def plan_for(shape: Shape, params: Ranking, limits: Limits) -> Plan:
    """The first of the methods, from the most specialised on, that takes the task."""
    shape, params = on_fewest_axes(shape, params)
    if len(shape) > rank_tiles.MOST_AXES:
        raise ValueError(f"the footprint spans too many axes: a GPU can follow {rank_tiles.MOST_AXES}")
    members, is_box, size = params.window.population, params.window.members is None, key_bytes(params)
    is_line = is_box and members == max(params.window.extents)
    if is_line and members > tuning.MOST_LINE_SAMPLES[size]:
        if members > _MOST_WAVELET_SPAN:
            raise ValueError(f"a window of {members} samples is too long: a GPU takes 2**30")
        return rank_lines.by_wavelet(shape, params, limits)
    plan = None
    if math.prod(shape) >= tuning.LEAST_SPECIALISED_SAMPLES:
        if is_line:
            plan = rank_lines.by_line_network(shape, params)
        if is_line or members <= (tuning.MOST_BOX_SAMPLES if is_box else tuning.MOST_SCATTERED_SAMPLES)[size]:
            plan = plan or rank_tiles.by_network(shape, params, limits)
        plan = plan or rank_tiles.by_histogram(shape, params, limits)
        plan = plan or rank_tiles.by_planes(shape, params, limits)
    return plan or rank_tiles.by_sorting(shape, params, limits)

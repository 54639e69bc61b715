"""`splat` on the CPU.

A thread owns some planes of the result, or a band of them, and adds only the taps that fall there. So there
is no race and no private copy, and sums have the same order with any number of threads.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.integers import ceil_div
from ..._core.splines import Splatting
from . import pool
from . import spline_tuning as tuning
from .compiler import helper, kernel
from .lines import address_of, zero_like
from .memory import converted, size_of
from .pointers import pointer_to
from .spline_job import ALL_FILLED
from .spline_tuning import CHUNK
from .spline_windows import find_line, lines_in_window, locate, start_chunk, windows_for
from .stages import call


def splat(out: NDArray[Any], y: Any, points: Any, params: Splatting) -> None:
    p, shape = params
    if y.size == 0:
        out[...] = 0
        return
    y, points = (None if each is None else np.require(each, None, ["C", "A"]) for each in (y, points))
    plan, outer, length = windows_for(shape, points, p), p.batch(shape)[0], shape[p.first_axis]
    window = (p.order + 1) ** len(p.coordinates)
    threads = pool.threads_for(y.size * (window + 4) * tuning.MULTIPLIES_PER_TAP)
    planes = min(ceil_div(outer, threads), tuning.MOST_SPLAT_PLANES)
    groups = ceil_div(outer, planes)
    bands, rows = min(ceil_div(threads, groups), length), out.reshape(outer, length, -1)

    def work(first: int, stop: int) -> None:
        scratch = plan.scratch()
        job = plan.job(scratch, address_of(out), address_of(points), address_of(y))
        lines = np.empty(CHUNK, np.int64), np.empty(CHUNK)
        for group, band in (divmod(item, bands) for item in range(first, stop)):
            top, bottom = length * band // bands, length * (band + 1) // bands
            owned = group * planes, min((group + 1) * planes, outer), top, bottom
            rows[owned[0] : owned[1], top:bottom] = 0
            _splat(job, plan.axes, zero_like(out.dtype), *lines, plan.chunks, *owned)

    pool.over_range(work, groups * bands, threads)


@kernel
def _splat(
    jobs: Any, axes: Any, like: Any, offsets: Any, weights: Any,
    chunks: int, first: int, stop: int, top: int, bottom: int,
) -> None:  # fmt: skip
    job, inner, size = jobs[0], jobs[0].inner, size_of(like)
    low, span = top * axes[0].stride, np.uint64((bottom - top) * axes[0].stride)
    for item in range(chunks):
        position, count = start_chunk(job, item)
        if not (count and _finds_taps(job, axes, position, count, top, bottom)):
            continue
        for line in range(lines_in_window(job)):
            find_line(job, line, offsets, weights, count)
            for plane in range(first, stop):
                x = pointer_to(job.x + (plane * axes[0].length * axes[0].stride + low) * size, like)
                y = pointer_to(job.y + (plane * job.positions + position) * inner * size, like)
                for tap in range((job.rank - 1) * job.taps, job.rank * job.taps):
                    steps = pointer_to(job.offsets + 8 * tap * CHUNK, 0)
                    factors = pointer_to(job.weights + 8 * tap * CHUNK, 0.0)
                    if inner == 1:
                        for i in range(count):
                            at = offsets[i] + steps[i] - low
                            if np.uint64(at) < span:
                                x[at] += converted(weights[i] * factors[i], like) * y[i]
                        continue
                    for i in range(count):
                        at = offsets[i] + steps[i] - low
                        if np.uint64(at) < span:
                            weight = converted(weights[i] * factors[i], like)
                            for channel in range(inner):
                                x[at + channel] += weight * y[i * inner + channel]


@helper
def _finds_taps(job: Any, axes: Any, position: int, count: int, top: int, bottom: int) -> bool:
    """Fills the tables, unless no tap of the chunk can fall from `top` up to `bottom` on the first axis."""
    for number in range(job.rank):
        call(job.find, job, axes[number], position, count)
        call(job.bring_near, job, axes[number], count)
        if job.any_state & ALL_FILLED:
            return False
        if number == 0:
            places, reach, misses = pointer_to(job.starts, 0.0), float(job.taps), 0
            above, below, last = top - reach, bottom + reach, axes[0].length - reach
            for i in range(count):  # near an end, taps may wrap around
                place = places[i]
                misses += ((place > reach) & (place < above)) | ((place > below) & (place < last))
            if misses == count:
                return False
        locate(job, axes[number], count)
    return True

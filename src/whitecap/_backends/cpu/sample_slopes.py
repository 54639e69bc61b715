"""`sample_slopes` on the CPU. Threads share out the points, and each sums over all planes and channels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.splines import Mode, Sampling
from . import pool
from . import spline_tuning as tuning
from .compiler import helper, kernel
from .lines import address_of
from .memory import converted, size_of
from .pointers import pointer_to
from .spline_job import ALL_FILLED, FILLED
from .spline_tuning import CHUNK
from .spline_windows import find_line, lines_in_window, locate, start_chunk, tap_row, windows_for
from .stages import call

_BYTE = np.uint8(0)


def sample_slopes(
    out: NDArray[Any], x: NDArray[Any], points: NDArray[Any], y: NDArray[Any], p: Sampling
) -> None:
    x, points, y = (np.require(each, None, ["C", "A"]) for each in (x, points, y))
    plan, rank, taps = windows_for(x.shape, points, p), len(p.coordinates), p.order + 1

    def work(first: int, stop: int) -> None:
        scratch = plan.scratch()
        job = plan.job(scratch, address_of(x), address_of(points), address_of(y))
        tables = np.empty(CHUNK, np.int64), np.empty((rank * taps, CHUNK)), np.empty((rank + 5, CHUNK))
        _slopes(job, plan.axes, out.reshape(rank, -1), *tables, first, stop)

    pool.over_range(
        work, plan.chunks, pool.threads_for(y.size * (taps**rank + 4) * tuning.MULTIPLIES_PER_TAP)
    )


@kernel
def _slopes(
    jobs: Any, axes: Any, out: Any, offsets: Any, slopes: Any, spare: Any, first: int, stop: int
) -> None:
    """`slopes` is laid out as the weights are, and holds their derivatives."""
    job, like, last = jobs[0], out.dtype.type(0), len(axes) - 1
    weights, values, level, rise, term, totals = spare[0], spare[1], spare[2], spare[3], spare[4], spare[5:]
    for item in range(first, stop):
        position, count = start_chunk(job, item)
        for number in range(job.rank):
            for i in range(count):
                totals[number, i] = 0
            if count and not job.any_state & ALL_FILLED:
                call(job.find, job, axes[number], position, count)
                _locate_with_slopes(job, axes[number], slopes[number * job.taps :], level, rise, count)
        for line in range(0 if job.any_state & ALL_FILLED else lines_in_window(job)):
            find_line(job, line, offsets, weights, count)
            for i in range(count):
                level[i] = rise[i] = 0
            for tap in range(last * job.taps, job.rank * job.taps):
                _gather(job, axes[0].length * axes[0].stride, like, offsets, tap, values, position, count)
                factors = pointer_to(job.weights + 8 * tap * CHUNK, 0.0)
                for i in range(count):
                    level[i] += values[i] * factors[i]
                    rise[i] += values[i] * slopes[tap, i]
            for i in range(count):
                totals[last, i] += rise[i] * weights[i]
            for number in range(last):
                for other in range(last):
                    table = slopes.ctypes.data if other == number else np.uint64(job.weights)
                    factors = pointer_to(table + 8 * tap_row(job, line, other), 0.0)
                    for i in range(count):
                        term[i] = (term[i] if other else level[i]) * factors[i]
                for i in range(count):
                    totals[number, i] += term[i]
        for number in range(job.rank):
            for i in range(count):
                out[number, position + i] = (
                    0 if pointer_to(job.states, _BYTE)[i] & FILLED else totals[number, i]
                )


@helper
def _locate_with_slopes(job: Any, axis: Any, slopes: Any, signs: Any, fractions: Any, count: int) -> None:
    """The derivatives of the weights are differences of those of the order below, by de Boor's recursion."""
    places, order = pointer_to(job.starts + 8 * axis.number * CHUNK, 0.0), job.taps - 1
    for i in range(count):
        signs[i] = -1 if _is_mirrored(job.mode, axis, places[i]) else 1
    call(job.bring_near, job, axis, count)
    if job.any_state & ALL_FILLED:
        return
    for i in range(count):
        fractions[i] = places[i]
    locate(job, axis, count)
    for i in range(count):
        fractions[i] -= places[i] + 0.5 * (order - 1)
        slopes[0, i] = signs[i]
    for degree in range(1, order + 1):
        for i in range(count):
            slopes[degree, i] = 0
        for tap in range(degree - 1, -1, -1):  # each hands a share to the next
            for i in range(count):
                weight = slopes[tap, i]
                share = weight if degree == order else weight * (fractions[i] + (degree - 1 - tap)) / degree
                slopes[tap + 1, i] += share
                slopes[tap, i] = -share if degree == order else weight - share


@helper
def _is_mirrored(mode: int, axis: Any, place: float) -> bool:
    """Whether `bring_near` reverses the direction. kernels/spline_gradients.cu has the twin."""
    if (mode != Mode.MIRROR and mode != Mode.REFLECT) or 0 <= place <= axis.length - 1:
        return False
    phase = abs(place) - axis.period * np.floor(abs(place) / axis.period)
    if place > 0:
        return phase >= axis.length
    return phase < axis.length - 1 if mode == Mode.MIRROR else phase <= axis.length


@helper
def _gather(
    job: Any, plane_size: int, like: Any, offsets: Any, tap: int, values: Any, position: int, count: int
) -> None:
    """One tap of each position's line, times its outputs' gradients, summed over planes and channels."""
    steps, inner, cval = pointer_to(job.offsets + 8 * tap * CHUNK, 0), job.inner, converted(job.cval, like)
    for i in range(count):
        values[i] = 0
    for plane in range(job.outer):
        x = pointer_to(job.x + plane * plane_size * size_of(like), like)
        y = pointer_to(job.y + (plane * job.positions + position) * inner * size_of(like), like)
        for i in range(count):
            at, total = offsets[i] + steps[i], 0.0
            if inner == 1:
                total = np.float64(cval if at < 0 else x[at]) * y[i]
            elif at < 0:
                for channel in range(inner):
                    total += np.float64(cval) * y[i * inner + channel]
            else:
                for channel in range(inner):
                    total += np.float64(x[at + channel]) * y[i * inner + channel]
            values[i] += total

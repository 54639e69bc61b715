"""Which coefficients a chunk of outputs takes, and their weights. kernels/spline.cuh is the CUDA twin."""

import math
from typing import Any

import numpy as np

from ..._core.arrays import DType
from ..._core.splines import HIGHEST_ORDER, Mode
from .pointers import pointer_to
from .spline_job import ALL_FILLED, AXIS, FILLED, JOB, PARTLY_FILLED
from .spline_tuning import CHUNK
from .spline_weights import weigher
from .stages import Stage, stage

_FARTHEST = 2.0**52  # beyond it, a coordinate has no fraction
_MOST_TAPS = HIGHEST_ORDER + 1
_BYTE = np.uint8(0)


@stage(JOB, AXIS)
def mapped() -> Stage:
    def find(job: Any, axis: Any, position: int, count: int) -> None:
        last, shape, origin = job.result_rank - 1, pointer_to(job.shape, 0), pointer_to(job.origin, 0)
        slopes = pointer_to(job.slopes + 8 * axis.number * job.result_rank, 0.0)
        width, lead, slope, limit, margin = shape[last], axis.lead, slopes[last], axis.limit, job.margin
        done = 0
        while done < count:
            row, column = divmod(position + done, width)
            start, rows = axis.start, job.positions // width
            for along in range(last):
                rows //= shape[along]
                index, row = divmod(row, rows)
                start += (origin[along] + index + lead) * slopes[along]
            run, first = min(count - done, width - column), float(origin[last] + column)
            coordinates = pointer_to(job.starts + 8 * (axis.number * CHUNK + done), 0.0)
            for i in range(run):
                total = start + (first + np.int32(i) + lead) * slope
                coordinates[i] = (limit if total > limit else total) + margin
            done += run

    return find


@stage(JOB, AXIS)
def given(dtype: DType) -> Stage:
    like, size = dtype.type(0), dtype.itemsize

    def find(job: Any, axis: Any, position: int, count: int) -> None:
        points = pointer_to(job.points + (axis.number * job.positions + position) * size, like)
        coordinates, margin = pointer_to(job.starts + 8 * axis.number * CHUNK, 0.0), job.margin
        for i in range(count):
            coordinates[i] = points[i] + margin

    return find


@stage(JOB, AXIS)
def bringer() -> Stage:
    """Moves coordinates outside the samples near them, or marks their outputs as `cval`."""

    def bring_near(job: Any, axis: Any, count: int) -> None:
        coordinates, states = (
            pointer_to(job.starts + 8 * axis.number * CHUNK, 0.0),
            pointer_to(job.states, _BYTE),
        )
        mode, length = job.mode, float(axis.length)
        period, inside = length - 1 if mode == Mode.WRAP else float(axis.period), 0
        for i in range(count):
            inside += (coordinates[i] >= 0) & (coordinates[i] <= length - 1)
        if inside == count:
            return
        if inside == 0 and mode == Mode.CONSTANT:
            job.any_state |= ALL_FILLED
            return
        for i in range(count):
            place = coordinates[i]
            if place >= 0 and place <= length - 1:
                continue
            distance, is_before = abs(place), place < 0
            if mode == Mode.NEAREST or mode == Mode.GRID_CONSTANT:
                is_far = place < -_MOST_TAPS or place > length + _MOST_TAPS
                is_filled = is_far and mode == Mode.GRID_CONSTANT and not job.sums_far_taps
                place = math.copysign(_FARTHEST, place) if distance > _FARTHEST else place
            else:
                is_filled = mode == Mode.CONSTANT or not distance <= _FARTHEST
                place = distance if distance < period else distance - period * np.floor(distance / period)
                if length == 1:
                    place = 0.0
                elif mode == Mode.MIRROR:
                    place = period - place if place >= length - is_before else place
                elif mode != Mode.REFLECT:
                    place = period - place if is_before else place
                elif is_before:
                    place = period - place if place > length else place - 1
                elif place >= length:
                    place = period - place - 1
            if is_filled:
                place, states[i] = 0.5 * (axis.first + axis.stop), FILLED
                job.any_state |= FILLED
            coordinates[i] = place

    return bring_near


@stage(JOB, AXIS)
def locator(order: int, real: DType) -> Stage:
    """Fills an axis's tables, and leaves the index of each first tap in place of its coordinate."""
    weigh, taps, size = weigher(order, real), order + 1, real.itemsize

    def locate(job: Any, axis: Any, count: int) -> None:
        row, first_start = axis.number * taps * CHUNK, job.starts + 8 * axis.number * CHUNK
        offsets, starts = pointer_to(job.offsets + 8 * row, 0), pointer_to(first_start, 0.0)
        length, stride, low, stop = axis.length, axis.stride, axis.first, axis.stop
        job.is_inside = weigh(
            job.weights + row * size, job.offsets + 8 * row, first_start, count, low, stop, stride
        )
        if job.is_inside:
            return
        is_clamped = job.mode == Mode.NEAREST or job.mode == Mode.GRID_CONSTANT
        for i in range(count):
            if starts[i] >= low and starts[i] <= stop - taps:
                continue
            first = int(starts[i]) if starts[i] > -2 * _MOST_TAPS else -2 * _MOST_TAPS  # as is a NaN
            for tap in range(taps):
                index = first + tap
                if is_clamped:
                    index = max(0, min(index, length - 1))
                elif index < 0 or index >= length:
                    index %= axis.period
                    index = index if index < length else axis.turn - index
                index += length * (index < low)
                # Only an output that is `cval` can ask for a sample that is not held.
                offsets[i + tap * CHUNK] = min(index, low + axis.held - 1) * stride
            if job.mode == Mode.GRID_CONSTANT:
                pointer_to(job.states, _BYTE)[i] |= PARTLY_FILLED
                job.any_state |= PARTLY_FILLED

    return locate

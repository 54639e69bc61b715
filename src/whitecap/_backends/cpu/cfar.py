"""`cfar` on the CPU: a row at a time, first summing down the columns and then along the row.

A training cell either lies beyond the guard columns, in any of the window's rows, or within them and in a
reference row. So each column needs two sums: of the `whole` window, and of its reference rows, the `ring`.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.integers import ceil_div, even_share
from ..._core.radar import Cfar
from . import pool, radar_tuning
from .compiler import helper, keep_compact, kernel
from .lines import address_of, zero_like
from .memory import converted, read, size_of, write
from .pointers import pointer_to
from .radar_tuning import MOST_DIRECT_TERMS
from .tuning import MULTIPLIES_PER_MOVE, VECTOR_BYTES
from .vectors import add, splat

_BUFFERS = 5


class _Job(NamedTuple):
    x: int
    plane_stride: int
    row_stride: int
    rows: int
    columns: int
    guard_rows: int
    reach_rows: int
    guard_columns: int
    reach_columns: int
    strip: int
    strips: int
    thresholds: int
    detections: int


def cfar(out: tuple[NDArray[Any], NDArray[Any]], x: NDArray[Any], p: Cfar) -> None:
    planes = x.reshape(-1, *p.plane_of(x.shape))
    if planes.dtype != p.real or planes.strides[2] != p.real.itemsize or not planes.flags.aligned:
        planes = planes.astype(p.real, order="C")
    (count, rows, columns), (plane_stride, row_stride, _) = planes.shape, planes.strides
    strip = even_share(columns, max(radar_tuning.STRIP_COLUMNS, 8 * p.reach_columns))
    strips, window = ceil_div(columns, strip), (p.guard_rows, p.reach_rows, p.guard_columns, p.reach_columns)
    results = address_of(out[0]), address_of(out[1])
    job = _Job(address_of(planes), plane_stride, row_stride, rows, columns, *window, strip, strips, *results)
    pitch = (ceil_div((strip + 2 * p.reach_columns) * p.real.itemsize, VECTOR_BYTES) + 2) * VECTOR_BYTES

    def work(first: int, stop: int) -> None:
        memory = np.zeros(_BUFFERS * pitch + VECTOR_BYTES, np.uint8)
        buffers = address_of(memory) + -address_of(memory) % VECTOR_BYTES
        _detect(job, first, stop, buffers, pitch, p.rarity, zero_like(p.real))

    threads = pool.threads_for(x.size * (2 * p.reach_rows + 3 * MULTIPLIES_PER_MOVE))
    pool.over_range(work, count * strips * rows, threads)


@helper
def _within(centre: int, reach: int, length: int) -> int:
    return min(centre + reach + 1, length) - max(centre - reach, 0)


@kernel
def _detect(job: _Job, first: int, stop: int, buffers: int, pitch: int, rarity: float, real: Any) -> None:
    """Takes the rows of a strip in turn, so that those above are still in the cache."""
    size, reach, guard = size_of(real), job.reach_columns, job.guard_columns
    ring, whole, sums, halves, factors = (
        buffers,
        buffers + pitch,
        buffers + 2 * pitch,
        buffers + 3 * pitch,
        buffers + 4 * pitch,
    )
    total, factor, known = pointer_to(sums, real), pointer_to(factors, real), (-1, -1, -1, -1, -1)
    for number in range(first, stop):
        plane, row = number // (job.rows * job.strips), number % job.rows
        left = number // job.rows % job.strips * job.strip
        count = min(job.strip, job.columns - left)
        low, high = max(left - reach, 0), min(left + count + reach, job.columns)
        before, centre = low - (left - reach), job.x + plane * job.plane_stride + row * job.row_stride

        outer, inner = _within(row, job.reach_rows, job.rows), _within(row, job.guard_rows, job.rows)
        if known != (outer, inner, count, before, high - left):
            known = outer, inner, count, before, high - left
            _prepare(job, ring, whole, factors, left, count, outer, inner, rarity, real)
        _sum_down(
            job, ring + before * size, whole + before * size, centre + low * size, row, high - low, real
        )
        for column in range(count):
            total[column] = 0
        _add_windows(sums, ring + (reach - guard) * size, 2 * guard + 1, 0, count, halves, real)
        _add_windows(sums, whole, reach - guard, reach + guard + 1, count, halves, real)

        cell = (plane * job.rows + row) * job.columns + left
        power, threshold = (
            pointer_to(centre + left * size, real),
            pointer_to(job.thresholds + cell * size, real),
        )
        detected = pointer_to(job.detections + cell, np.uint8(0))
        for column in range(count):
            level = factor[column] * total[column]
            threshold[column], detected[column] = level, power[column] > level


@helper
def _prepare(
    job: _Job, ring: int, whole: int, factors: int, left: int, count: int, outer: int, inner: int,
    rarity: float, real: Any,
) -> None:  # fmt: skip
    """Zeros for the columns past the edges, and each cell's factor on its sum, given the rows that exist."""
    keep_compact()
    size, reach, trained, factor = size_of(real), job.reach_columns, 0, real
    for column in range(reach):
        for place in (column, reach + count + column):
            write(ring + place * size, real)
            write(whole + place * size, real)
    for column in range(count):
        cells = outer * _within(left + column, reach, job.columns)
        cells -= inner * _within(left + column, job.guard_columns, job.columns)
        if cells != trained:
            trained, factor = cells, converted(math.expm1(rarity / cells), real)
        write(factors + column * size, factor)


@helper
def _sum_down(job: _Job, ring: int, whole: int, centre: int, row: int, count: int, real: Any) -> None:
    keep_compact()
    top, bottom = max(-job.reach_rows, -row), min(job.reach_rows + 1, job.rows - row)
    guarded, below = max(-job.guard_rows, top), min(job.guard_rows + 1, bottom)
    step, width, zero = job.row_stride, count * size_of(real), splat(real)
    if width < VECTOR_BYTES:
        for offset in range(0, width, size_of(real)):
            outside = inside = real
            for n in range(top, bottom):
                if guarded <= n < below:
                    inside += read(centre + n * step + offset, real)
                else:
                    outside += read(centre + n * step + offset, real)
            write(ring + offset, outside)
            write(whole + offset, outside + inside)
        return
    for start in range(0, width, VECTOR_BYTES):
        offset = min(start, width - VECTOR_BYTES)
        above_sum = _summed(centre + offset + top * step, step, guarded - top, zero)
        ring_sum = add(above_sum, _summed(centre + offset + below * step, step, bottom - below, zero))
        write(ring + offset, ring_sum)
        write(
            whole + offset,
            add(ring_sum, _summed(centre + offset + guarded * step, step, below - guarded, zero)),
        )


@helper
def _summed(address: int, step: int, terms: int, total: Any) -> Any:
    for term in range(terms):
        total = add(total, read(address + term * step, total))
    return total


@helper
def _add_windows(sums: int, source: int, terms: int, twin: int, count: int, halves: int, real: Any) -> None:
    """Adds to each sum the `terms` cells from its own on, and unless `twin` is zero as many from that far on.

    A long window is half as many pairs of cells, and so on. Buffers have a vector to spare at their end.
    """
    keep_compact()
    step, width, zero = size_of(real), count * size_of(real), splat(real)
    twin *= step
    while terms:
        taken = terms if terms <= MOST_DIRECT_TERMS else terms % 2
        for offset in range(0, width if taken else 0, VECTOR_BYTES):
            total = _summed(source + offset, step, taken, read(sums + offset, zero))
            write(
                sums + offset, add(total, _summed(source + twin + offset, step, taken if twin else 0, zero))
            )
        source, terms = source + taken * step, (terms - taken) // 2
        for offset in range(0, width + twin + 2 * (terms - 1) * step if terms else 0, VECTOR_BYTES):
            write(halves + offset, add(read(source + offset, zero), read(source + offset + step, zero)))
        source, step = halves, 2 * step

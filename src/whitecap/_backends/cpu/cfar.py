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
from .memory import converted, size_of, write
from .pointers import pointer_to
from .tuning import MULTIPLIES_PER_MOVE, VECTOR_BYTES
from .window_sums import Strip, add_rows, row_of, slide_along, slide_down

_BUFFERS = 7  # before the states of the windows that slide down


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
        memory = np.zeros((_BUFFERS + 2 * p.reach_rows + 4) * pitch + VECTOR_BYTES, np.uint8)
        buffers = address_of(memory) + -address_of(memory) % VECTOR_BYTES
        _detect(job, first, stop, buffers, pitch, p.rarity, zero_like(p.real))

    threads = pool.threads_for(x.size * 4 * MULTIPLIES_PER_MOVE)
    pool.over_range(work, count * strips * rows, threads)


@kernel
def _detect(job: _Job, first: int, stop: int, zeros: int, pitch: int, rarity: float, real: Any) -> None:
    """Takes the rows of a strip in turn. `zeros` is the first of the buffers, which lie `pitch` apart."""
    size, reach, guard = size_of(real), job.reach_columns, job.guard_columns
    ring, whole, inner_sums, outer_sums = (
        zeros + pitch,
        zeros + 2 * pitch,
        zeros + 3 * pitch,
        zeros + 4 * pitch,
    )
    spare, factors, states = zeros + 5 * pitch, zeros + 6 * pitch, zeros + _BUFFERS * pitch
    known, twin = (-1, -1, -1, -1, -1), (reach + guard + 1) * size
    for number in range(first, stop):
        plane, row = number // (job.rows * job.strips), number % job.rows
        left = number // job.rows % job.strips * job.strip
        count, x = min(job.strip, job.columns - left), job.x + plane * job.plane_stride
        low, high, width = max(left - reach, 0), min(left + count + reach, job.columns), count * size
        strip, before = (
            Strip(x + low * size, job.row_stride, job.rows, (high - low) * size, zeros),
            low - left + reach,
        )

        outer, inner = _within(row, job.reach_rows, job.rows), _within(row, job.guard_rows, job.rows)
        if known != (outer, inner, count, before, high - left):
            known = outer, inner, count, before, high - left
            _prepare(job, ring, whole, factors, left, count, outer, inner, rarity, real)
        follows = row > 0 and number > first
        _sum_down(job, strip, row, follows, ring + before * size, whole + before * size, states, pitch, real)
        if job.reach_rows > job.guard_rows:
            slide_along(inner_sums, ring + (reach - guard) * size, 2 * guard + 1, width, spare, zeros, real)
        slide_along(outer_sums, whole, reach - guard, width + twin, spare, zeros, real)
        add_rows(outer_sums, outer_sums, outer_sums + twin, width, real)

        cell = (plane * job.rows + row) * job.columns + left
        power, results = (
            x + row * job.row_stride + left * size,
            (job.thresholds + cell * size, job.detections + cell),
        )
        _decide(results, power, factors, inner_sums, outer_sums, count, real)


@helper
def _within(centre: int, reach: int, length: int) -> int:
    return min(centre + reach + 1, length) - max(centre - reach, 0)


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
def _sum_down(
    job: _Job,
    strip: Strip,
    row: int,
    follows: bool,
    ring: int,
    whole: int,
    states: int,
    pitch: int,
    real: Any,
) -> None:
    keep_compact()
    if not job.reach_rows:
        add_rows(whole, row_of(strip, row), strip.zeros, strip.width, real)
        return
    guard, terms = job.guard_rows, job.reach_rows - job.guard_rows
    each = (terms + 1) * pitch
    above = slide_down(strip, row - job.reach_rows, terms, follows, states, pitch, real)
    below = slide_down(strip, row + guard + 1, terms, follows, states + each, pitch, real)
    guarded = slide_down(strip, row - guard, 2 * guard + 1, follows, states + 2 * each, pitch, real)
    add_rows(ring, above[0], above[1], strip.width, real)
    add_rows(whole, below[0], below[1], strip.width, real)
    add_rows(ring, ring, whole, strip.width, real)
    add_rows(whole, guarded[0], guarded[1], strip.width, real)
    add_rows(whole, whole, ring, strip.width, real)


@helper
def _decide(
    results: tuple[int, int], powers: int, factors: int, inner: int, outer: int, count: int, real: Any
) -> None:
    threshold, detected = pointer_to(results[0], real), pointer_to(results[1], np.uint8(0))
    power, factor = pointer_to(powers, real), pointer_to(factors, real)
    inner_sum, outer_sum = pointer_to(inner, real), pointer_to(outer, real)
    for column in range(count):
        threshold[column] = factor[column] * (inner_sum[column] + outer_sum[column])
    for column in range(count):
        detected[column] = power[column] > threshold[column]

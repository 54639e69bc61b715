"""`sample` on the CPU.

The taps of a chunk of positions are found with vector arithmetic and kept in tables. Every channel and plane
then takes an unrolled sum over them: a register of channels at a time, if there are that many.
"""

import functools
import itertools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import DType, Shape
from ..._core.integers import ceil_div
from ..._core.splines import Mode, Sampling, repetition
from . import pool, spline_sums, spline_taps
from . import spline_tuning as tuning
from .compiler import kernel
from .lines import address_of
from .memory import write
from .registers import REGISTER_BYTES
from .spline_job import ALL_FILLED, AXIS, FILLED, JOB, PARTLY_FILLED, PLAIN
from .spline_tuning import ABREAST, CHUNK, MOST_SUMS
from .stages import call

_DOUBLE = np.dtype(np.float64)


class Plan(NamedTuple):
    fixed: tuple[Any, ...]  # the job's fields from the stages on
    offset: int  # in bytes, of a part's input
    chunks: int  # of positions, with some beyond the last row to fill its band
    items: int
    scratch_starts: list[int]
    axes: NDArray[Any]
    tables: list[NDArray[Any]]  # that the fields point to

    def scratch(self) -> NDArray[Any]:
        return np.zeros(self.scratch_starts[-1], np.uint8)

    def job(self, scratch: NDArray[Any], x: int, points: int, y: int) -> NDArray[Any]:
        """For one thread, which keeps its `scratch` alive."""
        space = map(address_of(scratch).__add__, self.scratch_starts[:-1])
        return np.array([(x, points, y, *space, *self.fixed)], JOB)


def sample(out: NDArray[Any], x: NDArray[Any], points: NDArray[Any] | None, p: Sampling) -> None:
    window = (p.order + 1) ** len(p.coordinates)
    # An unrolled sum reads samples even where the output is `cval`, so there must be some.
    is_unrolled = (
        window <= tuning.MOST_WINDOW and out.size * window >= tuning.LEAST_UNROLLED_TAPS and x.size > 0
    )
    if max(x.size, out.size) < tuning.LEAST_UNCONVERTED:
        x = x.astype(p.real if is_unrolled else _DOUBLE, copy=False)
    x = np.ascontiguousarray(x) if x.ndim > len(p.coordinates) else x
    x = x.view(np.uint8) if x.dtype.kind == "b" else x
    points = None if points is None else np.require(points, None, ["C", "A"])
    plan = plan_for(x.shape, x.strides, x.dtype, "" if points is None else points.dtype.char, is_unrolled, p)
    arrays = address_of(x) - plan.offset, address_of(points), address_of(out)

    def work(first: int, stop: int) -> None:
        scratch = plan.scratch()
        _sample(plan.job(scratch, *arrays), plan.axes, first, stop)

    pool.over_range(work, plan.items, pool.threads_for(out.size * (window + 4) * tuning.MULTIPLIES_PER_TAP))


@functools.lru_cache(maxsize=256)
def plan_for(
    shape: Shape, strides: Shape, stored: DType, points: str, is_unrolled: bool, p: Sampling
) -> Plan:
    """An item is a chunk of an output row, in some planes. Items go down a band of rows, then across."""
    (outer, inner), positions, rank, taps = (
        p.batch(shape),
        math.prod(p.shape),
        len(p.coordinates),
        p.order + 1,
    )
    real = p.real if is_unrolled else _DOUBLE
    layout = inner > 1, inner * real.itemsize >= REGISTER_BYTES
    is_dense = inner == 1 and strides[p.axes][-1] == real.itemsize and stored == real
    has_rows = is_unrolled and is_dense and not p.exact and taps > 1
    stages = (
        spline_taps.given(np.dtype(points)) if points else spline_taps.mapped(),
        spline_taps.bringer(),
        spline_taps.locator(p.order, real),
        is_unrolled and spline_sums.unrolled(rank, taps, p.exact, stored, real, *layout),
        has_rows and spline_sums.along_rows(rank, taps, real),
        (not is_unrolled or p.mode is Mode.GRID_CONSTANT) and spline_sums.general(stored, real),
        spline_sums.filler(real),
        p.dtype != real and spline_sums.storer(p.dtype),
    )
    width = p.shape[-1] if p.shape[-1] >= CHUNK else positions
    chunk = max(1, min(CHUNK, tuning.ITEM_OUTPUTS // inner))
    planes = max(1, tuning.ITEM_OUTPUTS // (min(chunk, width) * inner))
    rows, chunks = positions // width, ceil_div(width, chunk)
    band = min(rows, tuning.BAND_ROWS)
    slopes = np.array([each.slopes for each in p.coordinates], np.float64)
    part = p.placed(shape)
    tables = [*(np.array(each, np.int64) for each in (part.lengths, p.shape, part.origin)), slopes]
    is_separable = not points and width == p.shape[-1] and not slopes[-1, :-1].any()
    half, *bounds = p.rounding()
    fixed = (
        *stages, positions, outer, inner, math.prod(shape[p.first_axis :]) * stored.itemsize, stored.itemsize,
        p.dtype.itemsize, width, chunk, chunks, band, planes, rank, taps, p.mode, p.exact,
        len(p.shape), *map(address_of, tables), half, p.cval, p.margin, *bounds, p.sums_far_taps,
        is_separable, PLAIN, False,
    )  # fmt: skip
    described = enumerate(
        zip(part.lengths, part.firsts, shape[p.axes], strides[p.axes], p.coordinates, strict=True)
    )
    axes = [
        (number, n, stride, *repetition(p.mode.boundary, n), first, min(first + held, n), held, *each[1:])
        for number, (n, first, held, stride, each) in described
    ]
    words = rank * taps * CHUNK, rank * taps * CHUNK, rank * CHUNK, MOST_SUMS, rank, CHUNK // 8
    starts = [8 * start for start in itertools.accumulate(words, initial=0)]
    in_plane = ceil_div(rows, band) * band * chunks
    items = ceil_div(outer, planes) * in_plane
    return Plan(fixed, part.offset(strides[p.axes]), in_plane, items, starts, np.array(axes, AXIS), tables)


@kernel
def _sample(jobs: Any, axes: Any, first: int, stop: int) -> None:
    job = jobs[0]
    inner, width, rows = job.inner, job.width, job.positions // job.width
    channels, last_column = min(inner, MOST_SUMS), -1
    for item in range(first, stop):
        rest, row = divmod(item, job.band)
        rest, column = divmod(rest, job.chunks)
        group, band = divmod(rest, -(-rows // job.band))
        row, column = band * job.band + row, column * job.chunk
        if row >= rows:
            continue
        position, count = row * width + column, min(job.chunk, width - column)
        # Under a separable map, the last axis has the same taps in every row.
        is_known = job.is_separable != 0 and job.any_state == PLAIN and column == last_column
        last_column, was_inside = column, job.is_inside
        if job.any_state != PLAIN:
            job.any_state = PLAIN
            for at in range(0, CHUNK, 8):
                write(job.states + at, PLAIN)
        for number in range(job.rank - is_known):
            call(job.find, job, axes[number], position, count)
            call(job.bring_near, job, axes[number], count)
            if job.any_state & ALL_FILLED:
                break
            call(job.locate, job, axes[number], count)
        job.is_inside = was_inside if is_known else job.is_inside
        for plane in range(group * job.planes, min((group + 1) * job.planes, job.outer)):
            for low in range(0, count, MOST_SUMS // channels):  # these positions' sums are stored together
                high = min(count, low + MOST_SUMS // channels)
                for start in range(0, inner, channels):
                    channel = min(start, inner - channels)
                    x = job.x + plane * job.plane_bytes + channel * job.stored_bytes
                    y = (
                        job.y
                        + ((plane * job.positions + position + low) * inner + channel) * job.result_bytes
                    )
                    sums = job.sums if job.store else y
                    if not job.any_state & ALL_FILLED:
                        in_rows = job.sum_rows != 0 and job.is_inside != 0 and high - low >= ABREAST
                        if job.sum:
                            call(job.sum_rows if in_rows else job.sum, job, sums, x, low, high, channels)
                        if not job.sum or job.any_state & PARTLY_FILLED:
                            call(job.sum_slowly, job, sums, x, low, high, channels)
                    if job.any_state >= FILLED:
                        call(job.fill, job, sums, low, high, channels)
                    if job.store:
                        call(job.store, job, y, (high - low) * channels)

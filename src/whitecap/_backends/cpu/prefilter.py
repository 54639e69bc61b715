"""`prefilter` on the CPU.

A tile holds segments of many lines side by side, with halos in which the recursions settle. Each step of a
recursion is then arithmetic on whole rows, along whichever axis the lines run.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import DType
from ..._core.integers import ceil_div, even_share, round_up
from ..._core.splines import Prefilter, poles, reaches, repetition, short_matrix
from . import pool
from . import spline_tuning as tuning
from .compiler import kernel
from .lines import address_of
from .memory import converted, read, write
from .number_runs import copy_run
from .pointers import pointer_to
from .registers import REGISTER_BYTES, everywhere, get, lanes_to_rows, put, rows_to_lanes
from .stages import Stage, call, stage

# A slab is one segment of `inner` neighbouring lines; a tile has `run` lines from each of `slabs` of them.
_INTEGERS = (
    "repair tile raw converted table x y load store move recur length margin period turn inner "
    "segment segments total slabs run width halo stored_bytes converts repeats_edge spoiled"
)
_FLOATS = "fill first_pole second_pole"
_JOB = np.dtype([(name, "i8") for name in _INTEGERS.split()] + [(name, "f8") for name in _FLOATS.split()])


def prefilter(out: NDArray[Any], x: NDArray[Any], p: Prefilter) -> None:
    x = np.ascontiguousarray(x, p.dtype if x.size < tuning.LEAST_UNCONVERTED else None)
    x = x.view(np.uint8) if x.dtype.kind == "b" else x
    copying = [axis for axis in p.axes if p.margin or x.shape[axis] > tuning.MOST_WHOLE_LINE] or p.axes[:1]
    for axis in copying:
        y = out if axis == copying[-1] else np.empty(p.padded(x.shape, (axis,)), p.dtype)
        _filter_axis(y, x, axis, p)
        x = y
    for axis in p.axes:
        if axis not in copying:
            _filter_axis(out, out, axis, p)


def _filter_axis(y: NDArray[Any], x: NDArray[Any], axis: int, p: Prefilter) -> None:
    (_by_matrix if p.is_short(x.shape[axis]) else _in_tiles)(y, x, axis, p)


def _by_matrix(y: NDArray[Any], x: NDArray[Any], axis: int, p: Prefilter) -> None:
    length, inner = x.shape[axis], math.prod(x.shape[axis + 1 :])
    matrix = short_matrix(length, p.order, p.boundary, p.dtype).reshape(length, length)
    source, target = x.reshape(-1, length, inner), y.reshape(-1, length, inner)
    run = even_share(inner, tuning.MATRIX_BLOCK // length)
    slabs, runs = max(1, tuning.MATRIX_BLOCK // (length * run)), ceil_div(inner, run)

    def work(first: int, stop: int) -> None:
        for slab, part in (divmod(item, runs) for item in range(first, stop)):
            block = np.s_[slab * slabs : (slab + 1) * slabs, :, part * run : (part + 1) * run]
            lines = source[block].astype(p.dtype, copy=False)
            with np.errstate(all="ignore"):
                values = (lines[..., 0] @ matrix.T)[..., None] if inner == 1 else matrix @ lines
            values[np.isinf(values)] = np.nan
            target[block] = values

    threads = pool.threads_for(y.size * tuning.MULTIPLIES_PER_COEFFICIENT)
    pool.over_range(work, ceil_div(len(source), slabs) * runs, threads)


def _in_tiles(y: NDArray[Any], x: NDArray[Any], axis: int, p: Prefilter) -> None:
    length, outer, inner = y.shape[axis], math.prod(y.shape[:axis]), math.prod(y.shape[axis + 1 :])
    halo, lanes = reaches(p.order, p.dtype)[0], REGISTER_BYTES // y.itemsize
    segment = (
        length if y is x else even_share(length, tuning.SEGMENT * (1 if inner >= tuning.LEAST_RUN else 4))
    )
    rows, segments = segment + 2 * halo, ceil_div(length, segment)
    widest = min(max(tuning.TILE_BYTES // (rows * y.itemsize), tuning.LEAST_WIDTH), tuning.MOST_WIDTH)
    run = min(inner, round_up(even_share(inner, widest), lanes))
    slabs = min(max(tuning.LEAST_WIDTH // inner, 1), outer * segments)
    width = round_up(slabs * run, lanes)
    stages = _loader(x.dtype, p.dtype), _storer(p.dtype), _mover(p.dtype), _recurrer(p.dtype)
    fixed = (
        address_of(x), address_of(y), *stages, length, p.margin, *repetition(p.boundary, length), inner,
        segment, segments, outer * segments, slabs, run, width, halo, x.itemsize, x.dtype != y.dtype,
        p.fill is None, 0, p.fill or 0, *(*poles(p.order), 0.0)[:2],
    )  # fmt: skip

    def work(first: int, stop: int) -> None:
        tile_bytes = rows * width * y.itemsize
        scratch = np.empty(3 * tile_bytes + 8 * lanes + REGISTER_BYTES, np.uint8)
        tile = round_up(address_of(scratch), REGISTER_BYTES)
        job = np.array([(0, *(tile + part * tile_bytes for part in range(4)), *fixed)], _JOB)
        if (reached := _filter_tiles(job, first, stop)) < stop:
            job["repair"] = _repairer(p.dtype)
            _filter_tiles(job, reached, stop)

    tiles = ceil_div(outer * segments, slabs) * ceil_div(inner, run)
    pool.over_range(work, tiles, pool.threads_for(y.size * tuning.MULTIPLIES_PER_COEFFICIENT))


@stage(_JOB)
def _loader(stored: DType, real: DType) -> Stage:
    """Rows `low` up to `high` of one slab's part of a tile, whose row 0 has the index `top` in the `line`."""
    sample, like, stored_size, size = stored.type(0), real.type(0), stored.itemsize, real.itemsize

    def load(job: Any, corner: int, line: int, run: int, top: int, low: int, high: int) -> None:
        length, margin, pitch, step = job.length, job.margin, job.width * size, job.inner * stored_size
        period, turn, fill, repeats_edge = (
            job.period,
            job.turn,
            converted(job.fill, like),
            job.repeats_edge != 0,
        )
        phase = (top + low) % period
        for row in range(low, high):
            index = (phase if phase < length else turn - phase) - margin
            nearest = max(0, min(index, length - 2 * margin - 1))
            phase = phase + 1 if phase + 1 < period else 0
            target, source, is_sample = (
                corner + row * pitch,
                line + nearest * step,
                repeats_edge | (nearest == index),
            )
            if is_sample and run * size >= REGISTER_BYTES:
                copy_run(target, source, run, sample, like)
            else:
                for i in range(run):
                    value = converted(read(source + i * stored_size, sample), like)
                    write(target + i * size, value if is_sample else fill)

    return load


@stage(_JOB)
def _storer(real: DType) -> Stage:
    """The reverse, for those of the rows that are the slab's own."""
    like, size = real.type(0), real.itemsize

    def store(job: Any, corner: int, line: int, run: int, top: int, low: int, high: int) -> None:
        pitch, step = job.width * size, job.inner * size
        for row in range(max(low, job.halo), min(high, job.halo + job.segment, job.length - top)):
            target, source = line + (top + row) * step, corner + row * pitch
            if run * size >= REGISTER_BYTES:
                copy_run(target, source, run, like, like)
            else:
                for i in range(run):
                    write(target + i * size, read(source + i * size, like))

    return store


@stage(_JOB)
def _mover(real: DType) -> Stage:
    """Loads or stores a tile. Shuffles move the rows that are plain in all of a register's lines."""
    like, size, lanes = real.type(0), real.itemsize, REGISTER_BYTES // real.itemsize

    def move(job: Any, tile: int, slab: int, channel: int, loads: int) -> None:
        halo, segment, inner, margin = job.halo, job.segment, job.inner, job.margin * loads
        memory, itemsize, move_rows = (
            (job.x, job.stored_bytes, job.load) if loads else (job.y, size, job.store)
        )
        rows, run, slabs = segment + 2 * halo, min(job.run, inner - channel), min(job.slabs, job.total - slab)
        for group in range(0, slabs, lanes):
            count = min(lanes, slabs - group)
            low, high = (0, rows) if loads else (halo, halo + segment)
            for lane in range(count):
                top = (slab + group + lane) % job.segments * segment - halo
                low, high = max(low, margin - top), min(high, job.length - margin - top)
            if count < lanes or high - low < lanes or inner > 1:
                low = high = 0
            for lane in range(count):
                outer, number = divmod(slab + group + lane, job.segments)
                corner, top = tile + (group + lane) * job.run * size, number * segment - halo
                line = memory + (outer * (job.length - 2 * margin) * inner + channel) * itemsize
                plain = line + (top + low - margin) * itemsize
                if high and loads and job.converts:  # as one wide row, to where shuffles can take it
                    call(move_rows, job, job.converted + lane * rows * size, plain, high - low, margin, 0, 1)
                    plain = job.converted + lane * rows * size
                write(job.table + 8 * lane, plain)
                call(move_rows, job, corner, line, run, top, 0, low)
                call(move_rows, job, corner, line, run, top, high, rows)
            block = tile + (low * job.width + group) * size
            if high and loads:
                rows_to_lanes(block, job.width // lanes, job.table, high - low, like)
            elif high:
                lanes_to_rows(block, job.width // lanes, job.table, high - low, like)

    return move


@stage(_JOB)
def _recurrer(real: DType) -> Stage:
    """Filters the tile, and counts the first `used` lines that hold a sample that is not finite."""
    like, lanes = real.type(0), REGISTER_BYTES // real.itemsize

    def recur(job: Any, used: int) -> None:
        tile, across = job.tile, job.width // lanes
        count = (job.segment + 2 * job.halo) * across
        for pole in (job.first_pole, job.second_pole):
            if pole:
                z, gain = everywhere(pole, like), everywhere((1 - pole) * (1 - pole), like)
                for at in range(across, count):
                    put(tile, at, get(tile, at, like) + z * get(tile, at - across, like))
                for at in range(count - across, count):
                    put(tile, at, gain * get(tile, at, like))
                for at in range(count - across - 1, -1, -1):
                    put(tile, at, gain * get(tile, at, like) + z * get(tile, at + across, like))
        job.spoiled = 0
        for lane in range(used):
            job.spoiled += not math.isfinite(pointer_to(tile, like)[lane])

    return recur


@stage(_JOB)
def _repairer(real: DType) -> Stage:
    """Filters the tile again, from `raw`, so that a sample that is not finite spoils only its reach."""
    like = real.type(0)

    def repair(job: Any) -> None:
        samples, values = pointer_to(job.raw, like), pointer_to(job.tile, like)
        width, halo, rows = job.width, job.halo, job.segment + 2 * job.halo
        for at in range(rows * width):
            values[at] = samples[at] if math.isfinite(samples[at]) else like
        call(job.recur, job, 0)
        for lane in range(width):
            until = -1
            for row in range(rows):
                if not math.isfinite(samples[row * width + lane]):
                    until = row + 2 * halo
                if halo <= row <= until:
                    values[(row - halo) * width + lane] = math.nan

    return repair


@kernel
def _filter_tiles(jobs: Any, first: int, stop: int) -> int:
    """Returns the first tile that is not done: it stops early if it needs `repair` and has none."""
    job = jobs[0]
    runs = -(-job.inner // job.run)
    for item in range(first, stop):
        slab, channel = item // runs * job.slabs, item % runs * job.run
        call(job.move, job, job.tile, slab, channel, 1)
        call(job.recur, job, min(job.slabs, job.total - slab) * min(job.run, job.inner - channel))
        if job.spoiled:
            if not job.repair:
                return item
            call(job.move, job, job.raw, slab, channel, 1)
            call(job.repair, job)
        call(job.move, job, job.tile, slab, channel, 0)
    return stop

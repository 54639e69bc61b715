"""The stages of `sample` that add up taps and store the sums."""

import itertools
import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.extending import intrinsic

from ..._core.arrays import DType
from .memory import converted, pointer, read
from .number_runs import element_at, for_each, load_as
from .pointers import pointer_to
from .registers import in_every_lane, register_type
from .spline_job import ALL_FILLED, FILLED, JOB, PLAIN
from .spline_tuning import ABREAST, CHUNK
from .stages import Stage, stage

_INDEX = ir.IntType(64)


def _column(builder: Any, address: Any, kind: Any, rank: int, taps: int) -> list[list[Any]]:
    """A position's entries in a table, by axis and tap; or those of several, if `kind` is a vector."""
    start = pointer(builder, address, getattr(kind, "element", kind))
    places = (builder.gep(start, [_INDEX(row * CHUNK)]) for row in range(rank * taps))
    entries = [builder.load(builder.bitcast(place, kind.as_pointer()), align=1) for place in places]
    return [entries[first : first + taps] for first in range(0, len(entries), taps)]


def _places(builder: Any, x: Any, moves: list[list[Any]]) -> list[Any]:
    places = [x]
    for along in moves:
        places = [builder.add(place, move) for place in places for move in along]
    return places


def _contracted(builder: Any, values: list[Any], weights: list[list[Any]]) -> Any:
    for along in reversed(weights):
        taps = len(along)
        values = [
            _weighted(builder, values[first : first + taps], along) for first in range(0, len(values), taps)
        ]
    return values[0]


def _weighted(builder: Any, values: list[Any], weights: list[Any]) -> Any:
    total = builder.fmul(values[0], weights[0])
    for value, weight in zip(values[1:], weights[1:], strict=True):
        total = builder.fadd(total, builder.fmul(value, weight, flags=["contract"]), flags=["contract"])
    return total


def _window_sum(builder: Any, values: list[Any], weights: list[list[Any]], exact: bool) -> Any:
    """`values` are the window's, in C order."""
    taps, total = len(weights[0]), None
    if exact:
        for term, factors in zip(values, itertools.product(*weights), strict=True):
            for factor in factors:
                term = builder.fmul(term, factor)
            total = term if total is None else builder.fadd(total, term)
        return total
    if taps == 1:
        return values[0]
    total = _contracted(builder, values, weights)
    if len(weights) > 1:
        return total
    # A flat line stays exactly flat, so that `cval` survives the later passes of a separable map.
    is_flat = builder.fcmp_ordered("ord", weights[0][0], weights[0][0])
    for value in values[1:]:
        is_flat = builder.and_(is_flat, builder.fcmp_ordered("==", value, values[0]))
    return builder.select(is_flat, values[0], total)


def _channel_summer(rank: int, taps: int, exact: bool, stored: Any, real: Any, in_registers: bool) -> Any:
    """Writes `count` neighbouring channels of one position, whose columns in the tables are given."""

    @intrinsic
    def sum_channels(typing: Any, target: Any, x: Any, offsets: Any, weights: Any, count: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            target, x, offsets, weights, count = args
            kind = register_type(real) if in_registers else context.get_value_type(real)

            moves = _column(builder, offsets, _INDEX, rank, taps)
            factors = _column(builder, weights, context.get_value_type(real), rank, taps)
            if in_registers:
                factors = [[in_every_lane(builder, each, kind) for each in along] for along in factors]

            def one_channel(channel: Any) -> None:
                places = _places(builder, element_at(builder, x, channel, stored), moves)
                values = [load_as(context, builder, place, stored, kind) for place in places]
                total = _window_sum(builder, values, factors, exact)
                builder.store(
                    total, pointer(builder, element_at(builder, target, channel, real), kind), align=1
                )

            for_each(builder, count, kind.count if in_registers else 1, one_channel)

        return types.void(*[types.int64] * 5), emit

    return sum_channels


@stage(JOB)
def unrolled(
    rank: int, taps: int, exact: bool, stored: DType, real: DType, has_channels: bool, in_registers: bool
) -> Stage:
    sum_channels = _channel_summer(rank, taps, exact, from_dtype(stored), from_dtype(real), in_registers)
    size = real.itemsize

    def add_up(job: Any, sums: int, x: int, low: int, high: int, channels: int) -> None:
        offsets, weights, count = job.offsets, job.weights, channels if has_channels else 1
        for i in range(low, high):
            sum_channels(sums + (i - low) * count * size, x, offsets + 8 * i, weights + size * i, count)

    return add_up


@stage(JOB)
def along_rows(rank: int, taps: int, dtype: DType) -> Stage:
    """For one channel whose taps along the last axis are neighbours, so that a vector holds a row of them."""
    real, size = from_dtype(dtype), dtype.itemsize

    @intrinsic
    def sum_rows(typing: Any, target: Any, x: Any, offsets: Any, weights: Any, count: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            (target, x, offsets, weights, count), scalar = args, context.get_value_type(real)
            row, abreast = ir.VectorType(scalar, taps), ir.VectorType(scalar, ABREAST)

            def some_positions(first: Any) -> None:
                columns = [ir.Constant(abreast, ir.Undefined)] * taps
                for lane in range(ABREAST):
                    i = builder.add(first, _INDEX(lane))
                    *moves, last = _column(
                        builder, element_at(builder, offsets, i, types.int64), _INDEX, rank, taps
                    )
                    factors = _column(builder, element_at(builder, weights, i, real), scalar, rank - 1, taps)
                    places = _places(builder, builder.add(x, last[0]), moves)
                    total = _contracted(
                        builder,
                        [load_as(context, builder, place, real, row) for place in places],
                        [[in_every_lane(builder, each, row) for each in along] for along in factors],
                    )
                    columns = [
                        builder.insert_element(
                            column, builder.extract_element(total, _INDEX(tap)), _INDEX(lane)
                        )
                        for tap, column in enumerate(columns)
                    ]
                final = _column(builder, element_at(builder, weights, first, real), abreast, rank, taps)[-1:]
                sums = (
                    _window_sum(builder, columns, final, False)
                    if rank == 1
                    else _contracted(builder, columns, final)
                )
                builder.store(
                    sums, pointer(builder, element_at(builder, target, first, real), abreast), align=1
                )

            for_each(builder, count, ABREAST, some_positions)

        return types.void(*[types.int64] * 5), emit

    def add_up(job: Any, sums: int, x: int, low: int, high: int, channels: int) -> None:
        sum_rows(sums, x, job.offsets + 8 * low, job.weights + size * low, high - low)

    return add_up


@stage(JOB)
def filler(real: DType) -> Stage:
    like = real.type(0)

    def fill(job: Any, sums: int, low: int, high: int, channels: int) -> None:
        values, cval = pointer_to(sums, like), converted(job.cval, like)
        is_whole = job.any_state & ALL_FILLED != 0
        run = (high - low) * channels if is_whole else channels
        for i in range(1 if is_whole else high - low):
            if is_whole or read(job.states + low + i, np.uint8(0)) >= FILLED:
                for at in range(i * run, (i + 1) * run):
                    values[at] = cval

    return fill


@stage(JOB)
def general(stored: DType, real: DType) -> Stage:
    """Any rank and order, with taps that may be `cval`. After an unrolled sum, it does only those."""
    sample, like, stored_size = stored.type(0), real.type(0), stored.itemsize

    def add_up(job: Any, sums: int, x: int, low: int, high: int, channels: int) -> None:
        rank, taps, lengths = job.rank, job.taps, pointer_to(job.lengths, 0)
        chosen, offsets = pointer_to(job.chosen, 0), pointer_to(job.offsets, 0)
        weights, starts = pointer_to(job.weights, like), pointer_to(job.starts, 0.0)
        for axis in range(rank):
            chosen[axis] = 0
        for i in range(low, high):
            state = read(job.states + i, np.uint8(0))
            if state >= FILLED or (state == PLAIN and job.sum):
                continue
            for channel in range(channels):
                total, level, moved = 0.0, 0.0, 0
                is_flat = rank == 1 and not job.exact and weights[i] == weights[i]
                while moved >= 0:
                    address, is_inside = x + channel * stored_size, True
                    for axis in range(rank):
                        address += offsets[(axis * taps + chosen[axis]) * CHUNK + i]
                        index = starts[axis * CHUNK + i] + chosen[axis]
                        is_inside &= (index >= 0) & (index < lengths[axis])
                    term = converted(read(address, sample), 0.0) if is_inside or state == PLAIN else job.cval
                    is_flat, level = is_flat & ((chosen[0] == 0) | (term == level)), term
                    for axis in range(rank):
                        term *= weights[(axis * taps + chosen[axis]) * CHUNK + i]
                    total += term
                    moved = rank - 1
                    while moved >= 0 and chosen[moved] == taps - 1:
                        chosen[moved] = 0
                        moved -= 1
                    if moved >= 0:
                        chosen[moved] += 1
                pointer_to(sums, like)[(i - low) * channels + channel] = level if is_flat else total

    return add_up


@stage(JOB)
def storer(dtype: DType) -> Stage:
    """From doubles to the result's dtype. Integers are rounded and clamped, and a NaN becomes 0."""
    like = np.uint8(0) if dtype.kind == "b" else dtype.type(0)
    mask = 1 if dtype.kind == "b" else -1

    def narrow(job: Any, y: int, count: int) -> None:
        results, sums = pointer_to(y, like), pointer_to(job.sums, 0.0)
        for i in range(count):
            results[i] = sums[i]

    def round_in_vectors(job: Any, y: int, count: int) -> None:
        results, sums, half = pointer_to(y, like), pointer_to(job.sums, 0.0), job.half
        low, high = -float(job.most_negative), float(job.most_positive)
        for i in range(count):
            value = sums[i] + math.copysign(half, sums[i]) if sums[i] == sums[i] else 0.0
            results[i] = np.int32(low if value < low else high if value > high else value) & mask

    def round_widely(job: Any, y: int, count: int) -> None:
        results, sums = pointer_to(y, like), pointer_to(job.sums, 0.0)
        for i in range(count):
            size, most = abs(sums[i]) + job.half, job.most_negative if sums[i] < 0 else job.most_positive
            whole = min(np.uint64(size), most) if size < 2.0**64 else most * np.uint64(size > 0)
            results[i] = np.uint64(0) - whole if sums[i] < 0 else whole

    if dtype.kind == "f":
        return narrow
    return round_in_vectors if np.can_cast(dtype, np.int32) else round_widely

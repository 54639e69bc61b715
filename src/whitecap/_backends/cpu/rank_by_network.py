"""Footprints of up to several hundred samples: a table of steps, each of which compares two whole vectors.

Each lane owns a group of outputs, some rows by some columns, which share most of their comparisons. A tile
is dealt out to as many parts as a group has outputs, which makes every lane's sample adjacent to its
neighbour's, and each part is then one flat line. Floats are compared as integers, so that NaN ranks last.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from ..._core.arrays import Shape
from ..._core.integers import ceil_div, round_up
from ..._core.ranking import Ranking, element_strides, with_margins
from . import rank_tuning as tuning
from .compiler import helper, keep_compact, kernel
from .memory import converted, size_of
from .pointers import pointer_to
from .rank_tiles import Task, Tiles, copy_cells, gather, scatter, wide_tile
from .rank_tuning import EXCHANGE_BYTES
from .selection_network import Network, exchanged, mean_runs, network_for, vector_at


class _Plan(NamedTuple):
    outputs: Shape
    steps: Shape
    sizes: Shape
    arguments: tuple[Any, ...]


@functools.lru_cache(maxsize=64)
def network_pays(params: Ranking) -> bool:
    if params.window.population > tuning.MOST_NETWORK_SAMPLES:
        return False
    rows, columns, network = _network(params)
    return len(network.steps) * params.dtype.itemsize <= tuning.MOST_NETWORK_BYTES * rows * columns


def by_network(out: NDArray[Any], x: NDArray[Any], params: Ranking) -> Task:
    """Takes what `in_cells` gives."""
    plan = _plan_for(x.shape[:-1], x.shape[-1] * x.itemsize, params)
    return Tiles(out, x, params, plan.outputs, plan.steps).task(_run, plan.sizes, *plan.arguments)


def _network(params: Ranking) -> tuple[int, int, Network]:
    rows, columns = tuning.dealt_group(*mean_runs(params.window))
    return rows, columns, network_for(params.window, rows, columns, params.rank)


@functools.lru_cache(maxsize=64)
def _plan_for(shape: Shape, cell: int, params: Ranking) -> _Plan:
    (rows, columns, network), size = _network(params), params.dtype.itemsize
    outputs = wide_tile(shape, cell, params)
    sides = with_margins(outputs, params.window.extents)
    height, width = (sides[0], math.prod(sides[1:])) if len(shape) > 1 else (1, sides[0])
    pitch = round_up(width, columns)
    steps = (pitch, *element_strides(sides[1:])) if len(shape) > 1 else (1,)

    def places(coordinates: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The part, and the byte in it. A place just beyond a row is as good as one in the next."""
        row = coordinates[:, 0] * (len(shape) > 1)
        column = coordinates @ np.array(steps) - row * pitch
        return row % rows * columns + column % columns, (row // rows * pitch + column) // columns * cell

    busy_bytes = int(places(np.subtract([outputs], 1))[1][0]) + cell
    # Room for the last vector's windows, and an offset so that parts share no cache set.
    part_bytes = (
        (ceil_div(height, rows) + 1) * pitch // columns * cell if height > 1 else pitch // columns * cell
    )
    part_bytes = round_up(part_bytes + 2 * cell + EXCHANGE_BYTES, 2 * EXCHANGE_BYTES) + EXCHANGE_BYTES // 2
    part, byte = places(network.inputs)
    in_slots = ((each * EXCHANGE_BYTES).astype(np.int32) for each in (network.steps, network.outputs))
    like = np.dtype(f"{'i' if params.dtype.kind in 'if' else 'u'}{size}").type(0)
    infinity = int(np.array(np.inf, params.dtype).view(like.dtype)) if params.dtype.kind == "f" else 0
    layout = rows, columns, height, pitch // columns, part_bytes
    sizes = *[rows * columns * part_bytes] * 2, network.slots * EXCHANGE_BYTES
    arguments = layout, busy_bytes, part * part_bytes + byte, *in_slots, infinity, like
    return _Plan(outputs, steps, sizes, arguments)


@intrinsic
def _copy_vector(typing: Any, source: Any, target: Any, like: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        old, new = (vector_at(builder, address, args[2], EXCHANGE_BYTES) for address in args[:2])
        builder.store(builder.load(old, align=1), new, align=1)

    return types.void(types.int64, types.int64, like), emit


@intrinsic
def _exchange(typing: Any, first: Any, second: Any, low: Any, high: Any, like: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        places = [vector_at(builder, address, args[4], EXCHANGE_BYTES) for address in args[:4]]
        a, b = (builder.load(place, align=1) for place in places[:2])
        for value, place in zip(exchanged(builder, a, b, like), places[2:], strict=True):
            builder.store(value, place, align=1)

    return types.void(*[types.int64] * 4, like), emit


@helper
def _flip_negatives(address: int, count: int, greatest: int, like: Any) -> None:
    """Turns floats into integers of the same order, or back. Magnitudes above `greatest` lose their sign."""
    values = pointer_to(address, like)
    magnitudes, limit = converted((1 << 8 * size_of(like) - 1) - 1, like), converted(greatest, like)
    for index in range(count):
        bits = values[index]
        magnitude = converted(bits & magnitudes, like)
        values[index] = (
            magnitude if magnitude > limit else converted(bits ^ magnitudes, like) if bits < 0 else bits
        )


@helper
def _deal(flat: int, dealt: int, layout: Any, cell: int, outward: bool) -> None:
    keep_compact()
    rows, columns, height, groups, part_bytes = layout
    for row in range(height):
        for first in range(0, groups, tuning.DEALT_AT_ONCE):
            count = min(groups - first, tuning.DEALT_AT_ONCE)
            for column in range(columns):
                spread = flat + ((row * groups + first) * columns + column) * cell
                close = (
                    dealt
                    + (row % rows * columns + column) * part_bytes
                    + (row // rows * groups + first) * cell
                )
                if outward:
                    copy_cells(close, cell, spread, columns * cell, count, cell)
                else:
                    copy_cells(spread, columns * cell, close, cell, count, cell)


@kernel
def _run(
    job: Any,
    axes: Any,
    first: int,
    stop: int,
    buffers: Any,
    layout: Any,
    busy_bytes: int,
    sources: Any,
    steps: Any,
    outputs: Any,
    infinity: int,
    like: Any,
) -> None:
    one, other, slots = buffers
    size, part_bytes, cell = size_of(like), layout[-1], job[0].cell
    count = layout[1] * layout[2] * layout[3] * cell // size
    for number in range(first, stop):
        gather(job[0], axes, number, one)
        if size >= 4 and infinity:
            _flip_negatives(one, count, infinity, like)
        _deal(one, other, layout, cell, np.bool_(True))
        for at in range(0, busy_bytes, EXCHANGE_BYTES):
            for index in range(len(sources)):
                _copy_vector(other + sources[index] + at, slots + index * EXCHANGE_BYTES, like)
            for index in range(len(steps)):
                a, b, low, high = steps[index, 0], steps[index, 1], steps[index, 2], steps[index, 3]
                _exchange(slots + a, slots + b, slots + low, slots + high, like)
            for index in range(len(outputs)):
                _copy_vector(slots + outputs[index], one + index * part_bytes + at, like)
        _deal(other, one, layout, cell, np.bool_(False))
        if size >= 4 and infinity:
            _flip_negatives(other, count, (1 << 8 * size - 1) - 1, like)
        scatter(job[0], axes, number, other)

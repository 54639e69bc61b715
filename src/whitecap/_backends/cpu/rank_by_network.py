"""Small footprints: a selection network, each of whose steps compares two whole vectors.

A tile is flat beyond its first axis. Each lane owns a group of outputs, which share most of their
comparisons: some along the first axis, and some along the last. For the latter the tile is dealt out to as
many parts, which makes every lane's sample adjacent to its neighbour's. Floats are compared as integers, so
that NaN ranks last. A short network is compiled, and stays in registers; a long one is interpreted.
"""

import functools
import hashlib
import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from ..._core.arrays import Shape
from ..._core.integers import round_up
from ..._core.ranking import Ranking, element_strides, picked, tile_outputs, with_margins
from . import rank_tuning as tuning
from .compiler import helper, keep_compact, kernel
from .memory import converted, pointer, size_of
from .pointers import pointer_to
from .rank_tiles import Task, Tiles, copy_cells, gather, scatter
from .rank_tuning import EXCHANGE_BYTES
from .registers import REGISTER_BYTES
from .selection_network import Network, network_for


class _Layout(NamedTuple):
    """Of a tile, in bytes."""

    parts: int
    part_bytes: int
    bands: int  # a band is a group's worth of the first axis
    band_bytes: int  # in one part
    busy_bytes: int  # of a band, up to its last window's corner
    infinity: int  # its bits, if the samples are floats, or else zero


class _Plan(NamedTuple):
    axes: Shape  # the order of the array's in a tile
    params: Ranking  # in that order, and without the last axis, which is moved whole
    outputs: Shape
    steps: Shape
    kernel: Any
    sizes: Shape
    arguments: tuple[Any, ...]


def by_network(out: NDArray[Any], x: NDArray[Any], params: Ranking) -> Task | None:
    """None if the network would be too long."""
    # A short last axis that the footprint does not span, such as that of colours, is not cut.
    has_cells = x.ndim > 1 and params.extents[-1] == 1 and x.shape[-1] < tuning.LEAST_ROW
    if not has_cells:
        out, x = out[..., None], x[..., None]
        params = params._replace(extents=(*params.extents, 1), centres=(*params.centres, 0))
    elif x.strides[-1] != x.itemsize:
        x = x.copy()
    plan = _plan_for(x.shape, params)
    if plan is None:
        return None
    tiles = Tiles(out.transpose(plan.axes), x.transpose(plan.axes), plan.params, plan.outputs, plan.steps)
    return tiles.task(plan.kernel, plan.sizes, *plan.arguments)


@functools.lru_cache(maxsize=64)
def _plan_for(whole: Shape, params: Ranking) -> _Plan | None:
    if params.population > tuning.MOST_NETWORK_SAMPLES:
        return None
    last, size = len(whole) - 2, params.dtype.itemsize
    axes = (*sorted(range(last), key=params.extents.__getitem__, reverse=True), last, last + 1)
    params, shape, cell = params.transposed(axes), picked(whole, axes[:-1]), whole[-1] * size
    params = params._replace(extents=params.extents[:-1], centres=params.centres[:-1])
    group = _group_for(params.footprint(), can_deal=cell == size)
    network = _network_for(params.extents, params.members, group, params.rank)
    if len(network.steps) * size > tuning.MOST_NETWORK_BYTES * math.prod(group):
        return None

    # Long rows stream best, so the last axis is cut as if the footprint were wide.
    widened = (*params.extents[:-1], max(params.extents[-1], tuning.LEAST_ROW * size // cell))
    outputs = tile_outputs(shape, widened, tuning.NETWORK_TILE_BYTES // cell, tuning.LEAST_TILE_WINDOWS)
    sides, parts = with_margins(outputs, params.extents), group[-1]
    steps = element_strides(sides)
    if last:
        steps = (round_up(steps[0], parts), *steps[1:])
    rows, within = (group[0], 1) if last else (outputs[0], 0)
    bands, busy = -(-outputs[0] // rows), int(np.dot(np.subtract(outputs, 1)[within:], steps[within:])) + 1
    cells = (sides[0] + bands * rows - outputs[0]) * steps[0]
    part_bytes = (
        round_up((cells // parts + 2) * cell + EXCHANGE_BYTES, 2 * EXCHANGE_BYTES) + EXCHANGE_BYTES // 2
    )

    def offsets(coordinates: NDArray[Any]) -> NDArray[Any]:
        column, part = np.divmod(coordinates @ np.array(steps), parts)
        return part * part_bytes + column * cell

    is_float, is_signed = params.dtype.kind == "f", params.dtype.kind in "if"
    like = np.dtype(f"{'i' if is_signed else 'u'}{size}").type(0)
    infinity = int(np.array(np.inf, params.dtype).view(like.dtype)) if is_float else 0
    layout = _Layout(
        parts, part_bytes, bands, rows * steps[0] * cell // parts, -(-busy // parts) * cell, infinity
    )
    tables = offsets(network.inputs), offsets(np.argwhere(np.ones(group))), *_in_bytes(network)
    is_hot = (
        math.prod(whole) >= tuning.LEAST_COMPILED_SAMPLES and len(network.steps) <= tuning.MOST_COMPILED_STEPS
    )
    run = _compiled(params.extents, params.members, group, params.rank) if is_hot else _interpreted
    sizes = parts * part_bytes, parts * part_bytes, network.slots * EXCHANGE_BYTES
    return _Plan(axes, params, outputs, steps, run, sizes, (tuple(layout), tables, like))


def _in_bytes(network: Network) -> tuple[NDArray[Any], NDArray[Any]]:
    return (network.steps * EXCHANGE_BYTES).astype(np.int32), network.outputs.reshape(-1) * EXCHANGE_BYTES


def _group_for(footprint: NDArray[Any], can_deal: bool) -> Shape:
    population = int(footprint.sum())

    def sharing(axis: int) -> int:
        """The mean length of a run of members."""
        return population // int((np.diff(footprint.view(np.int8), axis=axis, prepend=0) > 0).sum())

    down, across = sharing(0) if footprint.ndim > 1 else 1, sharing(-1) if can_deal else 1
    rows, columns = tuning.group_for(down, across, population)
    return (rows, *[1] * (footprint.ndim - 2), columns)[-footprint.ndim :]


@functools.lru_cache(maxsize=64)
def _network_for(extents: Shape, members: bytes | None, group: Shape, rank: int) -> Network:
    footprint = np.frombuffer(members, bool).reshape(extents) if members else np.ones(extents, bool)
    return network_for(footprint, group, rank)


def _exchanged(builder: Any, a: Any, b: Any, like: Any) -> tuple[Any, Any]:
    is_less = (builder.icmp_signed if like.signed else builder.icmp_unsigned)("<", a, b)
    return builder.select(is_less, a, b), builder.select(is_less, b, a)


def _vector_at(builder: Any, address: Any, like: Any, size: int) -> Any:
    return pointer(builder, address, ir.VectorType(ir.IntType(like.bitwidth), 8 * size // like.bitwidth))


@intrinsic
def _copy_vector(typing: Any, source: Any, target: Any, like: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        old, new = (_vector_at(builder, address, like, EXCHANGE_BYTES) for address in args[:2])
        builder.store(builder.load(old, align=1), new, align=1)

    return types.void(types.int64, types.int64, like), emit


@intrinsic
def _exchange(typing: Any, first: Any, second: Any, low: Any, high: Any, like: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        places = [_vector_at(builder, address, like, EXCHANGE_BYTES) for address in args[:4]]
        a, b = (builder.load(place, align=1) for place in places[:2])
        for value, place in zip(_exchanged(builder, a, b, like), places[2:], strict=True):
            builder.store(value, place, align=1)

    return types.void(*[types.int64] * 4, like), emit


@helper
def _interpret(
    tile: int, results: int, sources: Any, targets: Any, steps: Any, outputs: Any, slots: int, like: Any
) -> int:
    """Returns the number of bytes done."""
    for index in range(len(sources)):
        _copy_vector(tile + sources[index], slots + index * EXCHANGE_BYTES, like)
    for index in range(len(steps)):
        a, b, low, high = steps[index, 0], steps[index, 1], steps[index, 2], steps[index, 3]
        _exchange(slots + a, slots + b, slots + low, slots + high, like)
    for index in range(len(targets)):
        _copy_vector(slots + outputs[index], results + targets[index], like)
    return EXCHANGE_BYTES


@functools.lru_cache(maxsize=64)
def _compiled(*key: Any) -> Any:
    """A kernel in which straight code, on one register's worth, stands in for `_interpret`."""
    network = _network_for(*key)

    @intrinsic
    def select(
        typing: Any,
        tile: Any,
        results: Any,
        sources: Any,
        targets: Any,
        steps: Any,
        outputs: Any,
        slots: Any,
        like: Any,
    ) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            def place(side: int, index: int) -> Any:
                table = context.make_array(sources)(context, builder, args[2 + side]).data
                offset = builder.load(builder.gep(table, [args[0].type(index)]))
                return _vector_at(builder, builder.add(args[side], offset), like, REGISTER_BYTES)

            values: dict[int, Any] = {}

            def value(slot: int) -> Any:
                if slot not in values:  # loading at the first use keeps fewer values waiting
                    values[slot] = builder.load(place(0, slot), align=1)
                return values[slot]

            for a, b, low, high in network.steps.tolist():
                values[low], values[high] = _exchanged(builder, value(a), value(b), like)
            for index, slot in enumerate(network.outputs.reshape(-1).tolist()):
                builder.store(value(slot), place(1, index), align=1)
            return args[0].type(REGISTER_BYTES)

        return types.int64(tile, results, sources, targets, steps, outputs, slots, like), emit

    return _kernel_with(
        select, hashlib.sha256(network.steps.tobytes() + network.outputs.tobytes()).hexdigest()
    )


@helper
def _flip_negatives(address: int, count: int, greatest: int, like: Any) -> None:
    """Turns floats into integers of the same order, or back. Magnitudes above `greatest` lose their sign."""
    values, top = pointer_to(address, like), 8 * size_of(like) - 1
    magnitudes, limit = converted((1 << top) - 1, like), converted(greatest, like)
    for index in range(count):
        bits = values[index]
        magnitude = converted(bits & magnitudes, like)
        values[index] = (
            magnitude if magnitude > limit else converted(bits ^ magnitudes, like) if bits < 0 else bits
        )


@helper
def _deal(flat: int, dealt: int, parts: int, part_bytes: int, size: int, outward: bool) -> None:
    keep_compact()
    for first in range(0, part_bytes, EXCHANGE_BYTES * 4):  # a block at a time stays in the L1 cache
        count = min(part_bytes - first, EXCHANGE_BYTES * 4) // size
        for part in range(parts):
            spread, close = flat + first * parts + part * size, dealt + part * part_bytes + first
            if outward:
                copy_cells(close, size, spread, parts * size, count, size)
            else:
                copy_cells(spread, parts * size, close, size, count, size)


def _kernel_with(select: Any, name: str) -> Any:
    def run(
        job: Any, axes: Any, first: int, stop: int, buffers: Any, layout: Any, tables: Any, like: Any
    ) -> None:
        parts, part_bytes, bands, band_bytes, busy_bytes, infinity = layout
        sources, targets, steps, outputs = tables
        flat, other, slots = buffers
        tile, results = (other, flat) if parts > 1 else (flat, other)
        size = size_of(like)
        count = parts * part_bytes // size
        for number in range(first, stop):
            gather(job[0], axes, number, flat)
            if size >= 4 and infinity:
                _flip_negatives(flat, count, infinity, like)
            if parts > 1:
                _deal(flat, other, parts, part_bytes, size, np.bool_(True))
            for band in range(bands):
                at = band * band_bytes
                while at < band * band_bytes + busy_bytes:
                    at += select(tile + at, results + at, sources, targets, steps, outputs, slots, like)
            if parts > 1:
                _deal(other, flat, parts, part_bytes, size, np.bool_(False))
            if size >= 4 and infinity:
                _flip_negatives(other, count, (1 << 8 * size - 1) - 1, like)
            scatter(job[0], axes, number, other)

    run.__qualname__ += name  # the cache's key
    return kernel(run)


_interpreted = _kernel_with(_interpret, "")

"""Small footprints: a selection network, each of whose steps compares two whole vectors.

A tile is read as one flat line. Each lane owns a group of consecutive outputs, which share most of their
comparisons. Dealing the line out to as many rows as a group has outputs makes every lane's sample adjacent
to its neighbour's. NaN would break the comparisons, so tiles that hold one are not for this kernel.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from ..._core.arrays import Shape
from ..._core.ranking import Ranking, element_strides
from . import rank_tuning as tuning
from .compiler import kernel
from .lines import address_of
from .memory import pointer, read, size_of, write
from .rank_tuning import EXCHANGE_BYTES
from .selection_network import network_for


class Program(NamedTuple):
    shifts: NDArray[Any]  # of each input from the group's first window, along each axis
    steps: NDArray[Any]  # slots, here and in `outputs`, are counted in bytes
    outputs: NDArray[Any]
    slots: int


@functools.lru_cache(maxsize=64)
def program_for(params: Ranking) -> Program | None:
    """None if sorting tiles is faster."""
    if params.population > tuning.MOST_NETWORK_SAMPLES:
        return None
    footprint = params.footprint()
    overlap = int((footprint[..., 1:] & footprint[..., :-1]).sum())
    mean_run = params.population // (params.population - overlap)
    group = min(tuning.MOST_GROUP, 1 << (max(2 * mean_run // 3, 1).bit_length() - 1))
    box = (*params.extents[:-1], params.extents[-1] + group - 1)
    names = np.ravel_multi_index(np.nonzero(footprint), box)
    network = network_for([frozenset((names + shift).tolist()) for shift in range(group)], params.rank)
    if len(network.steps) * params.dtype.itemsize > tuning.MOST_NETWORK_BYTES * group:
        return None
    steps, outputs = network.steps * EXCHANGE_BYTES, np.array(network.outputs) * EXCHANGE_BYTES
    return Program(np.transpose(np.unravel_index(network.inputs, box)), steps, outputs, network.slots)


def ranked(tile: NDArray[Any], outputs: Shape, program: Program) -> NDArray[Any]:
    """The statistic of every window that lies inside a C-ordered tile."""
    group, size, strides = len(program.outputs), tile.itemsize, np.array(element_strides(tile.shape))
    columns = (
        tile.size // group + 2 * EXCHANGE_BYTES
    ) | EXCHANGE_BYTES // 2  # so that rows share no cache set
    dealt, results = np.zeros((group, columns), tile.dtype), np.empty(group * columns, tile.dtype)
    column, row = np.divmod(program.shifts @ strides, group)
    sources = address_of(dealt) + (row * columns + column) * size
    slots = np.empty((program.slots + 1) * EXCHANGE_BYTES, np.uint8)
    aligned = -(-address_of(slots) // EXCHANGE_BYTES) * EXCHANGE_BYTES
    groups = int((np.array(outputs) - 1) @ strides) // group + 1
    addresses = address_of(tile), address_of(dealt), address_of(results), aligned
    _select(
        addresses, tile.size, columns, groups, sources, program.steps, program.outputs, tile.dtype.type(0)
    )
    return results[: tile.size].reshape(tile.shape)[tuple(map(slice, outputs))]


def _vector_at(builder: Any, address: Any, like: Any) -> Any:
    bits = like.type.width if isinstance(like.type, ir.IntType) else 32 << (like.type == ir.DoubleType())
    return pointer(builder, address, ir.VectorType(like.type, EXCHANGE_BYTES * 8 // bits))


@intrinsic
def _copy_vector(typing: Any, source: Any, target: Any, like: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        old, new = (_vector_at(builder, address, args[2]) for address in args[:2])
        builder.store(builder.load(old, align=1), new, align=1)

    return types.void(types.int64, types.int64, like), emit


@intrinsic
def _exchange(typing: Any, first: Any, second: Any, low: Any, high: Any, like: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        places = [_vector_at(builder, address, args[4]) for address in args[:4]]
        a, b = (builder.load(place, align=1) for place in places[:2])
        if isinstance(like, types.Float):
            compare = builder.fcmp_ordered
        else:
            compare = builder.icmp_signed if like.signed else builder.icmp_unsigned
        builder.store(builder.select(compare("<", a, b), a, b), places[2], align=1)
        builder.store(builder.select(compare(">", b, a), b, a), places[3], align=1)

    return types.void(*[types.int64] * 4, like), emit


@kernel
def _select(
    addresses: Any, samples: int, columns: int, groups: int, sources: Any, steps: Any, outputs: Any, like: Any
) -> None:
    tile, dealt, results, slots = addresses
    size, group = size_of(like), len(outputs)
    lanes, jump = EXCHANGE_BYTES // size, group * size
    for first in range(0, samples // group + 1, EXCHANGE_BYTES):
        for row in range(group):
            source, target = tile + row * size, dealt + row * columns * size
            for column in range(first, min(first + EXCHANGE_BYTES, (samples - row + group - 1) // group)):
                write(target + column * size, read(source + column * jump, like))
    for first in range(0, groups, lanes):
        for index in range(len(sources)):
            _copy_vector(sources[index] + first * size, slots + index * EXCHANGE_BYTES, like)
        for index in range(len(steps)):
            a, b, low, high = steps[index, 0], steps[index, 1], steps[index, 2], steps[index, 3]
            _exchange(slots + a, slots + b, slots + low, slots + high, like)
        for row in range(group):
            source, target = slots + outputs[row], results + first * jump + row * size
            for lane in range(lanes):
                write(target + lane * jump, read(source + lane * size, like))

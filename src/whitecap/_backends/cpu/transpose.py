"""Moves samples between lines in memory and a tile whose vectors hold one sample of each line.

A block is the lanes of 32 bytes. If its lines interleave `abreast` at a time with no gaps (1 for plain lines,
2 for complex or stereo, and so on), one load takes several samples of those lines, and shuffles do the rest.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .compiler import helper, keep_compact
from .memory import pointer
from .tuning import VECTOR_BYTES
from .vectors import shuffled

BLOCK_BYTES = 32
_INDEX = ir.IntType(64)


@helper
def lines_abreast(addresses: Any, first: int, lanes: int, size: int, step: int) -> int:
    """How the block's lines interleave, or 0 if in no way that shuffles can undo."""
    keep_compact()
    neighbours = 1
    while neighbours < lanes and addresses[first + neighbours] == addresses[first] + neighbours * size:
        neighbours += 1
    if neighbours == lanes:
        return lanes
    abreast = step // size
    if abreast < 1 or abreast >= lanes or abreast & (abreast - 1) or abreast * size != step:
        return 0
    for lane in range(lanes):
        within = lane & (abreast - 1)
        if addresses[first + lane] != addresses[first + lane - within] + within * size:
            return 0
    return abreast


@intrinsic
def gather_block(
    typing: Any, tile: Any, addresses: Any, first: Any, offset: Any, step: Any, count: Any, abreast: Any,
    source: Any, real: Any,
) -> Any:  # fmt: skip
    """Copy and convert `count` samples, at least a block's worth, from `offset` bytes into each line."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        stored, wanted = _block_type(context, source, real), _block_type(context, real, real)

        def move(in_lines: list[Any], in_tile: list[Any]) -> None:
            rows = [builder.load(pointer(builder, address, stored), align=1) for address in in_lines]
            rows = [_convert(builder, row, source, wanted) for row in rows]
            for row, address in zip(_transposed(builder, rows), in_tile, strict=True):
                builder.store(row, pointer(builder, address, wanted), align=1)

        _emit_loops(context, builder, addresses, args, wanted.count, move)

    index = types.int64
    return types.void(index, addresses, index, index, index, index, index, source, real), emit


@intrinsic
def scatter_block(
    typing: Any,
    tile: Any,
    addresses: Any,
    first: Any,
    offset: Any,
    step: Any,
    count: Any,
    abreast: Any,
    real: Any,
) -> Any:
    """The reverse of `gather_block`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = _block_type(context, real, real)

        def move(in_lines: list[Any], in_tile: list[Any]) -> None:
            rows = [builder.load(pointer(builder, address, kind), align=1) for address in in_tile]
            for row, address in zip(_transposed(builder, rows), in_lines, strict=True):
                builder.store(row, pointer(builder, address, kind), align=1)

        _emit_loops(context, builder, addresses, args, kind.count, move)

    index = types.int64
    return types.void(index, addresses, index, index, index, index, index, real), emit


def _block_type(context: Any, element: Any, real: Any) -> Any:
    return ir.VectorType(context.get_value_type(element), BLOCK_BYTES * 8 // real.bitwidth)


def _convert(builder: Any, row: Any, source: Any, wanted: Any) -> Any:
    if isinstance(source, types.Integer):
        return builder.sitofp(row, wanted) if source.signed else builder.uitofp(row, wanted)
    return row if row.type == wanted else builder.fpext(row, wanted)


def _transposed(builder: Any, rows: list[Any]) -> list[Any]:
    """Transpose a square of cells, one row a vector, by swapping ever larger off-diagonal blocks."""
    rows, lanes = list(rows), rows[0].type.count
    distance = 1
    while distance < len(rows):
        span = distance * lanes // len(rows)
        upper = [lanes + lane - span if lane & span else lane for lane in range(lanes)]
        lower = [lanes + lane if lane & span else lane + span for lane in range(lanes)]
        for top in range(len(rows)):
            if not top & distance:
                pair = rows[top], rows[top + distance]
                rows[top], rows[top + distance] = (
                    shuffled(builder, *pair, upper),
                    shuffled(builder, *pair, lower),
                )
        distance *= 2
    return rows


def _emit_loops(
    context: Any,
    builder: Any,
    array_type: Any,
    args: Any,
    lanes: int,
    move: Callable[[list[Any], list[Any]], None],
) -> None:
    """One loop for each possible `abreast`. The last square overlaps the one before, so there is no tail."""
    tile, addresses, first, offset, step, count, actual_abreast = args[:7]
    addresses = context.make_array(array_type)(context, builder, addresses).data
    for abreast in (1 << power for power in range(lanes.bit_length())):
        with builder.if_then(builder.icmp_signed("==", actual_abreast, _INDEX(abreast))):
            side = lanes // abreast
            leaders = [builder.add(first, _INDEX(row * abreast)) for row in range(side)]
            starts = [builder.add(builder.load(builder.gep(addresses, [lane])), offset) for lane in leaders]
            last = builder.sub(count, _INDEX(side))
            with cgutils.for_range_slice(builder, _INDEX(0), count, _INDEX(side)) as (sample, _):
                sample = builder.select(builder.icmp_signed("<", sample, last), sample, last)
                along, corner = builder.mul(sample, step), builder.mul(sample, _INDEX(VECTOR_BYTES))
                move(
                    [builder.add(start, along) for start in starts],
                    [
                        builder.add(builder.add(tile, corner), _INDEX(row * VECTOR_BYTES))
                        for row in range(side)
                    ],
                )

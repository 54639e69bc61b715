"""The one vector loop of the sliding minimum and maximum: the greatest of several rows, lane by lane.

Flipping bits turns a minimum into a maximum and one signedness into the other, so six kinds of lane serve all
samples. The kind is chosen at run time, and so one compilation serves them all.
"""

import sys
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..._core.arrays import DType
from .memory import pointer
from .prefetching import emit_prefetch
from .registers import in_every_lane
from .tuning import VECTOR_BYTES

BLOCK_BYTES, LINE_BYTES = 2 * VECTOR_BYTES, 64
_WORD = ir.IntType(64)
_WORDS = ir.VectorType(_WORD, BLOCK_BYTES // 8)
_LANES = [np.dtype(name) for name in ("u1", "u2", "u4", "i8", "f4", "f8")]


def kind_and_flip(dtype: DType, greatest: bool, flat: bool) -> tuple[int, int]:
    """The kind of lane for these samples, and the word whose bits turn them into such lanes and back."""
    bits, is_float = 8 * dtype.itemsize, dtype.kind == "f"
    lane = next(each for each in _LANES if each.itemsize == dtype.itemsize and (each.kind == "f") == is_float)
    sign = 1 << bits - 1
    flip = (0 if lane.kind == dtype.kind else sign) ^ (0 if greatest else sign if is_float else 2 * sign - 1)
    return 2 * _LANES.index(lane) + (not flat), repeated(flip.to_bytes(dtype.itemsize, sys.byteorder))


def repeated(sample: bytes) -> int:
    """A word full of this sample."""
    return int.from_bytes(sample * (8 // len(sample)), sys.byteorder, signed=True)


@intrinsic
def greatest_of_rows(
    typing: Any, kind: Any, target: Any, base: Any, table: Any, count: Any, size: Any, flip: Any, ahead: Any
) -> Any:
    """`size >= BLOCK_BYTES` bytes, flipped. The table has each row's distance from `base`, and its height.

    As many bytes from `ahead` on are asked for meanwhile, so that memory is busy while the thread computes.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        done = builder.append_basic_block()
        switch = builder.switch(args[0], done)
        for number in range(2 * len(_LANES)):
            case = builder.append_basic_block()
            switch.add_case(number, case)
            builder.position_at_end(case)
            _emit_loop(builder, _LANES[number // 2], number % 2 == 0, *args[1:])
            builder.branch(done)
        builder.position_at_end(done)

    return types.void(*[types.int64] * 8), emit


def _emit_loop(builder: Any, lane: DType, flat: bool, *args: Any) -> None:
    target, base, table, count, size, flip, ahead = args
    whole = ir.IntType(8 * lane.itemsize)
    bits = ir.VectorType(whole, BLOCK_BYTES // lane.itemsize)
    is_float = lane.kind == "f"
    kind = (
        ir.VectorType(ir.FloatType() if lane.itemsize == 4 else ir.DoubleType(), bits.count)
        if is_float
        else bits
    )

    def row(start: Any, index: Any) -> Any:
        entry = builder.gep(pointer(builder, table, ir.ArrayType(_WORD, 2)), [index])
        distance, height = cgutils.unpack_tuple(builder, builder.load(entry), 2)
        values = builder.load(pointer(builder, builder.add(start, distance), kind), align=1)
        if flat:
            return values
        heights = builder.bitcast(in_every_lane(builder, builder.trunc(height, whole), bits), kind)
        return builder.fadd(values, heights) if is_float else builder.add(values, heights)

    def greater(a: Any, b: Any) -> Any:
        if not is_float:
            compare = builder.icmp_signed if lane.kind == "i" else builder.icmp_unsigned
            return builder.select(compare(">", a, b), a, b)
        # The processor's maximum keeps a NaN in `b`; for one in `a`, all bits set are a NaN too.
        chosen = builder.bitcast(builder.select(builder.fcmp_ordered(">", a, b), a, b), bits)
        return builder.bitcast(
            builder.or_(chosen, builder.sext(builder.fcmp_unordered("uno", a, a), bits)), kind
        )

    last, best = builder.sub(size, _WORD(BLOCK_BYTES)), cgutils.alloca_once(builder, kind)
    with cgutils.for_range_slice(builder, _WORD(0), size, _WORD(BLOCK_BYTES)) as (place, _):
        place = builder.select(builder.icmp_signed("<", place, last), place, last)
        for line in range(0, BLOCK_BYTES, LINE_BYTES):
            emit_prefetch(builder, builder.add(ahead, builder.add(place, _WORD(line))))
        start = builder.add(base, place)
        builder.store(row(start, _WORD(0)), best)
        with cgutils.for_range(builder, count, start=_WORD(1)) as loop:
            builder.store(greater(row(start, loop.index), builder.load(best)), best)
        result = builder.xor(
            builder.bitcast(builder.load(best), _WORDS), in_every_lane(builder, flip, _WORDS)
        )
        builder.store(result, pointer(builder, builder.add(target, place), _WORDS), align=1)

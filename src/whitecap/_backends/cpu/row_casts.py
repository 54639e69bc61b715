"""Converts rows between a dense buffer and an array. Floats become integers as in kernels/truncation.cuh."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..._core.arrays import DType
from .compiler import keep_compact
from .memory import pointer
from .stages import Stage, stage

_LANES = 16
_INDEX = ir.IntType(64)


@stage()
def row_loader(stored: DType, held: DType) -> Stage:
    """`held` is a float, or else `stored` itself."""
    return _moving(_mover(stored, held, _widened, loads=True))


@stage()
def row_storer(stored: DType, held: DType) -> Stage:
    return _moving(_mover(stored, held, _truncated, loads=False))


def _moving(move: Any) -> Stage:
    def run(buffer: int, row: int, step: int, count: int) -> None:
        keep_compact()
        move(buffer, row, step, count)

    return run


def _mover(stored: DType, held: DType, convert: Callable[..., Any], loads: bool) -> Any:
    @intrinsic
    def move(typing: Any, buffer: Any, row: Any, step: Any, count: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            buffer, row, step, count = args
            is_dense = builder.icmp_signed("==", step, _INDEX(stored.itemsize))
            whole = builder.select(is_dense, builder.and_(count, _INDEX(-_LANES)), _INDEX(0))
            for first, stop, lanes in ((_INDEX(0), whole, _LANES), (whole, count, 1)):
                with cgutils.for_range_slice(builder, first, stop, _INDEX(lanes)) as (index, _):
                    ends = [
                        pointer(builder, builder.add(start, builder.mul(index, pitch)), _vector(dtype, lanes))
                        for start, pitch, dtype in (
                            (row, step, stored),
                            (buffer, _INDEX(held.itemsize), held),
                        )
                    ]
                    source, target = ends if loads else ends[::-1]
                    value = builder.load(source, align=1)
                    builder.store(
                        value if stored == held else convert(builder, value, stored, held), target, align=1
                    )

        return types.void(*[types.int64] * 4), emit

    return move


def _vector(dtype: DType, lanes: int) -> Any:
    floats = {"f": ir.FloatType(), "d": ir.DoubleType()}
    return ir.VectorType(floats.get(dtype.char) or ir.IntType(8 * dtype.itemsize), lanes)


def _widened(builder: Any, value: Any, stored: DType, held: DType) -> Any:
    resize = builder.fpext if held.itemsize > stored.itemsize else builder.fptrunc
    convert = {"f": resize, "i": builder.sitofp}.get(stored.kind, builder.uitofp)
    return convert(value, _vector(held, value.type.count))


def _truncated(builder: Any, value: Any, stored: DType, held: DType) -> Any:
    if stored.kind == "f":
        return _widened(builder, value, held, stored)
    lanes, is_single = value.type.count, held.itemsize == 4
    via = np.dtype(np.int32 if is_single or np.can_cast(stored, np.int32) else np.int64)
    kind, half = _vector(via, lanes), value.type([2.0 ** (8 * via.itemsize - 1)] * lanes)
    within = value  # single precision serves only where sums are small
    if not is_single:
        least = builder.fneg(half)  # whatever is out of range becomes this
        below = builder.select(builder.fcmp_ordered("<", value, half), value, least)
        within = builder.select(builder.fcmp_ordered(">", below, least), below, least)
    whole = builder.fptosi(within, kind)
    if stored == np.uint64 and not is_single:
        fits = builder.fcmp_ordered("<", value, builder.fadd(half, half))
        high = builder.select(fits, builder.fptoui(value, kind), kind([0] * lanes))
        whole = builder.select(builder.fcmp_ordered(">=", value, half), high, whole)
    return (builder.sext if stored.itemsize > via.itemsize else builder.trunc)(whole, _vector(stored, lanes))

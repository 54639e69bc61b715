"""Counts of bits in an integer, each one instruction."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


@intrinsic
def ones_in(typing: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.cast(builder, builder.ctpop(args[0]), bits, types.int64)

    return types.int64(bits), emit


@intrinsic
def lowest_one(typing: Any, bits: Any) -> Any:
    """Its place; `bits` must not be zero."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.cast(builder, builder.cttz(args[0], ir.IntType(1)(1)), bits, types.int64)

    return types.int64(bits), emit


@intrinsic
def highest_one(typing: Any, bits: Any) -> Any:
    """Its place in a 64-bit integer, which must not be zero."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(args[0].type(63), builder.ctlz(args[0], ir.IntType(1)(1)))

    return types.int64(types.int64), emit

"""Moves between consecutive complex numbers in memory and a register for each of their parts."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .memory import pointer
from .registers import Register, register_type
from .vectors import shuffled


@intrinsic
def read_parts(typing: Any, address: Any, real: Any) -> Any:
    result, kind = types.UniTuple(Register(real), 2), register_type(real)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        both = builder.load(pointer(builder, args[0], ir.VectorType(kind.element, 2 * kind.count)), align=1)
        parts = [shuffled(builder, both, both, list(range(part, 2 * kind.count, 2))) for part in (0, 1)]
        return context.make_tuple(builder, result, parts)

    return result(types.int64, real), emit


@intrinsic
def write_parts(typing: Any, address: Any, re: Any, im: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        lanes = args[1].type.count
        both = shuffled(builder, args[1], args[2], [n // 2 + n % 2 * lanes for n in range(2 * lanes)])
        builder.store(both, pointer(builder, args[0], both.type), align=1)

    return types.void(types.int64, re, im), emit

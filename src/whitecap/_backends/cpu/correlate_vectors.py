"""What the correlation needs beyond `vectors`: integer lanes that wrap around, stores, and block copies."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .memory import pointer


@intrinsic
def add_product(typing: Any, addend: Any, left: Any, right: Any) -> Any:
    """For vectors or scalars of one type, which the result keeps."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if isinstance(getattr(addend, "element", addend), types.Integer):
            return builder.add(args[0], builder.mul(*args[1:]))
        return builder.fadd(args[0], builder.fmul(*args[1:], flags=["contract"]), flags=["contract"])

    return addend(addend, left, right), emit


@intrinsic
def copy_bytes(typing: Any, target: Any, source: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        ends = [pointer(builder, address, ir.IntType(8)) for address in args[:2]]
        cgutils.raw_memcpy(builder, *ends, args[2], 1)

    return types.void(types.int64, types.int64, types.int64), emit

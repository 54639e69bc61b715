"""Asks for a line of memory in the L2 cache, ahead of its use. Any address will do."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .memory import pointer


def emit_prefetch(builder: Any, address: Any) -> None:
    line, number = pointer(builder, address, ir.IntType(8)), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [line.type, number, number, number])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [line, number(0), number(2), number(1)])


@intrinsic
def prefetch(typing: Any, address: Any) -> Any:
    return types.void(types.int64), lambda context, builder, signature, args: emit_prefetch(builder, args[0])

"""Loops over runs of neighbouring numbers, a register at a time, with no scalar tail."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .memory import pointer
from .registers import register_type

_INDEX = ir.IntType(64)


def element_at(builder: Any, address: Any, index: Any, number: Any) -> Any:
    return builder.add(address, builder.mul(index, _INDEX(number.bitwidth // 8)))


def load_as(context: Any, builder: Any, address: Any, stored: Any, kind: Any) -> Any:
    """One number, or a vector of them, converted to the float type `kind`."""
    source = context.get_value_type(stored)
    source = ir.VectorType(source, kind.count) if isinstance(kind, ir.VectorType) else source
    value = builder.load(pointer(builder, address, source), align=1)
    if isinstance(stored, types.Integer):
        return builder.sitofp(value, kind) if stored.signed else builder.uitofp(value, kind)
    return value if source == kind else builder.fpext(value, kind)


def for_each(builder: Any, count: Any, lanes: int, body: Callable[[Any], None]) -> None:
    """The last vector overlaps the one before, so there must be at least one."""
    last = builder.sub(count, _INDEX(lanes))
    with cgutils.for_range_slice(builder, _INDEX(0), count, _INDEX(lanes)) as (first, _):
        body(first if lanes == 1 else builder.select(builder.icmp_signed("<", first, last), first, last))


@intrinsic
def copy_run(typing: Any, target: Any, source: Any, count: Any, stored: Any, real: Any) -> Any:
    """Converts at least a register's worth of numbers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = register_type(real)

        def copy(first: Any) -> None:
            value = load_as(context, builder, element_at(builder, args[1], first, stored), stored, kind)
            builder.store(value, pointer(builder, element_at(builder, args[0], first, real), kind), align=1)

        for_each(builder, args[2], kind.count, copy)

    return types.void(types.int64, types.int64, types.int64, stored, real), emit

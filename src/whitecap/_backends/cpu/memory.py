"""Scalars at raw addresses. One compiled kernel then serves every rank, stride and alignment.

A type is named by passing any value of it, called `like`.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def pointer(builder: Any, address: Any, pointee: Any) -> Any:
    return builder.inttoptr(address, ir.PointerType(pointee))


@intrinsic
def size_of(typing: Any, like: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.get_constant(types.int64, like.bitwidth // 8)

    return types.int64(like), emit


@intrinsic
def converted(typing: Any, value: Any, like: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.cast(builder, args[0], value, like)

    return like(value, like), emit


@intrinsic
def read(typing: Any, address: Any, like: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(pointer(builder, args[0], args[1].type), align=1)

    return like(types.int64, like), emit


@intrinsic
def write(typing: Any, address: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[1], pointer(builder, args[0], args[1].type), align=1)

    return types.void(types.int64, value), emit

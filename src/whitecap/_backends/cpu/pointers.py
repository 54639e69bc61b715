"""Typed pointers, whose loops LLVM can vectorise, unlike those over integer addresses."""

from typing import Any

from numba import types
from numba.extending import intrinsic


@intrinsic
def pointer_to(typing: Any, address: Any, like: Any) -> Any:
    result = types.CPointer(like)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(result))

    return result(types.int64, like), emit

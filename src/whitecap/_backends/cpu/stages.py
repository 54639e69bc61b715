"""Parts of a kernel that it calls by address.

A helper is optimised again inside every instance of its caller. A stage is compiled once, and only when a
call needs it, so one kernel can combine many stages at no cost in compiling.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.extending import intrinsic

from ..._core.arrays import DType
from ..._core.memo import made_once
from .compiler import kernel
from .memory import pointer

Stage = Callable[..., None]


def stage(*records: DType) -> Callable[[Callable[..., Stage]], Callable[..., int]]:
    """Turns a maker of functions, whose arguments are their constants, into a source of addresses.

    The functions take these records and then integers. Their arithmetic is neither fused nor reordered.
    """

    def decorate(make: Callable[..., Stage]) -> Callable[..., int]:
        @made_once
        def compiled(*constants: Any) -> tuple[int, Any]:
            function = make(*constants)
            function.__qualname__ = "_".join(map(str, (make.__name__, *constants)))  # the cache's key
            integers = [types.int64] * (function.__code__.co_argcount - len(records))
            arguments = (*map(numba.from_dtype, records), *integers)
            dispatcher = kernel(function, fastmath=False, nogil=False, no_cpython_wrapper=True)
            dispatcher.compile(arguments)
            result = dispatcher.overloads[arguments]
            return result.library.get_pointer_to_function(result.fndesc.llvm_func_name), dispatcher

        return lambda *constants: compiled(*constants)[0]

    return decorate


@intrinsic
def call(typing: Any, address: Any, *arguments: Any) -> Any:
    kinds = tuple(map(types.unliteral, arguments))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        function = pointer(builder, args[0], context.call_conv.get_function_type(types.none, kinds))
        values = [builder.extract_value(args[1], index) for index in range(len(kinds))]
        context.call_conv.call_function(builder, function, types.none, kinds, values)

    return types.void(types.int64, types.StarArgTuple.from_types(kinds)), emit

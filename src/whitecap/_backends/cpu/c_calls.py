"""Calls of the user's C functions from kernels."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .memory import pointer


@intrinsic
def call_c(typing: Any, address: Any, arguments: Any) -> Any:
    """Whether the function, given a tuple of integers and addresses, returned an int other than zero.

    It may use Python, so the kernel must hold the GIL. An exception that it sets on failing ends the kernel.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = cgutils.unpack_tuple(builder, args[1])
        kind = ir.FunctionType(ir.IntType(32), [each.type for each in values])
        succeeded = builder.icmp_signed(
            "!=", builder.call(pointer(builder, args[0], kind), values), kind.return_type(0)
        )
        with builder.if_then(builder.not_(succeeded), likely=False):
            raised = cgutils.is_not_null(builder, context.get_python_api(builder).err_occurred())
            with builder.if_then(raised):
                context.call_conv.return_exc(builder)
        return succeeded

    return types.boolean(types.int64, arguments), emit

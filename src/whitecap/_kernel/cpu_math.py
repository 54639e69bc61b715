"""Elementary functions from `fuse`, for the CPU: a loop that calls the C library is not vectorised."""

import functools
from collections.abc import Sequence
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from llvmlite import ir
from numba.core import cgutils

from .._fuse.cpu import reals
from .._fuse.cpu.assembly import Function
from .._fuse.cpu.lanes import Lanes, type_name

# C's names, and NumPy's. These have no branches, and keep up with the C library's even one value at a time.
INLINED = {
    **{
        name: name
        for name in ("exp", "expm1", "log", "log2", "log10", "log1p", "sinh", "cosh", "tanh", "hypot")
    },
    **{f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "tan2")},
}


def call_inlined(context: Any, builder: Any, name: str, args: Sequence[Any]) -> Any:
    dtype = np.dtype(np.float32 if args[0].type == ir.FloatType() else np.float64)
    symbol = f"whitecap.{name}.{dtype}"
    context.add_linking_libs([_library(context.codegen(), symbol, INLINED[name], dtype, len(args))])
    kind = ir.FunctionType(args[0].type, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, symbol), args)


@functools.cache
def _library(codegen: Any, symbol: str, ufunc: str, dtype: np.dtype[Any], count: int) -> Any:
    element = type_name(dtype, 1)
    code = Function([f"{element} %x{at}" for at in range(count)])
    result = reals.UFUNCS[ufunc](*(Lanes(code, dtype, 1, f"%x{at}") for at in range(count)))
    module = llvm.parse_assembly(code.inlined_text(symbol, element, result.name))
    module.triple, module.data_layout = llvm.get_process_triple(), str(codegen.target_data)
    library = codegen.create_library(symbol)
    library.add_llvm_module(module)
    return library

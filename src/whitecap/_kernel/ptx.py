"""Compiles a loop for a GPU with numba-cuda."""

import importlib
import importlib.util
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import types

from .._interop.probe import install_advice
from . import rewriting
from .loops import unravelled

if importlib.util.find_spec("numba_cuda") is None:
    raise ModuleNotFoundError(f"whitecap.kernel needs numba-cuda on a GPU; {install_advice()}")

from numba import cuda
from numba.cuda import compiler
from numba.cuda.core import rewrites

THREADS = 256  # a block of so many fits any GPU, however many registers each takes


def _import_array_support() -> None:
    """numba-cuda 0.30 registers `np.row_stack`, which NumPy 2.5 has dropped. It gets a stand-in meanwhile."""
    is_missing = "row_stack" not in vars(np)
    vars(np).setdefault("row_stack", lambda arrays: np.vstack(arrays))
    try:
        importlib.import_module("numba.cuda.np.arrayobj")
    finally:
        if is_missing:
            del vars(np)["row_stack"]


_import_array_support()
rewriting.register_with(rewrites)


class Built(NamedTuple):
    """A kernel whose parameters are the number of indices and then the words, each of 64 bits."""

    symbol: str
    library: Any

    def ptx(self, architecture: int) -> str:
        return self.library.get_asm_strs(cc=divmod(architecture, 10))[0]


def device_function(python_function: Callable[..., Any]) -> Any:
    return cuda.jit(python_function, device=True, debug=False, opt=True)


def build(step: Any, unpack: Any, word_count: int, architecture: int) -> Built:
    step = device_function(step)

    def over_grid(count: int, words: Any) -> None:
        shape, arguments = unpack(words)
        flat = np.int64(cuda.blockIdx.x) * THREADS + cuda.threadIdx.x
        while flat < count:
            step(unravelled(flat, shape), arguments)
            flat += np.int64(cuda.gridDim.x) * THREADS

    # These are the steps of `cuda.compile_ptx`, which cannot be told to round a product before adding to it.
    signature = types.int64, types.UniTuple(types.int64, word_count)
    options, capability = {"opt": 3, "fma": False}, divmod(architecture, 10)
    compiled = compiler.compile_cuda(over_grid, types.void, signature, nvvm_options=options, cc=capability)
    symbol = compiled.fndesc.llvm_func_name
    compiler.kernel_fixup(compiled.library.get_function(symbol), False)
    return Built(symbol, compiled.library)


def machine_code(ptx: str, architecture: int) -> bytes:
    """A driver refuses PTX from a newer toolkit, but not its machine code, so that is tried first."""
    from cuda.bindings import nvjitlink

    source = ptx.encode() + b"\0"
    try:
        linker = nvjitlink.create(1, [f"-arch=sm_{architecture}"])
        try:
            nvjitlink.add_data(linker, nvjitlink.InputType.PTX, source, len(source), "kernel")
            nvjitlink.complete(linker)
            image = bytearray(nvjitlink.get_linked_cubin_size(linker))
            nvjitlink.get_linked_cubin(linker, image)
        finally:
            nvjitlink.destroy(linker)
    except (nvjitlink.nvJitLinkError, RuntimeError):  # it is missing, or older than the compiler or the GPU
        return source
    return bytes(image)

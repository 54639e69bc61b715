"""How kernels are compiled, and kept between runs."""

import functools
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.extending import intrinsic

from ... import _core
from ..._core import disk_cache
from .tuning import VECTOR_BYTES

# Kernels allocate nothing, so they need no reference counts. Sums may be reordered, but NaN is honoured.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "_nrt": False,
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz"},
    "no_cfunc_wrapper": True,
    "no_rewrites": True,
}


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a serial function that Python calls, and that runs without the GIL."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = _KernelCache(f"{function.__module__}.{function.__qualname__}")
    return dispatcher


@intrinsic
def keep_compact(typing: Any) -> Any:
    """For helpers that gain nothing from being inlined, unrolled or vectorised, which slows compiling."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for attribute in ("noinline", "optsize"):
            builder.function.attributes.add(attribute)

    return numba.void(), emit


class _KernelCache(NullCache):
    """Numba's own cache misses changes to helpers in other files, and fails on a damaged entry."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _key(self, signature: Any, codegen: Any) -> tuple[object, ...]:
        versions = numba.__version__, sys.implementation.cache_tag, _source_digest(), VECTOR_BYTES
        return self._name, str(signature), codegen.magic_tuple(), versions

    def load_overload(self, signature: Any, context: Any) -> Any:
        payload = disk_cache.load(self._key(signature, context.codegen()))
        return None if payload is None else CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        disk_cache.save(self._key(signature, compiled.codegen), pickle.dumps(compiled._reduce()))


@functools.cache
def _source_digest() -> str:
    folders = Path(__file__).parent, Path(_core.__file__).parent
    return disk_cache.digest(file for folder in folders for file in folder.glob("*.py"))

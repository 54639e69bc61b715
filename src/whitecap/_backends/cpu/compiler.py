"""How kernels are compiled, and kept between runs."""

import functools
import pickle
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.extending import intrinsic

from ..._core import disk_cache
from ..._interop import compiler_lock as compiler_lock  # makes a fork wait for a compilation
from .tuning import VECTOR_BYTES

_RELATIVE_IMPORT = re.compile(r"^from (\.+)([\w.]*) import (\([^)]*|.*)", re.MULTILINE)
LOOSE_MATH = ("contract", "reassoc", "nsz")  # sums may be reordered, but NaN is honoured
# Kernels allocate nothing, so they need no reference counts.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "_nrt": False,
    "error_model": "numpy",
    "fastmath": set(LOOSE_MATH),
    "no_cfunc_wrapper": True,
    "no_rewrites": True,
}


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a serial function that Python calls, and that runs without the GIL."""
    dispatcher = numba.njit(**_OPTIONS | options)(function)
    dispatcher._cache = _KernelCache(function.__module__, function.__qualname__)
    return dispatcher


def ordered_kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose arithmetic may fuse a product into a sum, but is never reordered."""
    return kernel(function, fastmath={"contract"})


@intrinsic
def keep_compact(typing: Any) -> Any:
    """For helpers that gain nothing from being inlined, unrolled or vectorised, which slows compiling."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for attribute in ("noinline", "optsize"):
            builder.function.attributes.add(attribute)

    return numba.void(), emit


class _KernelCache(NullCache):
    """Numba's own cache misses changes to helpers in other files, and fails on a damaged entry."""

    def __init__(self, module: str, name: str) -> None:
        self._module, self._name = module, name

    def _key(self, signature: Any, codegen: Any) -> tuple[object, ...]:
        versions = numba.__version__, sys.implementation.cache_tag, _source_digest(self._module), VECTOR_BYTES
        return self._name, str(signature), codegen.magic_tuple(), versions

    def load_overload(self, signature: Any, context: Any) -> Any:
        payload = disk_cache.load(self._key(signature, context.codegen()))
        return None if payload is None else CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        disk_cache.save(self._key(signature, compiled.codegen), pickle.dumps(compiled._reduce()))


@functools.cache
def _source_digest(module: str) -> str:
    """Covers the module and all that it reaches by relative imports."""
    files, waiting = set(), [Path(sys.modules[module].__file__ or "")]
    while waiting:
        file = waiting.pop()
        if file.exists() and file not in files:
            files.add(file)
            for dots, path, names in _RELATIVE_IMPORT.findall(file.read_text(encoding="utf-8")):
                source = file.parents[len(dots) - 1].joinpath(*path.split("."))
                members = (source / f"{name}.py" for name in re.findall(r"\w+", names))
                waiting += members if source.is_dir() else [source.with_suffix(".py")]
    return disk_cache.digest(files)

"""Finds the arrays among arguments and results, and moves them between the host and the GPU."""

import collections
import enum
import os
from collections.abc import Callable, Iterable
from typing import Any

import cupy
import numpy as np

from ..._core.arrays import Array
from .array import GpuArray, plain

_DTYPES = "?" + np.typecodes["AllInteger"] + "efdFD"
SEQUENCES = (list, tuple, collections.deque)
_LEAVES = frozenset({*np.ScalarType, type(None), type(...), type, slice, range})
_HOST_ARRAYS = (np.ndarray, np.memmap)
_TAKE_GPU_ARRAYS = ("whitecap", "dask")

is_forked = False  # a forked child cannot use its parent's GPU, so it works with NumPy alone
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: globals().update(is_forked=True))


class Found(enum.Enum):
    GPU_ARRAY = enum.auto()
    HOST_ARRAY = enum.auto()  # that the GPU could hold
    HOST_ONLY = enum.auto()  # an array of strings, a masked array, a table and so on
    DEFERRED = enum.auto()  # a Dask array, or a value that `fuse` is tracing


def survey(values: Iterable[Any]) -> set[Found]:
    found: set[Found] = set()
    for value in values:
        if type(value) in _LEAVES:
            continue
        if isinstance(value, cupy.ndarray):
            found.add(Found.GPU_ARRAY)
        elif isinstance(value, SEQUENCES):
            found |= set() if _LEAVES.issuperset(map(type, value)) else survey(value)
        elif type(value) in _HOST_ARRAYS and value.dtype.char in _DTYPES:
            found.add(Found.HOST_ARRAY)
        elif hasattr(type(value), "__array__") or hasattr(type(value), "__array_ufunc__"):
            is_deferred = type(value).__module__.partition(".")[0] in _TAKE_GPU_ARRAYS
            found.add(
                Found.DEFERRED if is_deferred and not isinstance(value, np.ndarray) else Found.HOST_ONLY
            )
    return found


def holds_gpu_array(values: Iterable[Any]) -> bool:
    """Whether one is ours, rather than plain CuPy's."""
    return any(
        holds_gpu_array(value) if isinstance(value, SEQUENCES) else isinstance(value, GpuArray)
        for value in values
        if type(value) not in _LEAVES
    )


def mapped(value: Any, function: Callable[[Any], Any]) -> Any:
    """The same containers, with `function` of all else."""
    if type(value) is dict:
        return {key: mapped(item, function) for key, item in value.items()}
    if not isinstance(value, SEQUENCES):
        return function(value)
    if _LEAVES.issuperset(map(type, value)):
        return value
    items = [mapped(item, function) for item in value]
    if all(map(lambda new, old: new is old, items, value)):
        return value
    return value._make(items) if hasattr(value, "_make") else type(value)(items)


def upload(value: Any) -> Array:
    """A plain CuPy array from an array, a number or nested sequences of them."""
    if isinstance(value, cupy.ndarray):
        return plain(value)
    if isinstance(value, SEQUENCES) and Found.GPU_ARRAY in survey(value):
        return cupy.stack(tuple(map(upload, value)))
    host = np.asarray(value)
    if host.dtype.char not in _DTYPES:
        raise TypeError(f"a GPU cannot hold the dtype {host.dtype}")
    return cupy.asarray(host)


def download(value: Any) -> Any:
    return plain(value).get(order="A") if isinstance(value, cupy.ndarray) else value


def adopted(result: Any, *, keeps_zero_axes: bool = False) -> Any:
    """One of CuPy's results as ours: an array, or a scalar where NumPy would give one."""
    if type(result) is not cupy.ndarray:
        return result
    if result.dtype.char not in _DTYPES:
        raise TypeError(f"a GPU cannot compute with the dtype {result.dtype}")
    return result.view(type=GpuArray) if result.ndim or keeps_zero_axes else result.get()[()]


def sent_to_gpu(result: Any) -> Any:
    """One of NumPy's results as ours. What the GPU cannot hold as it is stays on the host."""
    fits = type(result) is np.ndarray and result.dtype.char in _DTYPES and result.dtype.isnative
    return adopted(cupy.asarray(result)) if fits and result.ndim and not is_forked else result


def on_gpu(function: Callable[..., Any], args: Any, kwargs: Any, *, keeps_zero_axes: bool = False) -> Any:
    """The call with plain CuPy arrays. A result that is one of the arguments is the caller's own again."""
    views: dict[int, Array] = {}
    originals: dict[int, Array] = {}

    def viewed(value: Any) -> Any:
        if not isinstance(value, cupy.ndarray):
            return value
        if id(value) not in views:
            view = views[id(value)] = plain(value)
            originals[id(view)] = value
        return views[id(value)]

    def ours(value: Any) -> Any:
        original = originals.get(id(value))
        return adopted(value, keeps_zero_axes=keeps_zero_axes) if original is None else original

    return mapped(function(*mapped(args, viewed), **mapped(kwargs, viewed)), ours)


def on_host(function: Callable[..., Any], args: Any, kwargs: Any, *, writes: bool) -> Any:
    """The call with host copies. Its results go to the GPU, and so do its changes, if it `writes`."""
    copies: dict[int, Any] = {}
    originals: dict[int, Any] = {}

    def copied(value: Any) -> Any:
        if isinstance(value, cupy.ndarray | np.ndarray) and id(value) not in copies:
            copy = copies[id(value)] = download(value)
            originals[id(copy)] = value
        return copies.get(id(value), value)

    args, kwargs = mapped(args, copied), mapped(kwargs, copied)
    watched = [
        (copy, copy.tobytes()) for copy in copies.values() if writes and originals[id(copy)] is not copy
    ]
    result = function(*args, **kwargs)
    for copy, before in watched:
        if copy.tobytes() != before:
            plain(originals[id(copy)])[...] = cupy.asarray(copy)
    return mapped(
        result, lambda value: originals[id(value)] if id(value) in originals else sent_to_gpu(value)
    )

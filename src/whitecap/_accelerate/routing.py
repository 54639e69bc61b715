"""Gives each accelerated call to whitecap or, where unchanged code would notice the difference, to SciPy."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from .._core import call_log
from .._core.call_log import Call, Place
from .._core.detour import detour
from .._interop import NUMPY, gpu, library_of, streams
from .._interop.exchange.kinds import kind_of

Function = Callable[..., Any]
Arguments = tuple[Any, ...]

_PLAIN_ARRAYS = (np.ndarray, np.memmap)
_DTYPES_WITH_KERNELS = "?" + np.typecodes["AllInteger"] + "efdFD"


def call(name: str, ours: Function, theirs: Function, args: Arguments, kwargs: dict[str, Any]) -> Any:
    record = Call()
    if call_log.active is None:
        return _routed(record, ours, theirs, args, kwargs)
    on_gpu = [value for value in (*args, *kwargs.values()) if _is_on_a_gpu(value)]
    with call_log.active.timing(name, record, lambda: _wait_for(on_gpu)):
        return _routed(record, ours, theirs, args, kwargs)


def _routed(record: Call, ours: Function, theirs: Function, args: Arguments, kwargs: dict[str, Any]) -> Any:
    values = (*args, *kwargs.values())
    drop_in = _drop_in_module(values)
    if not any(map(_is_for_scipy, values)):
        record.place = _place(ours, theirs, values)
        try:
            return drop_in.on_gpu(ours, args, kwargs) if drop_in else ours(*args, **kwargs)
        except (MemoryError, Warning):
            raise
        except Exception:
            # SciPy takes what whitecap refused, or else raises the error that the script expects.
            if any(map(_is_callback, values)) or (not drop_in and any(map(_is_beyond_scipy, values))):
                raise
    record.place = Place.SCIPY
    return drop_in.on_host(theirs, args, kwargs, writes=True) if drop_in else theirs(*args, **kwargs)


def _drop_in_module(values: Arguments) -> Any:
    """The module that passes the GPU arrays of `whitecap.numpy` to functions, if any is among the values."""
    module = sys.modules.get("whitecap.numpy._gpu.transfers")
    return module if module and module.holds_gpu_array(values) else None


def _place(ours: Function, theirs: Function, values: Arguments) -> Place:
    if theirs in (ours, getattr(ours, "__wrapped__", None)):  # filter design
        return Place.SCIPY
    return Place.GPU if detour.get() or any(map(_is_on_a_gpu, values)) else Place.CPU


def _is_for_scipy(value: Any) -> bool:
    """Whether it is an array that whitecap would refuse, or answer with another kind than SciPy does."""
    if type(value) in _PLAIN_ARRAYS:
        return value.dtype.char not in _DTYPES_WITH_KERNELS
    if isinstance(value, list | tuple | np.generic | type) or _is_beyond_scipy(value):
        return False
    is_whitecaps = type(value).__module__.startswith("whitecap.")  # mapped memory, or a value inside `fuse`
    return not is_whitecaps and (hasattr(value, "__array__") or kind_of(value) is not None)


def _is_beyond_scipy(value: Any) -> bool:
    return _is_on_a_gpu(value) or library_of(value).tracks_gradient(value)


def _is_on_a_gpu(value: Any) -> bool:
    library = library_of(value)
    if library is not NUMPY:
        return library.gpu(value) is not None
    return not isinstance(value, np.ndarray | type) and hasattr(value, "__cuda_array_interface__")


def _is_callback(value: Any) -> bool:
    """A second attempt would call it again."""
    return callable(value) and not isinstance(value, type)


def _wait_for(arrays: list[Any]) -> None:
    for number in {library_of(array).gpu(array) for array in arrays}:
        streams.wait_for_all(gpu.current() if number is None else number)

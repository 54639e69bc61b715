"""From a function's arguments to the `waveform` primitive."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.arrays import PLAIN_TYPES, Array, DType
from ..._core.waveforms import Waveform
from ..._interop import accepted, beside, library_of
from ..._interop.numpy import NUMPY
from ..._ops.chunkwise import broadcast
from ..._ops.waveform import prepared_waveform, waveform

_MOST_DESIGNS = 256


@functools.cache
def at_least(dtype: DType, least: str) -> DType:
    return np.promote_types(dtype, least)


def sampler(name: str, design: Callable[..., Waveform]) -> Callable[..., Array]:
    """A function of times, a float setting and the arguments that `design` takes after the times' dtype.

    For plain arguments it remembers all that it can, since checking them costs as much as a launch.
    """
    known: dict[tuple[Any, ...], Callable[[Array], Array]] = {}
    remembered_design = functools.lru_cache(_MOST_DESIGNS)(design)

    def sample(t: Any, *settings: Any) -> Array:
        try:
            shortcut = known.get((type(t), t.shape, t.dtype, settings))
        except (AttributeError, TypeError):  # times in a list, or an array among the arguments
            shortcut = None
        if shortcut:
            return shortcut(t)
        (t, dtype), (setting, *arguments) = accepted(t, name), settings
        if not PLAIN_TYPES.issuperset(map(type, arguments)):
            return waveform(t, setting, design(dtype, *arguments))
        params = remembered_design(dtype, *arguments)
        if shortcut := prepared_waveform(t, setting, params):
            if len(known) >= _MOST_DESIGNS:
                known.clear()
            known[type(t), t.shape, t.dtype, settings] = shortcut
        return waveform(t, setting, params)

    return sample


def sampled(t: Array, setting: Any, params: Waveform) -> Array:
    """The waveform at the times t. `setting` is a float, or an array that broadcasts with t."""
    if type(setting) is not float:
        t, setting = _broadcast(t, setting, params.dtype)
    return waveform(t, setting, params)


def unwrapped(result: Array) -> Array:
    """One time gives a NumPy scalar, as in SciPy."""
    return result if result.ndim else result[()]


def constant(value: Any, name: str) -> float:
    """A parameter of a law, which kernels take by value."""
    if type(value) in (float, int):
        return float(value)
    value, dtype = accepted(value, name)
    library = library_of(value)
    if library.tracks_gradient(value):
        raise TypeError(f"{name} requires a gradient, but is a constant of the waveform; detach it")
    if dtype.kind == "c" or any(length != 1 for length in value.shape):
        raise TypeError(
            f"{name} must be one real number, but has the dtype {dtype} and the shape {value.shape}"
        )
    return float(library.to_numpy(value).item())


def _broadcast(t: Array, setting: Array, dtype: DType) -> tuple[Array, Any]:
    library = library_of(setting)
    if library is NUMPY and setting.ndim == 0 and dtype.char in "fd":
        return t, float(setting)
    if library_of(t) is NUMPY:
        t = library.adopt(np.asarray(t, order="C").astype(t.dtype.newbyteorder("="), copy=False), setting)
    library, shape = library_of(t), np.broadcast_shapes(tuple(t.shape), tuple(setting.shape))
    setting = library.adopt(beside(setting, t, dtype), t)
    return broadcast(t, shape), broadcast(setting, shape)

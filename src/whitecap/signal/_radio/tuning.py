"""Frequency shifts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, filtered_dtype
from ..._core.mixing import TURN, Mixing
from ..._interop import NUMPY, accepted, beside, library_of
from ..._interop.host import host_array
from ..._ops.chunkwise import broadcast
from ..._ops.lazy import is_lazy
from ..._ops.mix import mix, mix_by_array_code
from .._numbers import turns_per_sample

_RESULT, _DOUBLE = np.dtype(np.complex128), np.dtype(np.float64)


def freq_shift(x: Any, freq: Any, fs: Any) -> Array:
    """Move a signal's spectrum down by `freq`, so that what lay at `freq` comes to lie at zero.

    Parameters
    ----------
    x : array
        Real or complex samples, with time on the last axis. Every line starts at time zero.
    freq, fs : float or array
        The shift and the sample rate, in the same unit. Arrays broadcast against x.

    Returns
    -------
    array
        `x[..., n] * exp(-2j * pi * freq * n / fs)`, as complex128. `stream.Mixer` keeps single precision.
    """
    x, dtype = accepted(x, "x")
    filtered_dtype(dtype)  # refuses long double
    if x.ndim == 0:
        raise ValueError("x must have an axis of time, but it is a single number")
    varying = any(isinstance(each, list | tuple) or getattr(each, "ndim", 0) > 0 for each in (freq, fs))
    is_trained = any(library_of(each).tracks_gradient(each) for each in (freq, fs))
    is_traced = is_trained or is_lazy(freq) or is_lazy(fs)
    if not varying and not is_traced:
        return mix(x, Mixing(*turns_per_sample(freq, fs).as_integer_ratio(), 0, _RESULT))

    freq, fs = _real_array(freq, "freq", x), _real_array(fs, "fs", x)
    try:
        shape = np.broadcast_shapes(x.shape, freq.shape, fs.shape)
    except ValueError:
        shapes = f"{tuple(freq.shape)} and {tuple(fs.shape)}"
        raise ValueError(
            f"freq and fs, of shapes {shapes}, do not broadcast with x's {tuple(x.shape)}"
        ) from None
    library = library_of(x)
    with library.working_on(x):
        x = broadcast(x, shape)
        if is_traced or any(each.ndim and each.shape[-1] != 1 for each in (freq, fs)):
            return mix_by_array_code(x, library.adopt(freq, x) / library.adopt(fs, x))
    increments = np.broadcast_to(_increments(host_array(freq), host_array(fs)), (*shape[:-1], 1))
    return mix(x, Mixing(0, 1, 0, _RESULT), increments[..., 0])


def _real_array(value: Any, name: str, x: Array) -> Array:
    array, dtype = accepted(value, name)
    if dtype.kind == "c":
        raise TypeError(f"{name} must be real, but its dtype is {dtype}")
    array = beside(array, x, _DOUBLE)
    if library_of(array) is NUMPY:
        _check(array, name)
    return array


def _check(values: NDArray[Any], name: str) -> None:
    if not np.isfinite(values).all() or (name == "fs" and (values <= 0).any()):
        raise ValueError(f"every {name} must be finite{' and above zero' if name == 'fs' else ''}")


def _increments(freq: NDArray[Any], fs: NDArray[Any]) -> NDArray[np.int64]:
    _check(freq, "freq")
    _check(fs, "fs")
    turns = -np.fmod(freq, fs) / fs
    turns = turns - np.rint(turns)
    return (np.where(turns == 0.5, -0.5, turns) * float(TURN)).astype(np.int64)

"""Polyphase resampling."""

from typing import Any

import numpy as np

from .._core.arrays import Array, DType, checked_axis, filtered_dtype, operand_dtype
from .._core.boundary import Boundary
from .._core.polyphase import MOST_UPSAMPLED, Polyphase
from .._interop import accepted, beside, library_of
from .._ops import upfirdn as _op
from .._ops.whole_lines import statistic
from ._resampling_filter import aligned_filter, checked_rate, checked_taps, lowest_terms

__all__ = ["resample_poly", "upfirdn"]

_MODES = {boundary.name.lower(): boundary for boundary in Boundary}
_STATISTICS = {"mean": "mean", "median": "median", "minimum": "min", "maximum": "max"}


def upfirdn(
    h: Any, x: Any, up: int = 1, down: int = 1, axis: int = -1, mode: str = "constant", cval: complex = 0
) -> Array:
    """Insert zeros between samples, apply an FIR filter, and keep every `down`-th result.

    Parameters
    ----------
    h : 1-D list or array
        The filter's taps, on the host or on the same GPU as `x`.
    x : NumPy, CuPy, torch or Dask array, or a list
        The signal.
    up, down : int
        Whole factors by which the rate rises before the filter and falls after it.
    axis : int
        The axis along which `x` is filtered.
    mode : str
        How `x` continues past its ends: "constant", "wrap", "edge", "smooth", "symmetric", "reflect",
        "antisymmetric", "antireflect" or "line".
    cval : number
        The value past the ends in the mode "constant".

    Returns
    -------
    array
        Of the same kind and device as `x`, with `((n - 1) * up + len(h) - 1) // down + 1` samples along
        `axis` for n in `x`. Its dtype is the common type of `h`, `x` and float32.
    """
    h, tap_dtype = checked_taps(h, "h")
    up, down = checked_rate(up, "up"), checked_rate(down, "down")
    x, x_dtype = accepted(x, "x")
    axis = checked_axis(axis, x.ndim)
    boundary = _MODES.get(mode.lower()) if isinstance(mode, str) else None
    if boundary is None:
        raise ValueError(f"mode is {mode!r}, but the choices are {', '.join(_MODES)}")
    dtype = filtered_dtype(tap_dtype, x_dtype)
    outputs = max(0, ((x.shape[axis] - 1) * up + h.shape[0] - 1) // down + 1)
    params = Polyphase(up, down, 0, outputs, h.shape[0], axis, dtype, boundary, _checked_fill(cval, dtype))
    return _filter(x, beside(h, x, operand_dtype(tap_dtype, dtype)), params)


def resample_poly(
    x: Any,
    up: int,
    down: int,
    axis: int = 0,
    window: Any = ("kaiser", 5.0),
    padtype: str = "constant",
    cval: complex | None = None,
) -> Array:
    """Change the sample rate by `up / down`, with a low-pass filter and no delay.

    Parameters
    ----------
    x : NumPy, CuPy, torch or Dask array, or a list
        The signal.
    up, down : int
        The ratio of the new rate to the old. Common factors cancel.
    axis : int
        The axis along which `x` is resampled.
    window : str, tuple, list or array
        A window as `scipy.signal.get_window` names it, to design the filter with. A list or an array is the
        filter itself, at `up` times the old rate (in lowest terms) and centred on its middle tap.
    padtype : str
        How `x` continues past its ends: any `mode` of `upfirdn`, or each line's "mean", "median", "minimum"
        or "maximum".
    cval : number, optional
        The value past the ends for the padtype "constant"; zero if not given.

    Returns
    -------
    array
        Of the same kind and device as `x`, with `ceil(n * up / down)` samples along `axis` for n in `x`.
        With a designed filter, integers give float64, and float32 and wider keep their dtype.
    """
    x, x_dtype = accepted(x, "x")
    up, down = lowest_terms(up, down)
    if not isinstance(padtype, str) or (padtype not in _MODES and padtype not in _STATISTICS):
        raise ValueError(f"padtype is {padtype!r}, but the choices are {', '.join(_MODES | _STATISTICS)}")
    if cval is not None and padtype != "constant":
        raise ValueError(f"cval belongs to the padtype 'constant', and {padtype!r} would ignore it")
    if up == down:
        return library_of(x).copy(x)
    axis = checked_axis(axis, x.ndim)

    averages_integers = padtype in ("mean", "median") and x_dtype.kind not in "fc"
    dtypes = (x_dtype, np.dtype(np.float64)) if averages_integers else (x_dtype,)
    taps, start, dtype = aligned_filter(window, up, down, x, *dtypes)
    outputs = -(-x.shape[axis] * up // down)
    boundary = _MODES.get(padtype, Boundary.CONSTANT)
    fill = 0 if cval is None else _checked_fill(cval, dtype)
    params = Polyphase(up, down, start, outputs, taps.shape[0], axis, dtype, boundary, fill)
    if padtype in _MODES or 0 in x.shape:
        return _filter(x, taps, params)
    library = library_of(x)
    level = statistic(_STATISTICS[padtype], x, axis)
    return _filter(x, taps, params, library.astype(level, operand_dtype(x_dtype, dtype)))


def _checked_fill(cval: Any, dtype: DType) -> complex:
    if type(cval) in (int, float):
        return cval
    value, value_dtype = accepted(cval, "cval")
    library = library_of(value)
    if value.ndim != 0:
        raise TypeError(f"cval must be a single number, but its shape is {tuple(value.shape)}")
    if library.tracks_gradient(value):
        raise TypeError("cval requires a gradient, but gradients flow only to the signal and the taps")
    fill = complex(library.to_numpy(value))
    if value_dtype.kind == "c" and dtype.kind != "c":
        raise TypeError(f"cval is the complex number {fill}, but the signal and the taps are real")
    return fill if fill.imag else fill.real


def _filter(x: Array, taps: Array, params: Polyphase, level: Array | None = None) -> Array:
    length = x.shape[params.axis]
    if length * params.up > MOST_UPSAMPLED:
        raise ValueError(f"{length} samples upsampled by {params.up} are too many for 64-bit indices")
    if params.boundary is not Boundary.CONSTANT:
        if length == 0 and params.outputs:
            raise ValueError(f"x has no samples along axis {params.axis}, so only 'constant' can extend it")
        params = params._replace(boundary=params.boundary if length else Boundary.CONSTANT, fill=0)
    elif params.fill.imag:
        x = library_of(x).astype(x, params.dtype)  # the samples outside are complex, so all must be
    return _op.upfirdn(x, taps, params, level=level)

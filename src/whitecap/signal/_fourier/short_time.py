"""The short-time Fourier transform and its inverse, as functions."""

import warnings
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, checked_axis, operand_dtype, real_dtype
from ..._core.boundary import Boundary
from ..._core.frame_sum import FrameSum
from ..._core.memo import ArrayMemo
from ..._core.rebinning import Run
from ..._interop import accepted, library_of
from ..._interop.resident import resident
from ..._ops.frame import frames
from ..._ops.overlap_add import overlap_add
from .._design import scipy_design
from . import trends
from .arguments import complex_dtype, has_no_kernel, moved, named_window, on_host, positive_count, ramp
from .segments import copied, extended, segments_of, spectra_of

_BOUNDARIES = {
    "even": Boundary.REFLECT,
    "odd": Boundary.ANTIREFLECT,
    "constant": Boundary.EDGE,
    "zeros": Boundary.CONSTANT,
    None: Boundary.CONSTANT,
}
_USUAL_SEGMENT = 256
_LEAST_WINDOW_POWER = 1e-10  # below it, a sample counts as lost
_coordinates = ArrayMemo()


def stft(
    x: Any,
    fs: float = 1.0,
    window: Any = "hann_periodic",
    nperseg: int | None = 256,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Any = False,
    return_onesided: bool = True,
    boundary: str | None = "zeros",
    padded: bool = True,
    axis: int = -1,
    scaling: str = "spectrum",
) -> tuple[Array, Array, Array]:
    """The frequencies, the times and the spectra of overlapping, windowed segments of x.

    Frequency takes the place of `axis`, and time is a new last axis. `boundary` ("zeros", "even", "odd",
    "constant" or None) extends x by half a segment at each end, and `padded` adds zeros to fill the last one.
    """
    if has_no_kernel(x):
        options = noverlap, nfft, detrend, return_onesided, boundary, padded, axis, scaling
        return scipy_design().stft(x, fs, window, nperseg, *options)
    _check_scaling(scaling)
    if boundary not in _BOUNDARIES:
        raise ValueError(f"boundary is {boundary!r}, but the choices are {', '.join(map(repr, _BOUNDARIES))}")
    x, x_dtype = accepted(x, "x")
    library = library_of(x)
    if 0 in x.shape:
        nothing = library.adopt(np.empty(tuple(x.shape)), x)
        return nothing, nothing, nothing
    axis, last = checked_axis(int(axis), x.ndim), x.ndim - 1
    length, fs = x.shape[axis], float(fs)
    weights = _analysis_window(window, nperseg, length)
    width = len(weights)
    size, hop = _fft_size(width if nfft is None else nfft, width), _hop(noverlap, width)
    if return_onesided and x_dtype.kind == "c":
        warnings.warn("x is complex, so its spectrum is two-sided despite return_onesided", stacklevel=2)
    onesided, dtype = bool(return_onesided) and x_dtype.kind != "c", np.promote_types(x_dtype, np.complex64)

    margin = 0 if boundary is None else width // 2
    zeros = -(length + 2 * margin - width) % hop % width if padded else 0
    whole = extended(moved(x, axis, last), -margin, length + margin, _BOUNDARIES[boundary], dtype, zeros)
    segments = frames(whole, last, width, hop)
    if callable(detrend):
        segments = _detrended(copied(segments, dtype), detrend, axis)
    elif detrend:
        segments = trends.detrend(library.astype(segments, operand_dtype(x_dtype, dtype)), type=detrend)
    scale = np.sqrt(1 / _squared_gain(weights, fs, scaling))
    if onesided and weights.dtype.kind == "c":  # only the real part of each product is transformed
        with library.working_on(x):
            spectra = spectra_of(segments, weights.real, size, onesided, dtype) * complex(scale)
    else:
        spectra = spectra_of(segments, weights * scale, size, onesided, dtype)

    count, first = spectra.shape[-2], 0 if boundary is None else width / 2 / fs
    return (
        _coordinate(
            (size, fs, onesided), x, lambda: (np.fft.rfftfreq if onesided else np.fft.fftfreq)(size, 1 / fs)
        ),
        _coordinate(
            (count, hop, width, fs, first), x, lambda: (np.arange(count) * hop + width / 2) / fs - first
        ),
        moved(spectra, last + 1, axis),
    )


def istft(
    Zxx: Any,
    fs: float = 1.0,
    window: Any = "hann_periodic",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    input_onesided: bool = True,
    boundary: bool = True,
    time_axis: int = -1,
    freq_axis: int = -2,
    scaling: str = "spectrum",
) -> tuple[Array, Array]:
    """The times and the samples of the signal whose `stft`, with the same settings, is nearest to `Zxx`.

    As in SciPy, the times run along the first axis of the result, which for several signals may be another.
    """
    if has_no_kernel(Zxx):
        options = noverlap, nfft, input_onesided, boundary, time_axis, freq_axis, scaling
        return scipy_design().istft(Zxx, fs, window, nperseg, *options)
    _check_scaling(scaling)
    spectra, given_dtype = accepted(Zxx, "Zxx")
    ndim, fs = spectra.ndim, float(fs)
    if ndim < 2:
        raise ValueError(f"Zxx needs an axis of frequency and one of time, but its shape is {spectra.shape}")
    time_axis, freq_axis = checked_axis(int(time_axis), ndim), checked_axis(int(freq_axis), ndim)
    if time_axis == freq_axis:
        raise ValueError(f"time_axis and freq_axis are both axis {time_axis}")
    count, bins = spectra.shape[time_axis], spectra.shape[freq_axis]
    implied = 2 * (bins - 1) if input_onesided else bins
    width = positive_count(implied if nperseg is None else int(nperseg), "nperseg")
    if nfft is None:
        nfft = width if input_onesided and width == implied + 1 else implied
    size, hop = _fft_size(nfft, width), _hop(noverlap, width)
    weights = named_window(window, width) if _is_name(window) else _given_window(window, width)

    dtype = complex_dtype(given_dtype)
    result_dtype = real_dtype(dtype) if input_onesided else dtype
    weights = weights.real if input_onesided else weights
    weights = weights.astype(operand_dtype(weights.dtype, dtype), copy=False)
    margin = width // 2 if boundary else 0
    params = FrameSum(hop, width, 0, margin, max(0, width + (count - 1) * hop - 2 * margin), result_dtype)
    scale = weights.sum() if scaling == "spectrum" else np.sqrt(_squared_gain(weights, fs, scaling))
    gains = _gains(weights, count, params, scale)

    kept = [Run(0, 0, min(bins, size // 2 + 1 if input_onesided else size))]
    spectra = moved(spectra, (time_axis, freq_axis), (ndim - 2, ndim - 1))
    x = overlap_add(segments_of(spectra, kept, size, input_onesided, dtype), weights, params, gains)
    x = moved(x, ndim - 2, time_axis - (freq_axis < time_axis))
    with library_of(x).working_on(x):
        times = ramp(x.shape[0], x)
        if fs != 1:
            times /= fs
    return times, x


def _check_scaling(scaling: str) -> None:
    if scaling not in ("spectrum", "psd"):
        raise ValueError(f"scaling is {scaling!r}, but the choices are 'spectrum' and 'psd'")


def _is_name(window: Any) -> bool:
    return isinstance(window, str | tuple)


def _given_window(window: Any, width: int | None) -> NDArray[Any]:
    weights = on_host(window, "window")
    if weights.ndim != 1 or weights.size == 0:
        raise ValueError(f"window must be a name or a 1-D array of weights, but its shape is {weights.shape}")
    if width not in (None, len(weights)):
        raise ValueError(f"window has {len(weights)} weights, but nperseg is {width}")
    return weights.astype(np.promote_types(weights.dtype, np.float64), copy=False)


def _analysis_window(window: Any, nperseg: Any, length: int) -> NDArray[Any]:
    width = None if nperseg is None else positive_count(int(nperseg), "nperseg")
    if not _is_name(window):
        weights = _given_window(window, width)
        if len(weights) > length:
            raise ValueError(f"window has {len(weights)} weights, but x has only {length} samples")
        return weights
    width = width or _USUAL_SEGMENT
    if width > length:
        warnings.warn(
            f"nperseg is {width}, but x has only {length} samples, so it is cut to that", stacklevel=3
        )
    return named_window(window, min(width, length))


def _fft_size(nfft: Any, width: int) -> int:
    if nfft < width:
        raise ValueError(f"an FFT of {nfft} points is too short for segments of {width}; raise nfft")
    return int(nfft)


def _hop(noverlap: Any, width: int) -> int:
    hop = width - (width // 2 if noverlap is None else int(noverlap))
    if hop < 1:
        raise ValueError(f"noverlap is {noverlap}, but must be less than the {width} samples of a segment")
    return hop


def _squared_gain(weights: NDArray[Any], fs: float, scaling: str) -> Any:
    return weights.sum() ** 2 if scaling == "spectrum" else fs * (weights @ weights)


def _detrended(segments: Array, function: Callable[[Array], Array], axis: int) -> Array:
    """The function finds each segment's samples on the signal's own axis, or last if that was last."""
    last = segments.ndim - 1
    place = last if axis == last - 1 else axis
    result, _ = accepted(function(moved(segments, last, place)), "the result of detrend")
    return moved(result, place, last)


def _coordinate(key: Hashable, like: Array, make: Callable[[], NDArray[Any]]) -> Array:
    """A copy on the device costs less than an upload."""
    return library_of(like).copy(resident(_coordinates, key, like, make))


def _gains(weights: NDArray[Any], count: int, params: FrameSum, scale: Any) -> NDArray[Any]:
    """`scale` over the sum of the squared windows, as the table that `FrameSum` describes."""
    depth, hop = params.depth, params.hop
    squares = np.zeros((depth, hop), weights.dtype)
    squares.reshape(-1)[: len(weights)] = weights * weights
    shown = min(count, depth)
    sums = np.zeros((shown + depth - 1, hop), weights.dtype)
    if shown == depth:
        sums[:depth] = squares.cumsum(axis=0)
        sums[depth:] = squares[:0:-1].cumsum(axis=0)[::-1]
    else:
        for first in range(shown):
            sums[first : first + depth] += squares
    is_recovered = sums.real > _LEAST_WINDOW_POWER
    stop = len(weights) + (shown - 1) * hop - params.start
    if not is_recovered.reshape(-1)[params.start : stop].all() or (
        count > shown and not is_recovered[depth - 1].all()
    ):
        warnings.warn(
            "the windows leave some samples with no weight (the NOLA condition fails), so those cannot be "
            "recovered; overlap them more, or extend the signal with a boundary",
            stacklevel=3,
        )
    return (scale / np.where(is_recovered, sums, 1)).astype(weights.dtype)

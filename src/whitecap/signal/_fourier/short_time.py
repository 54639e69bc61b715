"""The short-time Fourier transform and its inverse, as functions."""

from typing import Any

import numpy as np

from ..._core.arrays import Array, checked_axis, operand_dtype, real_dtype
from ..._core.boundary import Boundary
from ..._core.frame_sum import FrameSum
from ..._core.rebinning import Run
from ..._core.segments import Output
from ..._core.warning import warn
from ..._interop import accepted, beside, library_of
from ..._interop.host import refuse_gradient
from ..._ops.any_library import moved, ramp
from ..._ops.overlap_add import overlap_add
from ..._ops.transforms import spectrum_dtype
from .._design import scipy_design
from .._named_windows import named_window
from .._numbers import positive_count
from .._spectra.operands import has_no_kernel
from .._spectra.over_time import with_samples_along
from .._spectra.segmenting import precision_of, segmenting
from .._spectra.tapers import checked_window, is_named
from .arguments import host_numbers
from .segments import extended, inverse_spectra

_BOUNDARIES = {
    "even": Boundary.REFLECT,
    "odd": Boundary.ANTIREFLECT,
    "constant": Boundary.EDGE,
    "zeros": Boundary.CONSTANT,
    None: Boundary.CONSTANT,
}
_SCALINGS = {"spectrum": "spectrum", "psd": "density"}  # and their names in `spectrogram`
_LEAST_WINDOW_POWER = 1e-10  # below it, a sample counts as lost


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
        frequencies, times, spectra = (library.adopt(np.empty(tuple(x.shape)), x) for _ in range(3))
        return frequencies, times, spectra
    axis, last = checked_axis(int(axis), x.ndim), x.ndim - 1
    length, real = x.shape[axis], precision_of(x_dtype)
    window, width = checked_window(window, nperseg, length)
    if return_onesided and x_dtype.kind == "c":
        warn("x is complex, so its spectrum is two-sided despite return_onesided")
    if callable(detrend) and axis != last:
        detrend = with_samples_along(axis, detrend)

    hop, margin = _hop(noverlap, width), 0 if boundary is None else width // 2
    samples = length + 2 * margin
    samples += -(samples - width) % hop % width if padded else 0
    onesided, unit = bool(return_onesided) and x_dtype.kind != "c", _SCALINGS[scaling]
    with library.working_on(x):
        plan = segmenting(x, real, samples, window, width, width - hop, nfft, detrend, onesided, unit, fs)
        whole = extended(
            moved(x, axis, last), -margin, length + margin, _BOUNDARIES[boundary], spectrum_dtype(real)
        )
        spectra = plan.run(Output.SPECTRA, whole)
        if not is_named(window) and library_of(window).dtype(window).kind == "c":
            spectra = spectra * _complex_correction(_weights_of(window, x), scaling)
        times = plan.times(x) if boundary is None else _times(plan.params.total, hop, plan.fs, x)
        return plan.frequencies(x), times, moved(spectra, last + 1, axis)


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
    ndim, fs = spectra.ndim, float(refuse_gradient(fs, "fs"))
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
    size, hop = int(nfft), _hop(noverlap, width)
    if size < width:
        raise ValueError(f"an FFT of {size} points is too short for segments of {width}; raise nfft")
    weights = _synthesis_window(window, width, spectra)

    dtype = spectrum_dtype(given_dtype)
    result_dtype = real_dtype(dtype) if input_onesided else dtype
    weights = weights.real if input_onesided else weights
    library = library_of(weights)
    weights = library.astype(weights, operand_dtype(library.dtype(weights), dtype))
    margin = width // 2 if boundary else 0
    params = FrameSum(hop, width, 0, margin, max(0, width + (count - 1) * hop - 2 * margin), result_dtype)
    scale = weights.sum() if scaling == "spectrum" else library.xp.sqrt(fs * (weights @ weights))
    gains = _gains(weights, count, params, scale)

    kept = [Run(0, 0, min(bins, size // 2 + 1 if input_onesided else size))]
    spectra = moved(spectra, (time_axis, freq_axis), (ndim - 2, ndim - 1))
    x = overlap_add(inverse_spectra(spectra, kept, size, input_onesided, dtype), weights, params, gains)
    x = moved(x, ndim - 2, time_axis - (freq_axis < time_axis))
    return _times(x.shape[0], 1, fs, x), x


def _check_scaling(scaling: str) -> None:
    if scaling not in list(_SCALINGS):
        raise ValueError(f"scaling is {scaling!r}, but the choices are 'spectrum' and 'psd'")


def _weights_of(window: Any, like: Array) -> Array:
    """On the host, unless they need a gradient."""
    if not library_of(window).tracks_gradient(window):
        return host_numbers(window, "window")
    weights, dtype = accepted(window, "window")
    return beside(weights, like, dtype)


def _synthesis_window(window: Any, width: int, like: Array) -> Array:
    weights = named_window(window, width) if is_named(window) else _weights_of(window, like)
    if weights.shape != (width,):
        raise ValueError(
            f"window needs a weight for each of {width} samples, but its shape is {tuple(weights.shape)}"
        )
    return weights


def _hop(noverlap: Any, width: int) -> int:
    hop = width - (width // 2 if noverlap is None else int(noverlap))
    if hop < 1:
        raise ValueError(f"noverlap is {noverlap}, but must be less than the {width} samples of a segment")
    return hop


def _complex_correction(window: Array, scaling: str) -> Any:
    """`istft` multiplies by sums of complex weights, not of their magnitudes, so `stft` divides by those."""
    xp = library_of(window).xp
    if scaling == "spectrum":
        correction = abs(window.sum()) * xp.sqrt(1 / window.sum() ** 2)
    else:
        correction = xp.linalg.vector_norm(window) * xp.sqrt(1 / (window @ window))
    return complex(correction) if isinstance(correction, np.generic) else correction


def _times(count: int, hop: int, fs: float, like: Array) -> Array:
    with library_of(like).working_on(like):
        times = ramp(count, like)
        if hop != 1:
            times *= hop
        if fs != 1:
            times /= fs
    return times


def _gains(weights: Array, count: int, params: FrameSum, scale: Any) -> Array:
    """`scale` over the sum of the squared windows, as the table that `FrameSum` describes."""
    library, depth, shown = library_of(weights), params.depth, min(count, params.depth)
    sums = _summed_squares(weights, shown, params)
    has_weight = sums.real > _LEAST_WINDOW_POWER
    is_recovered, stop = library.to_numpy(has_weight), len(weights) + (shown - 1) * params.hop - params.start
    if not is_recovered.reshape(-1)[params.start : stop].all() or (
        count > shown and not is_recovered[depth - 1].all()
    ):
        warn(
            "the windows leave some samples with no weight (the NOLA condition fails), so those cannot be "
            "recovered; overlap them more, or extend the signal with a boundary",
        )
    return library.astype(scale / library.xp.where(has_weight, sums, 1), library.dtype(weights))


def _summed_squares(weights: Array, count: int, params: FrameSum) -> Array:
    """Of `count` windows, with a row for each hop."""
    library, depth, hop = library_of(weights), params.depth, params.hop
    if type(weights) is not np.ndarray:
        whole = params._replace(start=0, outputs=(count + depth - 1) * hop, dtype=library.dtype(weights))
        return overlap_add(library.xp.broadcast_to(weights, (count, len(weights))), weights, whole).reshape(
            -1, hop
        )
    squares = np.zeros((depth, hop), weights.dtype)
    squares.reshape(-1)[: len(weights)] = weights * weights
    sums = np.zeros((count + depth - 1, hop), weights.dtype)
    if count == depth:
        sums[:depth] = squares.cumsum(axis=0)
        sums[depth:] = squares[:0:-1].cumsum(axis=0)[::-1]
    else:
        for first in range(count):
            sums[first : first + depth] += squares
    return sums

"""Spectra of consecutive segments."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.arrays import Array, checked_axis
from ..._core.segments import Output
from ..._core.warning import warn
from ..._interop import accepted, library_of
from ..._ops.any_library import moved
from .._design import scipy_design
from .operands import has_no_kernel
from .segmenting import Segmenting, precision_of, segmenting
from .tapers import checked_window

_MODES = {
    "psd": Output.POWERS,
    "complex": Output.SPECTRA,
    "magnitude": Output.MAGNITUDES,
    "angle": Output.SPECTRA,
    "phase": Output.SPECTRA,
}


def spectrogram(
    x: Any,
    fs: float = 1.0,
    window: Any = ("tukey_periodic", 0.25),
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Any = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    mode: str = "psd",
) -> tuple[Array, Array, Array]:
    """Frequencies, the times of the segments' middles, and each segment's spectrum.

    In the spectra, `axis` holds the frequencies and a new last axis the segments. `mode` asks for the "psd",
    the "complex" values, their "magnitude", their "angle", or the "phase", which is the angle unwrapped along
    the frequencies. Segments overlap by an eighth unless told otherwise. For the rest, see `welch`.
    """
    if has_no_kernel(x):
        options = noverlap, nfft, detrend, return_onesided, scaling, axis, mode
        return scipy_design().spectrogram(x, fs, window, nperseg, *options)
    output_of(mode)
    x, _ = accepted(x, "x")
    library, axis = library_of(x), checked_axis(int(axis), x.ndim)
    samples = x.shape[axis]
    if 0 in x.shape:
        frequencies, times, spectra = (library.adopt(np.empty(tuple(x.shape)), x) for _ in range(3))
        return frequencies, times, spectra
    window, length = checked_window(window, nperseg, samples)
    with library.working_on(x):
        plan = spectrogram_plan(
            x, axis, samples, fs, window, length, noverlap, nfft, detrend, return_onesided, scaling
        )
        spectra = spectra_in_mode(plan, moved(x, axis, x.ndim - 1), mode)
        return plan.frequencies(x), plan.times(x), moved(spectra, x.ndim, axis)


def output_of(mode: str) -> Output:
    if mode not in list(_MODES):
        raise ValueError(f"mode is {mode!r}, but the choices are {', '.join(_MODES)}")
    return _MODES[mode]


def spectrogram_plan(
    x: Array, axis: int, samples: int, fs: float, window: Any, length: int, noverlap: Any, nfft: Any,
    detrend: Any, one_sided: bool, scaling: str,
) -> Segmenting:  # fmt: skip
    """For a window and a length from `checked_window`."""
    dtype = library_of(x).dtype(x)
    if one_sided and dtype.kind == "c":
        warn("x is complex, so the spectra are two-sided (return_onesided=False)")
    if callable(detrend) and axis != x.ndim - 1:
        detrend = with_samples_along(axis, detrend)
    overlap, one_sided = length // 8 if noverlap is None else noverlap, bool(one_sided) and dtype.kind != "c"
    real = precision_of(dtype)
    return segmenting(x, real, samples, window, length, overlap, nfft, detrend, one_sided, scaling, fs)


def spectra_in_mode(plan: Segmenting, x: Array, mode: str) -> Array:
    """Shaped (..., segments, bins), for time along the last axis."""
    spectra, xp = plan.run(_MODES[mode], x), library_of(x).xp
    if mode in ("angle", "phase"):
        spectra = xp.atan2(xp.imag(spectra), xp.real(spectra))
    return _unwrapped(spectra) if mode == "phase" else spectra


def with_samples_along(axis: int, detrend: Callable[[Array], Array]) -> Callable[[Array], Array]:
    return functools.partial(_moved, axis, detrend)  # unlike a closure, a stream can pickle it


def _moved(axis: int, detrend: Callable[[Array], Array], segments: Array) -> Array:
    detrended = detrend(library_of(segments).xp.moveaxis(segments, -1, axis))
    return library_of(detrended).xp.moveaxis(detrended, axis, -1)


def _unwrapped(angles: Array) -> Array:
    """Along the last axis, for angles within half a turn of zero."""
    xp = library_of(angles).xp
    steps = angles[..., 1:] - angles[..., :-1]
    turns = xp.where(xp.abs(steps) <= math.pi, xp.zeros_like(steps), xp.sign(steps))
    return xp.concat([angles[..., :1], angles[..., 1:] - math.tau * xp.cumsum(turns, axis=-1)], axis=-1)

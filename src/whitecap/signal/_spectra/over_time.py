"""Spectra of consecutive segments."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.arrays import Array, checked_axis
from ..._core.segments import Output
from ..._core.warning import warn
from ..._interop import accepted, library_of
from .._design import scipy_design
from .operands import has_no_kernel
from .segmenting import axis_last, precision_of, segmenting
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
    if mode not in list(_MODES):
        raise ValueError(f"mode is {mode!r}, but the choices are {', '.join(_MODES)}")
    x, dtype = accepted(x, "x")
    library, axis = library_of(x), checked_axis(int(axis), x.ndim)
    xp, samples = library.xp, x.shape[axis]
    if 0 in x.shape:
        frequencies, times, spectra = (library.adopt(np.empty(tuple(x.shape)), x) for _ in range(3))
        return frequencies, times, spectra
    window, length = checked_window(window, nperseg, samples)
    if return_onesided and dtype.kind == "c":
        warn("x is complex, so the spectra are two-sided (return_onesided=False)")
    if callable(detrend) and axis != x.ndim - 1:
        detrend = with_samples_along(axis, detrend)
    overlap, one_sided = length // 8 if noverlap is None else noverlap, return_onesided and dtype.kind != "c"
    with library.working_on(x):
        plan = segmenting(
            x,
            precision_of(dtype),
            samples,
            window,
            length,
            overlap,
            nfft,
            detrend,
            bool(one_sided),
            scaling,
            fs,
        )
        spectra = plan.run(_MODES[mode], axis_last(x, axis))
        if mode in ("angle", "phase"):
            spectra = xp.atan2(xp.imag(spectra), xp.real(spectra))
        if mode == "phase":
            spectra = _unwrapped(spectra)
        return plan.frequencies(x), plan.times(x), xp.moveaxis(spectra, -1, axis)


def with_samples_along(axis: int, detrend: Callable[[Array], Array]) -> Callable[[Array], Array]:
    def moved(segments: Array) -> Array:
        detrended = detrend(library_of(segments).xp.moveaxis(segments, -1, axis))
        return library_of(detrended).xp.moveaxis(detrended, axis, -1)

    return moved


def _unwrapped(angles: Array) -> Array:
    """Along the last axis, for angles within half a turn of zero."""
    xp = library_of(angles).xp
    steps = angles[..., 1:] - angles[..., :-1]
    turns = xp.where(xp.abs(steps) <= math.pi, xp.zeros_like(steps), xp.sign(steps))
    return xp.concat([angles[..., :1], angles[..., 1:] - math.tau * xp.cumsum(turns, axis=-1)], axis=-1)

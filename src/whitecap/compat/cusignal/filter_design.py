"""FIR filter design."""

from typing import Any

from ... import signal
from ._placement import placed, placing

__all__ = ["cmplx_sort", "firwin", "firwin2", "kaiser_atten", "kaiser_beta"]

cmplx_sort = placing(signal.cmplx_sort, "p")
kaiser_atten = placing(signal.kaiser_atten)
kaiser_beta = placing(signal.kaiser_beta)


def firwin(
    numtaps: int,
    cutoff: Any,
    width: float | None = None,
    window: Any = "hamming",
    pass_zero: Any = True,
    scale: bool = True,
    nyq: float | None = None,
    fs: float | None = None,
    gpupath: bool = True,
) -> Any:
    """`whitecap.signal.firwin`. `nyq` is half of `fs`, and without `gpupath` the taps stay on the host."""
    taps = signal.firwin(
        numtaps, cutoff, width=width, window=window, pass_zero=pass_zero, scale=scale, fs=_rate(nyq, fs)
    )
    return placed(taps) if gpupath else taps


def firwin2(
    numtaps: int,
    freq: Any,
    gain: Any,
    nfreqs: int | None = None,
    window: Any = "hamming",
    nyq: float | None = None,
    antisymmetric: bool = False,
    fs: float | None = None,
    gpupath: bool = True,
) -> Any:
    """`whitecap.signal.firwin2`, with `nyq` and `gpupath` as for `firwin`."""
    taps = signal.firwin2(
        numtaps, freq, gain, nfreqs=nfreqs, window=window, antisymmetric=antisymmetric, fs=_rate(nyq, fs)
    )
    return placed(taps) if gpupath else taps


def _rate(nyq: float | None, fs: float | None) -> float | None:
    if nyq is not None and fs is not None:
        raise ValueError("nyq is half of fs, so give only one of them")
    return fs if nyq is None else 2 * nyq

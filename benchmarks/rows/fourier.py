"""Whole transforms, short-time transforms, uneven sampling and waveforms. None has a target of its own."""

import functools
from typing import Any

import numpy as np

from ..row import Row

_WINDOW = np.hanning(257)[:-1]


@functools.lru_cache(4)
def _planned(signal: Any, name: str, *arguments: Any) -> Any:
    """A transform object is made once and called many times."""
    return getattr(signal, name)(*arguments)


def _along_rows(signal: Any, name: str, x: Any, *arguments: Any) -> Any:
    return _planned(signal, name, x.shape[-1], *arguments)(x)


def _short_time(signal: Any, data: Any) -> Any:
    transform = signal.ShortTimeFFT(_WINDOW, 128, 1.0)
    return transform.istft(transform.stft(data("f8", -1)))


HEADLINE: list[Row] = []
FAMILIES: list[Row] = []
NAMESAKES = {
    "resample": lambda signal, data: signal.resample(data("f4", -1), data.size * 16 // 25),
    "hilbert2": lambda signal, data: signal.hilbert2(data("f4", 1000, -1)),
    "envelope": lambda signal, data: signal.envelope(data("f4", -1)),
    "czt": lambda signal, data: signal.czt(data("c16", -1)),
    "zoom_fft": lambda signal, data: signal.zoom_fft(data("f8", -1), [0.1, 0.2], 4096),
    "CZT": lambda signal, data: _along_rows(signal, "CZT", data("c16", -1, 1000)),
    "ZoomFFT": lambda signal, data: _along_rows(signal, "ZoomFFT", data("f8", -1, 1000), 0.25, 200),
    "stft": lambda signal, data: signal.stft(data("f4", -1)),
    "istft": lambda signal, data: signal.istft(data("c8", 129, -1)),
    "ShortTimeFFT": _short_time,
    "lombscargle": lambda signal, data: signal.lombscargle(data("f8", -1), data("f8", -1), data("f8", 8)),
    "vectorstrength": lambda signal, data: signal.vectorstrength(data("f8", -1), 0.3),
    "detrend": lambda signal, data: signal.detrend(data("f4", -1)),
    "chirp": lambda signal, data: signal.chirp(data("f8", -1), 10, 1, 50),
    "sweep_poly": lambda signal, data: signal.sweep_poly(
        data("f8", -1), data.fixed(np.array([0.1, -1, 2, 5]))
    ),
    "gausspulse": lambda signal, data: signal.gausspulse(data("f8", -1), 2),
    "sawtooth": lambda signal, data: signal.sawtooth(data("f8", -1), 0.3),
    "square": lambda signal, data: signal.square(data("f8", -1), 0.3),
    "gauss_spline": lambda signal, data: signal.gauss_spline(data("f8", -1), 3),
}

"""Spectral estimates. Their windows are periodic, whether or not the name says so."""

from typing import Any

import numpy as np

from ... import signal
from ..._interop import library_of
from ._placement import placed, placing

__all__ = [
    "coherence",
    "csd",
    "istft",
    "lombscargle",
    "periodogram",
    "spectrogram",
    "stft",
    "vectorstrength",
    "welch",
]

coherence = placing(signal.coherence, "x", "y", window="hann")
csd = placing(signal.csd, "x", "y", window="hann")
istft = placing(signal.istft, "Zxx", lacks=("scaling",), window="hann")
periodogram = placing(signal.periodogram, "x")
spectrogram = placing(signal.spectrogram, "x", window=("tukey", 0.25))
stft = placing(signal.stft, "x", lacks=("scaling",), window="hann")
vectorstrength = placing(signal.vectorstrength, "events")
welch = placing(signal.welch, "x", window="hann")


def lombscargle(x: Any, y: Any, freqs: Any, precenter: bool = False, normalize: bool = False) -> Any:
    """The Lomb-Scargle periodogram of the values y at the times x, for angular frequencies, in float64.

    `precenter` takes off y's mean. `normalize` divides by half the energy of y as given, with its mean.
    """
    y = placed(y)
    library = library_of(y)
    with library.working_on(y):
        y = library.astype(y, np.promote_types(y.dtype, np.float64))
        power = signal.lombscargle(placed(x), y - y.mean() if precenter else y, freqs)
        return power * (2 / (y * y).sum()) if normalize else power

"""Functions made of whole Fourier transforms."""

from .analytic import envelope, hilbert2
from .chirp_z import CZT, ZoomFFT, czt, zoom_fft
from .resampling import resample
from .short_time import istft, stft
from .trends import detrend
from .uneven import lombscargle, vectorstrength

__all__ = [
    "CZT", "ZoomFFT", "czt", "detrend", "envelope", "hilbert2", "istft", "lombscargle", "resample", "stft",
    "vectorstrength", "zoom_fft",
]  # fmt: skip
LAZY = {"ShortTimeFFT": "short_time_class"}

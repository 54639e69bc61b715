"""Spectra and FFT convolution, on fused kernels."""

from .analytic import hilbert
from .averages import coherence, csd, periodogram, welch
from .fft_convolution import fftconvolve, oaconvolve
from .over_time import spectrogram

__all__ = ["coherence", "csd", "fftconvolve", "hilbert", "oaconvolve", "periodogram", "spectrogram", "welch"]

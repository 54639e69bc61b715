"""Spectra and FFT convolution, on fused kernels."""

from .fft_convolution import fftconvolve, oaconvolve

__all__ = ["fftconvolve", "oaconvolve"]

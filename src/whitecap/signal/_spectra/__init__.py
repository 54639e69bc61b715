"""Spectra and FFT convolution, on fused kernels."""

__all__: list[str] = []

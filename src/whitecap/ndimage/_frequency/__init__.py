"""Filters that act on an image's Fourier transform."""

from .filters import fourier_ellipsoid, fourier_gaussian, fourier_shift, fourier_uniform

__all__ = ["fourier_ellipsoid", "fourier_gaussian", "fourier_shift", "fourier_uniform"]

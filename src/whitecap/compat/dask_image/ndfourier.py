"""Filters for an image's Fourier transform."""

from ... import ndimage
from ._laziness import adapted

__all__ = ["fourier_gaussian", "fourier_shift", "fourier_uniform"]

fourier_gaussian = adapted(ndimage.fourier_gaussian)
fourier_shift = adapted(ndimage.fourier_shift)
fourier_uniform = adapted(ndimage.fourier_uniform)

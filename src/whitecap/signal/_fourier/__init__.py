"""Functions made of whole Fourier transforms."""

from .trends import detrend

__all__ = ["detrend"]

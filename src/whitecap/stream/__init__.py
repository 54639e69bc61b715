"""Blocks that process a signal as it arrives, with the same result however it is cut."""

from ._resampler import Resampler

__all__ = ["Resampler"]

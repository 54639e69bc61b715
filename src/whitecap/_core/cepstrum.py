"""The spectra that lie between a cepstrum's two transforms."""

from typing import NamedTuple

from .arrays import DType


class Bins(NamedTuple):
    """Spectra along the last axis, of signals with `size` samples."""

    size: int
    is_half: bool  # as `rfft` gives them
    dtype: DType

    @property
    def real_bins(self) -> tuple[int, int]:
        """Those with no imaginary part, or -1. cuFFT's inverse relies on it."""
        if not self.is_half:
            return -1, -1
        return 0, -1 if self.size % 2 else self.size // 2

    @property
    def middle(self) -> int:
        """The bin whose unwrapped phase, in half turns, rounds to the delay.

        For a real signal of odd size, the bins on both sides of the Nyquist frequency round alike.
        """
        return self.size // 2 if self.is_half else min((self.size + 1) // 2, self.size - 1)

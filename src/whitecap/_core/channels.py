"""The arithmetic of a critically sampled filter bank."""

from typing import NamedTuple

from .arrays import DType
from .integers import ceil_div


class Channels(NamedTuple):
    """`y[n, k] = sum(h[m] * x[start + (n + 1) * width - 1 - m] * exp(2j * pi * k * m / width))`.

    Seen as rows of `width` samples, the signal is filtered down each column: the branch of column c has the
    taps `h[width - 1 - c :: width]`. A row of y is the FFT of the branches' sums, with the last put first.
    """

    width: int  # the number of channels
    start: int
    rows: int
    tap_count: int
    dtype: DType  # of y

    @property
    def depth(self) -> int:
        """Rows under each output. A NaN among them spoils it even where the taps ran out."""
        return ceil_div(self.tap_count, self.width)

    def window(self, first: int, stop: int) -> tuple[int, int]:
        """The range of samples under the rows of y from `first` up to `stop`."""
        return self.start + (first - self.depth + 1) * self.width, self.start + stop * self.width

"""Parameters of `overlap_add`."""

from typing import NamedTuple

from .arrays import DType


class FrameSum(NamedTuple):
    """`y[k] = sum(frames[q, (i - shift) % size] * window[i] for all q)`, where `i = start + k - q * hop`.

    Gains, if given, undo the overlap of the windows. They repeat every hop except near the ends, so their
    table has a row for each hop of the same sum over at most `depth` frames.
    """

    hop: int
    window_length: int
    shift: int
    start: int  # may be negative
    outputs: int
    dtype: DType

    @property
    def depth(self) -> int:
        """The most frames over one output."""
        return -(-self.window_length // self.hop)

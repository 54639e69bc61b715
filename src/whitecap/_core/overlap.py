"""A stretch of a convolution along one axis, and the blocks that overlap-save cuts it into."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from .arrays import DType

# The work on each point besides the transforms, in doublings of their size.
_OTHER_WORK = 4


class Overlap(NamedTuple):
    """`outputs` samples of the full convolution with `tap_count` taps, from index `start` on."""

    axis: int
    start: int
    outputs: int
    tap_count: int
    dtype: DType

    def cheapest_size(self, sizes: Iterable[int], together: int = 1) -> int:
        """Of transform sizes above the tap count, the best if each transform yields `together` blocks."""

        def cost(size: int) -> float:
            transforms = -(-self.outputs // (together * (size - self.tap_count + 1)))
            return transforms * size * (math.log2(size) + _OTHER_WORK)

        return min(sizes, key=cost)

    def sizes_between(self, least: int, most: int) -> list[int]:
        """The powers of two, within these bounds, of which the taps fill at most three quarters."""
        powers = (1 << power for power in range(most.bit_length()))
        return [size for size in powers if size >= least and 4 * (self.tap_count - 1) <= 3 * size]

"""The arithmetic of polyphase filtering: which samples and taps make which output."""

import math
from typing import NamedTuple

from .arrays import DType
from .boundary import Boundary

# Indices at the upsampled rate must fit in 64 bits, with room for a tile's overshoot.
MOST_RATE = 2**40
MOST_UPSAMPLED = 2**61


class Polyphase(NamedTuple):
    """Parameters of `y[m] = sum(x[j] * h[start + m * down - j * up] for all j)`, for m below `outputs`."""

    up: int
    down: int
    start: int
    outputs: int
    tap_count: int
    axis: int
    dtype: DType  # of y
    boundary: Boundary = Boundary.CONSTANT
    fill: complex = 0  # what x holds outside its ends, if the boundary is CONSTANT

    @property
    def depth(self) -> int:
        """Samples under each output. As in SciPy, a NaN among them spoils it even where the taps ran out."""
        return -(-self.tap_count // self.up)

    @property
    def is_zero_outside(self) -> bool:
        return self.boundary is Boundary.CONSTANT and self.fill == 0

    def window(self, first: int, stop: int) -> tuple[int, int]:
        """The range of samples under the outputs from `first` up to `stop`."""
        oldest = (self.start + first * self.down) // self.up - self.depth + 1
        return oldest, (self.start + (stop - 1) * self.down) // self.up + 1

    def outputs_before(self, sample: int) -> int:
        """How many outputs, were they unlimited, need only samples before this one."""
        return max(0, -((self.start - sample * self.up) // self.down))


class Phases(NamedTuple):
    """A `Polyphase` as kernels want it: rates in lowest terms, and a start within the first sample.

    Output m has `newest, phase = divmod(start + m * down, up)`. For k below `depth` it multiplies sample
    `origin + newest + depth - 1 - k` by tap `phase + k * up` of `h[first_tap::tap_step]`.
    """

    up: int
    down: int
    start: int
    origin: int
    depth: int
    outputs: int
    first_tap: int
    tap_step: int
    tap_count: int

    def spread(self, outputs: int) -> int:
        """The most by which the window moves across this many consecutive outputs."""
        return -(-(outputs - 1) * self.down // self.up)


def phases_of(p: Polyphase) -> Phases:
    common = math.gcd(p.up, p.down)
    newest, phase = divmod(p.start, p.up)
    start, first_tap = divmod(phase, common)
    tap_count = max(0, -((first_tap - p.tap_count) // common))
    depth = p.depth
    up, down = p.up // common, p.down // common
    return Phases(up, down, start, newest - depth + 1, depth, p.outputs, first_tap, common, tap_count)

"""The arithmetic of mixing. Phases are whole numbers, so that they stay exact however long a stream runs."""

import functools
from typing import NamedTuple

import numpy as np

from .arrays import DType, filtered_dtype
from .full_scale import full_scale, zero_level
from .polyphase import Polyphase

TURN = 2**64  # in the units of a kernel's phases, which wrap round as its integers do


class Mixing(NamedTuple):
    """Parameters of `y[n] = x[n] * exp(-2j * pi * (first + n) * turns / period)`, and of a filter after it.

    Time is the last axis, unless x is `raw`: integers whose last axis holds I and Q.
    """

    turns: int
    period: int
    first: int
    dtype: DType  # of y
    raw: bool = False
    filter: Polyphase | None = None

    def time_axis(self, ndim: int) -> int:
        return ndim - 1 - self.raw

    def phase_at(self, index: int) -> int:
        """The oscillator's angle at this sample of the stream, as a signed 64-bit fraction of a turn."""
        nearest = (-2 * TURN * index * self.turns + self.period) // (2 * self.period)
        return (nearest + TURN // 2) % TURN - TURN // 2

    def levels(self, stored: DType) -> tuple[int, int]:
        """The stored value that stands for zero, and the distance from it that stands for one."""
        bits = 8 * stored.itemsize
        return (zero_level(stored.kind, bits), full_scale(bits)) if self.raw else (0, 1)


@functools.cache
def mixed_dtype(stored: DType) -> DType:
    """The least complex dtype that holds the samples."""
    return np.result_type(filtered_dtype(stored), np.complex64)

"""What the peak primitives share with their kernels."""

import enum
from typing import NamedTuple

from .arrays import DType, Shape

WORD_BITS = 32
# Marks are counted in shares, each the work of one warp. Few enough are made for the host to add them up.
_SHARE_UNIT_WORDS = 8
_MOST_SHARES = 2048

# A node of the hierarchy holds the least and the greatest of 2**FAN_BITS nodes of the level below.
FAN_BITS = 3


class Trouble(enum.IntFlag):
    """What a walk from the peaks met. kernels/peak_walks.cu has the same values."""

    BAD_INDEX = 1
    ZERO_RESULT = 2


class Interval(NamedTuple):
    low: float
    high: float


class Columns(NamedTuple):
    """The arrays that a gathering of marked items fills."""

    lengths: tuple[int, ...]
    dtypes: tuple[DType, ...]
    shape: Shape = ()  # of the marked array


class Walk(NamedTuple):
    peaks: int
    reach: int  # the most samples that a walk passes on one side


class Neighbourhood(NamedTuple):
    """An extremum is above, or else below, each of `order` samples on both sides of it."""

    maxima: bool
    or_equal: bool
    axis: int
    order: int
    wraps: bool  # otherwise the end samples repeat


def share_words(count: int) -> int:
    """The words in each share of the marks for `count` items."""
    return max(1, -(-count // (WORD_BITS * _SHARE_UNIT_WORDS * _MOST_SHARES))) * _SHARE_UNIT_WORDS


def level_starts(length: int, reach: int) -> list[int]:
    """Where each level that a walk of `reach` samples can use starts among the nodes; then their number.

    Only whole nodes exist. The samples themselves are level 0, and are not among them.
    """
    starts = [0]
    while min(length, reach) >> FAN_BITS * len(starts):
        starts.append(starts[-1] + (length >> FAN_BITS * len(starts)))
    return starts

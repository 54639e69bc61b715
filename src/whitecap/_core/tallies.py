"""Statistics of labelled pixels. kernels/tally.cuh has the CUDA twins of the two enums."""

import enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import DType


class Statistic(enum.IntEnum):
    """Each comment gives the result for n labels, and what a label without pixels gets."""

    COUNT = 0  # (n,); 0
    HISTOGRAM = 1  # (n, bins + 1), where the last column counts what is in no bin; 0
    SUM = 2  # (n,); 0
    MEAN = 3  # (n,); NaN
    VARIANCE = 4  # (n,); NaN
    MEDIAN = 5  # (n,); NaN
    CENTRE = 6  # (n, ndim); NaN
    BOX = 7  # (n, ndim, 2), a start and a stop; a stop of 0
    EXTREMES = 8  # values (ends, n), whether found (n,), and if asked for, places (ends, n, ndim); 0


class Rule(enum.IntEnum):
    """Which pixels go to which slot of the result."""

    EVERYTHING = 0  # there are no labels, and one slot
    POSITIVE = 1  # one slot for all labels above zero
    RANGE = 2  # a slot for each of some consecutive integers, none negative
    LISTED = 3  # a slot for each entry of an index array


UNKNOWN = -1  # slots: one for each entry of a lazy index, or in a range, up to the greatest lazy label


class Choice(NamedTuple):
    rule: Rule
    slots: int = 1
    first: int = 0  # of a range


LEAST, GREATEST = 0, 1


class Tally(NamedTuple):
    statistic: Statistic
    choice: Choice
    dtype: DType  # of the result
    bins: int = 0
    ends: tuple[int, ...] = ()  # LEAST, GREATEST, or both in that order
    with_places: bool = False  # of the first pixel, in C order, that has each extreme
    spreads_nan: bool = False  # to the minimum and the median; if not, NaN sorts last


def as_labels(index: NDArray[Any], dtype: DType) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The entries in the labels' dtype, and which of them a label can equal."""
    with np.errstate(invalid="ignore", over="ignore"):
        keys = index.astype(dtype)
        return keys, (keys == index) & ((keys.astype(index.dtype) == index) | (dtype.kind == "f"))


def require_pixels(is_found: bool) -> None:
    """For the extremes of a single group."""
    if not is_found:
        raise ValueError("no pixel is selected, so there is no least or greatest value")

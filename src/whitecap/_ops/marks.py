"""Selections whose size depends on the data: one pass marks items with a bit, another gathers them."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._backends import run
from .._core.arrays import Array, Shape
from .._core.peaks import WORD_BITS, Columns, Interval, Neighbourhood, share_words
from .._core.primitive import Primitive, Result
from .._interop import library_of

_INDEX, _REAL = np.dtype(np.int64), np.dtype(np.float64)


class Marks(NamedTuple):
    words: Array  # whole shares of them
    tallies: Array  # of each share
    total: int


class _Marking(Primitive[Any]):
    def __init__(self, name: str) -> None:
        self.name = name

    def result(self, shape: Shape, params: Any) -> list[Result]:
        count = math.prod(shape)
        words = share_words(count)
        shares = -(-count // (words * WORD_BITS))
        return [((shares, words), np.dtype(np.int32)), ((shares,), _INDEX)]

    def __call__(self, x: Array, params: Any) -> Marks:
        """Waits for the device, to learn the total."""
        words, tallies = run(self, (x,), params)
        return Marks(words, tallies, int(library_of(tallies).to_numpy(tallies).sum()))


class _Gathering(Primitive[Columns]):
    def __init__(self, name: str) -> None:
        self.name = name

    def result(self, shape: Shape, params: Columns) -> list[Result]:
        return [((length,), dtype) for length, dtype in zip(params.lengths, params.dtypes, strict=True)]


_MARK_PEAKS, _MARK_WITHIN, _MARK_EXTREMA = map(_Marking, ("mark_peaks", "mark_within", "mark_extrema"))
_LIST_PEAKS, _LIST_MARKED, _KEEP_MARKED = map(_Gathering, ("list_peaks", "list_marked", "keep_marked"))


def local_maxima(
    x: Array, heights: Interval, *, edges: bool = False, drops: bool = False
) -> tuple[Array, ...]:
    """Six columns, with a row for each peak within `heights`.

    They are its middle and its height; its first and last sample; and the drops from its middle to the
    samples on either side. A pair that is not asked for is empty.
    """
    marks = _MARK_PEAKS(x, heights)
    lengths = (marks.total,) * 2 + (marks.total * edges,) * 2 + (marks.total * drops,) * 2
    params = Columns(lengths, (_INDEX, _REAL, _INDEX, _INDEX, _REAL, _REAL))
    return run(_LIST_PEAKS, (x, marks.words, marks.tallies), params)


def rows_within(values: Array, interval: Interval, columns: Sequence[Array]) -> Sequence[Array]:
    """Columns of 8-byte items, at the rows whose value lies in the interval."""
    marks, library = _MARK_WITHIN(values, interval), library_of(values)
    if marks.total == values.shape[0]:
        return columns
    params = Columns((marks.total,) * len(columns), tuple(map(library.dtype, columns)))
    return run(_KEEP_MARKED, (marks.words, marks.tallies, *columns), params)


def extrema(x: Array, neighbourhood: Neighbourhood) -> tuple[Array, ...]:
    """The coordinates of the extrema of real data, in C order."""
    marks = _MARK_EXTREMA(x, neighbourhood)
    params = Columns((marks.total,) * x.ndim, (_INDEX,) * x.ndim, tuple(x.shape))
    return run(_LIST_MARKED, (marks.words, marks.tallies), params)

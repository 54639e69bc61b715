"""Statistics along the lines of any kind of array. For a median, Dask first needs each line in one chunk."""

import functools
from collections.abc import Iterable

import numpy as np

from .._backends import load
from .._core.arrays import Array, resized
from .._core.tallies import Choice, Rule, Statistic, Tally
from .._interop import library_of
from .chunkwise import on_lines, without_empty_chunks
from .lazy import is_lazy
from .tally import tally


def with_whole_lines(x: Array, axes: Iterable[int]) -> Array:
    """x, rechunked if its lines along these axes span chunks."""
    return load("dask.lines", "with_whole_lines")(x, axes) if is_lazy(x) else x


def statistic(name: str, x: Array, axis: int) -> Array:
    """`Library.statistic`, with the lines of a median joined by the same rule as others."""
    if name != "median" or not is_lazy(x):
        return library_of(x).statistic(name, x, axis)
    result = resized(x.shape, axis, 1), np.median(np.zeros(1, x.dtype)).dtype
    if (
        x.size == x.shape[axis] and x.numblocks[axis] > 1 and x.dtype.char not in "eFD"
    ):  # one line, of any length
        wanted = Tally(Statistic.MEDIAN, Choice(Rule.EVERYTHING), np.dtype(np.float64), spreads_nan=True)
        return tally(x, None, None, wanted).astype(result[1]).reshape(result[0])
    median = functools.partial(statistic, name, axis=axis)
    return on_lines(name, median, [without_empty_chunks(x)], [axis], result)

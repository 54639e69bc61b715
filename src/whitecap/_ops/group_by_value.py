"""The coordinates of an integer image's pixels, grouped by value and in C order."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._backends import load
from .._core.arrays import Array
from .._interop import NUMPY, library_of


def group_by_value(x: Array, ignored: int | None) -> tuple[NDArray[Any], list[list[Array]]]:
    """The values that occur, and for each axis, the coordinates of each value's pixels.

    x has at least one axis and one pixel. The host counts; a GPU sorts with its array library.
    """
    library = library_of(x)
    if library.backend == "dask":
        raise NotImplementedError("whitecap cannot group a Dask array by value; call .compute() first")
    if library.gpu(x) is None and library.backend != "cuda":
        values, cuts, table = load("cpu.members", "members_by_value")(library.to_numpy(x), ignored)
        coordinates = [library.adopt(row, x) for row in table]
    else:
        with library.working_on(x):
            values, cuts, coordinates = _by_sorting(x, ignored)
    return values, [_split(each, cuts)[: len(values)] for each in coordinates]


def _by_sorting(x: Array, ignored: int | None) -> tuple[NDArray[Any], list[int], list[Array]]:
    library = library_of(x)
    xp, dtype = library.xp, library.dtype(x)
    flat = xp.reshape(x, (-1,))
    if dtype.kind == "u" and dtype.itemsize > 1:  # torch can neither sort nor gather these
        flat = library.astype(flat, np.dtype(np.int32 if dtype.itemsize == 2 else np.int64))
    if ignored is None:
        pixels = xp.argsort(flat, stable=True)
    else:
        (kept,) = xp.nonzero(flat != np.array(ignored, dtype).astype(library.dtype(flat)).item())
        if not len(kept):
            return np.empty(0, dtype), [], [kept] * x.ndim
        pixels = kept[xp.argsort(flat[kept], stable=True)]
    ordered = flat[pixels]
    (changes,) = xp.nonzero(ordered[1:] != ordered[:-1])
    values = library.to_numpy(xp.concat([ordered[changes], ordered[-1:]])).astype(dtype)
    cuts, inner = (library.to_numpy(changes) + 1).tolist(), []
    for extent in x.shape[:0:-1]:
        inner.append(pixels % extent)
        pixels = pixels // extent
    return values, cuts, [pixels, *reversed(inner)]


def _split(line: Array, cuts: list[int]) -> list[Array]:
    """With many values, making these views takes most of the time, so each library's fastest way is used."""
    if library_of(line) is NUMPY:
        return [line[start:stop] for start, stop in itertools.pairwise([0, *cuts, None])]
    return line.tensor_split(cuts) if hasattr(line, "tensor_split") else np.split(line, cuts)

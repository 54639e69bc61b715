"""The coordinates of an integer image's pixels, sorted by value and then in C order."""

import numpy as np

from .._backends import load
from .._core.arrays import Array
from .._interop import library_of

_WORD = np.dtype(np.int64)


def group_by_value(x: Array, ignored: int | None) -> tuple[list[int], list[int], list[Array]]:
    """Values, the bounds of their groups, which may be empty, and the coordinates along each axis.

    x has at least one axis and one pixel. The host counts; a GPU sorts with its array library.
    """
    library = library_of(x)
    if library.backend == "dask":
        raise NotImplementedError("whitecap cannot group a Dask array by value; call .compute() first")
    if library.gpu(x) is None and library.backend != "cuda":
        values, bounds, table = load("cpu.members", "members_by_value")(library.to_numpy(x), ignored)
        return values, bounds, [library.adopt(row, x) for row in table]
    xp, dtype = library.xp, library.dtype(x)
    with library.working_on(x):
        flat = xp.reshape(x, (-1,))
        if dtype.kind == "u" and dtype.itemsize > 1:  # torch can neither sort nor gather these
            flat = library.astype(flat, np.dtype(np.int32) if dtype.itemsize == 2 else _WORD)
        if ignored is None:
            pixels = xp.argsort(flat, stable=True)
        else:
            (kept,) = xp.nonzero(flat != np.array(ignored, dtype).astype(library.dtype(flat)).item())
            pixels = kept[xp.argsort(flat[kept], stable=True)]
        if not len(pixels):
            return [], [0], [pixels] * x.ndim
        ordered = flat[pixels]
        (changes,) = xp.nonzero(ordered[1:] != ordered[:-1])
        bounds = [0, *(library.to_numpy(changes) + 1).tolist(), len(pixels)]
        values = library.to_numpy(xp.concat([ordered[changes], ordered[-1:]])).astype(dtype).tolist()
        coordinates = []
        for extent in x.shape[:0:-1]:
            coordinates.append(pixels % extent)
            pixels = pixels // extent
        return values, bounds, [pixels, *reversed(coordinates)]

"""The coordinates of an integer image's pixels, grouped by value and in C order."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._backends import load
from .._core.arrays import Array, Shape
from .._interop import NUMPY, library_of
from .any_library import is_on_gpu
from .lazy import is_lazy

Groups = dict[Any, tuple[Array, ...]]


def group_by_value(x: Array, ignored: int | None) -> Any:
    """For each value that occurs, in ascending order, its pixels' coordinates along each axis.

    The host counts; a GPU sorts with its array library.
    """
    library, shape = library_of(x), tuple(x.shape)
    if is_lazy(x):
        return load("dask.members", "by_value")(x, ignored, _by_sorting)
    if 0 in shape:
        return {}
    if not is_on_gpu(x):
        hosted = np.atleast_1d(library.to_numpy(x))
        values, cuts, table = load("cpu.members", "members_by_value")(hosted, ignored)
        return _groups(values, cuts, [library.adopt(row, x) for row in table[: x.ndim]])
    with library.working_on(x):
        return _by_sorting(library.xp.reshape(x, (-1,)), None, shape, ignored)


def _by_sorting(flat: Array, places: Array | None, shape: Shape, ignored: int | None = None) -> Groups:
    """`places` are the ascending flat indices of these values, if they are not all of the array."""
    library = library_of(flat)
    xp, dtype = library.xp, library.dtype(flat)
    if dtype.kind == "u" and dtype.itemsize > 1:  # torch can neither sort nor gather these
        flat = library.astype(flat, np.dtype(np.int32 if dtype.itemsize == 2 else np.int64))
    if ignored is not None:
        (places,) = xp.nonzero(flat != np.array(ignored, dtype).astype(library.dtype(flat)).item())
        flat = flat[places]
    if not len(flat):
        return {}
    order = xp.argsort(flat, stable=True)
    ordered, pixels = flat[order], order if places is None else places[order]
    (changes,) = xp.nonzero(ordered[1:] != ordered[:-1])
    values = library.to_numpy(xp.concat([ordered[changes], ordered[-1:]])).astype(dtype)
    cuts, inner = (library.to_numpy(changes) + 1).tolist(), []
    for extent in shape[:0:-1]:
        inner.append(pixels % extent)
        pixels = pixels // extent
    return _groups(values, cuts, [pixels, *reversed(inner)][: len(shape)])


def _groups(values: NDArray[Any], cuts: list[int], coordinates: list[Array]) -> Groups:
    along_axes = (_split(each, cuts)[: len(values)] for each in coordinates)
    groups = list(zip(*along_axes, strict=True)) if coordinates else [()] * len(values)
    return {values[place]: groups[place] for place in values.argsort().tolist()}


def _split(line: Array, cuts: list[int]) -> list[Array]:
    """With many values, making these views takes most of the time, so each library's fastest way is used."""
    if library_of(line) is NUMPY:
        return [line[start:stop] for start, stop in itertools.pairwise([0, *cuts, None])]
    return line.tensor_split(cuts) if hasattr(line, "tensor_split") else np.split(line, cuts)

"""Gives two arrays the same shape and chunks."""

import math

import dask.array
import numpy as np

from ..._core.arrays import Array, Shape
from ..._core.tiling import Chunks
from ..._interop import library_of


def chunked_alike(one: Array, other: Array) -> tuple[Array, Array]:
    """Along each axis, the array with the smaller chunks decides, unless it is broadcast there."""
    shape = np.broadcast_shapes(one.shape, other.shape)
    lazy = [each for each in (one, other) if isinstance(each, dask.array.Array)]
    wanted: list[Shape | str] = ["auto"] * len(shape)
    for each in sorted(lazy, key=lambda each: -math.prod(each.chunksize)):
        for axis in range(-each.ndim, 0):
            wanted[axis] = each.chunks[axis] if each.shape[axis] == shape[axis] else wanted[axis]
    chunks = dask.array.core.normalize_chunks(tuple(wanted), shape, dtype=np.result_type(float))
    return _cut(one, shape, chunks, lazy), _cut(other, shape, chunks, lazy)


def _cut(x: Array, shape: Shape, chunks: Chunks, lazy: list[Array]) -> Array:
    own = tuple(chunks[axis] if x.shape[axis] == shape[axis] else (1,) for axis in range(-x.ndim, 0))
    library = library_of(x)
    if library.backend == "cuda":
        x = dask.array.from_array(x, own, asarray=False)
    elif library.backend != "dask":
        if library.tracks_gradient(x):
            raise NotImplementedError("no gradient flows through Dask; detach the tensor first")
        if library.gpu(x) is not None:
            raise TypeError(f"a {library.name} array on a GPU cannot be cut into chunks; convert it to CuPy")
        x = dask.array.from_array(library.to_numpy(x), own)
        x = library_of(x).adopt(x, lazy[0]) if lazy else x
    x = x.rechunk(own)
    return x if x.shape == shape else dask.array.broadcast_to(x, shape, chunks)

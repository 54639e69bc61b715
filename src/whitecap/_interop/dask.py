"""Dask arrays, of NumPy or CuPy chunks."""

import math
from typing import Any

import dask.array
import numpy as np
from numpy.typing import NDArray

from .._core.arrays import Array, resized
from . import library_of
from .library import Library


def without_empty_chunks(x: Array) -> Array:
    """Dask's own array code fails on them, or goes wrong: in reversing, reducing and broadcasting."""
    chunks = tuple(tuple(filter(None, sizes)) or (0,) for sizes in x.chunks)
    return x if chunks == x.chunks else x.rechunk(chunks)


class _Dask(Library):
    name = "Dask"
    backend = "dask"
    namespace_module = "array_api_compat.dask.array"

    def accept(self, x: Any, name: str) -> Array:
        if any(math.isnan(length) for length in x.shape):
            raise ValueError(f"{name} has chunks of unknown size; call .compute_chunk_sizes() on it first")
        return without_empty_chunks(x)

    def is_writable(self, x: Array) -> bool:
        return False

    def to_numpy(self, x: Array) -> NDArray[Any]:
        raise NotImplementedError(
            f"the values of a Dask array of shape {x.shape} are needed at once, and whitecap computes "
            "nothing unasked; call .compute() on it first"
        )

    def adopt(self, small: Array, like: Array) -> Array:
        if isinstance(small, np.ndarray):
            small = dask.array.from_array(small, chunks=-1)
        if type(small._meta) is type(like._meta):
            return small
        meta = np.empty_like(like._meta, dtype=small.dtype, shape=(0,) * small.ndim)
        return small.map_blocks(_move_block, like._meta, meta=meta)

    def statistic(self, name: str, x: Array, axis: int) -> Array:
        """Not the median, which `_ops.whole_lines` finds."""
        x = without_empty_chunks(x)
        if name == "mean":
            return x.mean(axis=axis, keepdims=True)
        dtype = getattr(np, name)(np.zeros(1, x.dtype)).dtype
        chunks = (*x.chunks[:axis], (1,) * x.numblocks[axis], *x.chunks[axis + 1 :])
        meta = x._meta.astype(dtype)
        partial = x.map_blocks(_block_statistic, name, axis, chunks=chunks, meta=meta).rechunk({axis: -1})
        return partial.map_blocks(_block_statistic, name, axis, chunks=resized(chunks, axis, 1), meta=meta)


def _move_block(block: Array, like: Array) -> Array:
    return library_of(like).adopt(library_of(block).to_numpy(block), like)


def _block_statistic(block: Array, name: str, axis: int) -> Array:
    return library_of(block).statistic(name, block, axis)


DASK = _Dask()

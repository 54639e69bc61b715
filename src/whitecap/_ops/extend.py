"""Boundary modes as ordinary array code, which autograd and Dask can follow by themselves."""

import numpy as np

from .._core.arrays import Array, DType, cut, real_dtype, resized
from .._core.boundary import Boundary, boundary_terms
from .._interop import library_of
from .chunkwise import broadcast, without_empty_chunks


def constant_margin(x: Array, axis: int, count: int, fill: complex, dtype: DType) -> Array:
    """`count` samples of `fill` for every line of x."""
    value = library_of(x).adopt(np.full((1,) * x.ndim, fill, dtype), x)
    return broadcast(value, resized(tuple(x.shape), axis, count))


def margin(x: Array, axis: int, indices: range, boundary: Boundary) -> Array:
    """The samples at indices outside a floating-point x, in any mode but CONSTANT."""
    library, x = library_of(x), without_empty_chunks(x)
    xp, length = library.xp, x.shape[axis]
    terms = [boundary_terms(boundary, index, length) for index in indices]
    anchor, sign, other, push, drift = (np.array(column) for column in zip(*terms, strict=True))

    def along_axis(values: Array) -> Array:
        return library.adopt(values.reshape(resized((1,) * x.ndim, axis, -1)), x)

    def weighted(weights: Array, samples: Array) -> Array:
        product = along_axis(weights.astype(real_dtype(library.dtype(x)))) * samples
        return product if weights.all() else xp.where(along_axis(weights != 0), product, 0)

    anchors = x[(slice(None),) * axis + (anchor,)]
    samples = weighted(sign, anchors)
    if push.any():
        samples = samples + weighted(push, anchors - x[(slice(None),) * axis + (other,)])
    if drift.any():
        samples = samples + weighted(drift, cut(x, axis, -1, None) - cut(x, axis, 0, 1))
    return samples

"""A distance transform of a Dask array: one axis at a time, so that only whole lines must fit in memory."""

import functools
import math
from collections.abc import Iterable

import numpy as np

from .._backends import run
from .._core.arrays import Array, Shape
from .._core.distances import DistancePass
from .._core.primitive import Operands, Primitive, Result
from .._core.tiling import Chunks, Tiling, whole_lines
from .._interop import library_of
from .chunkwise import at_origins, without_empty_chunks

_REAL, _WHOLE = np.dtype(np.float64), np.dtype(np.int32)


def passes(
    x: Array, metric: str, axes: Iterable[int], spacings: tuple[float, ...], has_sources: bool
) -> tuple[Array, Array | None]:
    """The costs, and the flat index of each nearest feature. The axis that goes last breaks ties first."""
    costs, sources = x != 0, None
    dtype = np.dtype(np.int32 if math.prod(x.shape) < 2**31 else np.int64) if has_sources else None
    for axis in axes:
        params = DistancePass(metric, axis, spacings[axis], math.prod(x.shape[axis + 1 :]), dtype)
        found = run(_PASS, (costs, sources), params)
        cuts = {axis: x.chunks[axis]}  # or else the next pass would join whole planes
        costs = (found[0] if has_sources else found).rechunk(cuts)
        sources = found[1].rechunk(cuts) if has_sources else None
    return costs, sources


def lengths(costs: Array, spacings: tuple[float, ...], scale: float) -> Array:
    return at_origins("distances", functools.partial(_lengths, spacings, scale), [costs], _REAL)


def step_counts(costs: Array) -> Array:
    return at_origins("distances", _step_counts, [costs], _WHOLE)


def coordinates(sources: Array) -> list[Array]:
    shape = tuple(max(length, 1) for length in sources.shape)
    places = (sources // math.prod(shape[axis + 1 :]) % length for axis, length in enumerate(shape))
    return [each.astype(_WHOLE) for each in places]


def stacked(arrays: list[Array]) -> Array:
    """Dask's own `stack` fails on empty arrays."""
    library, like = library_of(arrays[0]), arrays[0]
    if 0 in like.shape:
        return library.adopt(np.empty((len(arrays), *like.shape), library.dtype(like)), like)
    return library.xp.stack(arrays)


def flipped(x: Array) -> Array:
    return library_of(x).xp.flip(without_empty_chunks(x), axis=tuple(range(x.ndim)))


def _has_no_feature(costs: Array) -> bool:
    """Of the whole array. Every cost is then infinite, so any one tells."""
    return costs.size > 0 and math.isinf(costs[(0,) * costs.ndim])


def _step_counts(origin: Shape, costs: Array) -> Array:
    library = library_of(costs)
    return library.astype(library.xp.full_like(costs, -1) if _has_no_feature(costs) else costs, _WHOLE)


def _lengths(spacings: tuple[float, ...], scale: float, origin: Shape, costs: Array) -> Array:
    library = library_of(costs)
    if not _has_no_feature(costs):
        roots = library.xp.sqrt(costs)
        roots *= scale
        return roots
    squares = library.xp.zeros_like(costs)
    for axis, places in enumerate(np.indices(costs.shape, sparse=True)):
        squares += library.adopt(((places + origin[axis] + (axis == 0)) * spacings[axis]) ** 2, costs)
    return library.xp.sqrt(squares)


class _Pass(Primitive[DistancePass]):
    name = "distance_pass"

    def result(self, shape: Shape, params: DistancePass) -> Result | list[Result]:
        return (shape, _REAL) if params.sources is None else [(shape, _REAL), (shape, params.sources)]

    def reach(self, operands: Operands, chunks: Chunks, params: DistancePass) -> Tiling | None:
        follows = {1: tuple(range(len(chunks)))}
        return whole_lines(chunks, [params.axis], operands[0].shape, params, follows=follows)


_PASS = _Pass()

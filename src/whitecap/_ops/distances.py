"""The distance to the nearest zero, and that zero's coordinates. A result that is not wanted is empty."""

import math

import numpy as np

from .._backends import run
from .._core.arrays import Array, Shape
from .._core.distances import Chamfer, Euclidean, Ties, long_axes, shared_spacing
from .._core.primitive import Operands, Primitive, Result
from .._interop import library_of
from .distance_steps import coordinates, flipped, lengths, passes, stacked, step_counts
from .lazy import is_lazy


def euclidean(x: Array, params: Euclidean) -> tuple[Array, Array]:
    return run(_EUCLIDEAN, (x,), params)


def chamfer(x: Array, params: Chamfer) -> tuple[Array, Array]:
    return run(_CHAMFER, (x,), params)


def _indices(shape: Shape, wanted: bool) -> Result:
    return (len(shape), *shape) if wanted else (0,), np.dtype(np.int32)


def _unwanted(x: Array, dtype: type = np.int32) -> Array:
    return library_of(x).adopt(np.empty(0, dtype), x)


class _Euclidean(Primitive[Euclidean]):
    name = "euclidean"

    def result(self, shape: Shape, params: Euclidean) -> list[Result]:
        return [(shape if params.distances else (0,), np.dtype(np.float64)), _indices(shape, params.indices)]

    def unfused(self, operands: Operands, params: Euclidean) -> tuple[Array, Array] | None:
        x = operands[0]
        if not is_lazy(x):
            return None
        xp, scale = library_of(x).xp, shared_spacing(x.shape, params.spacings)
        spacings = params.spacings if scale is None else (1.0,) * x.ndim
        costs, sources = passes(x, "euclidean", long_axes(x.shape), spacings, params.indices)
        factor = 1.0 if scale is None else scale
        distances = lengths(costs, params.spacings, factor) if params.distances else _unwanted(x, np.float64)
        if sources is None:
            return distances, _unwanted(x)
        first, *others = coordinates(sources)
        return distances, stacked([first - xp.isinf(costs), *others])


class _Chamfer(Primitive[Chamfer]):
    name = "chamfer"

    def result(self, shape: Shape, params: Chamfer) -> list[Result]:
        return [(shape, np.dtype(np.int32)), _indices(shape, params.ties is not None)]

    def unfused(self, operands: Operands, params: Chamfer) -> tuple[Array, Array] | None:
        x = operands[0]
        if not is_lazy(x):
            return None
        metric, axes = params.name(x.ndim), long_axes(x.shape)
        if metric is None:
            raise NotImplementedError(
                "on a Dask array the metric must be taxicab or chessboard, since only their distances can be "
                "found one axis at a time; call .compute() on it first"
            )
        if params.ties is None:
            return step_counts(passes(x, metric, axes, (1.0,) * x.ndim, False)[0]), _unwanted(x)
        if params.ties is not Ties.LAST or metric != "taxicab":
            raise NotImplementedError(
                "on a Dask array these indices cannot be found, since SciPy's choice among equally near "
                "zeros cannot be made one axis at a time; leave them out, or call .compute() on it first"
            )
        costs, sources = passes(flipped(x), metric, reversed(axes), (1.0,) * x.ndim, True)
        places = coordinates(math.prod(x.shape) - 1 - flipped(sources))
        return flipped(step_counts(costs)), stacked(places)


_EUCLIDEAN, _CHAMFER = _Euclidean(), _Chamfer()

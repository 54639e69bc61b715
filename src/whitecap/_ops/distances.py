"""The distance to the nearest zero, and that zero's coordinates. A result that is not wanted is empty."""

import numpy as np

from .._backends import run
from .._core.arrays import Array, Shape
from .._core.distances import Chamfer, Euclidean
from .._core.primitive import Primitive, Result


def euclidean(x: Array, params: Euclidean) -> tuple[Array, Array]:
    return run(_EUCLIDEAN, (x,), params)


def chamfer(x: Array, params: Chamfer) -> tuple[Array, Array]:
    return run(_CHAMFER, (x,), params)


def _indices(shape: Shape, wanted: bool) -> Result:
    return (len(shape), *shape) if wanted else (0,), np.dtype(np.int32)


class _Euclidean(Primitive[Euclidean]):
    name = "euclidean"

    def result(self, shape: Shape, params: Euclidean) -> list[Result]:
        return [(shape if params.distances else (0,), np.dtype(np.float64)), _indices(shape, params.indices)]


class _Chamfer(Primitive[Chamfer]):
    name = "chamfer"

    def result(self, shape: Shape, params: Chamfer) -> list[Result]:
        return [(shape, np.dtype(np.int32)), _indices(shape, params.ties is not None)]


_EUCLIDEAN, _CHAMFER = _Euclidean(), _Chamfer()

"""Filters along one axis after another, with neighbouring axes fused into one pass over memory."""

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Primitive
from .._core.separable import Separable


def separable(x: Array, params: Separable, into: Array | None = None) -> Array:
    """Terms add up in the result's own memory, so only a single term takes up the offer of `into`."""
    return run(_SEPARABLE, (x,), params, into if len(params.terms) == 1 else None)


class _Separable(Primitive[Separable]):
    name = "separable"

    def result(self, shape: Shape, params: Separable) -> tuple[Shape, DType]:
        return shape, params.dtype


_SEPARABLE = _Separable()

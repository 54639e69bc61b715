"""Filters along one axis after another, with neighbouring axes fused into one pass over memory."""

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.boundary import Boundary
from .._core.primitive import Operands, Primitive
from .._core.separable import Separable
from .._core.tiling import Chunks, Tiling, around, margin_of
from .._interop import library_of


def separable(x: Array, params: Separable, into: Array | None = None) -> Array:
    """Terms add up in the result's own memory, so only a single term takes up the offer of `into`."""
    return run(_SEPARABLE, (x,), params, into if len(params.terms) == 1 else None)


class _Separable(Primitive[Separable]):
    name = "separable"

    def result(self, shape: Shape, params: Separable) -> tuple[Shape, DType]:
        return shape, params.dtype

    def reach(self, operands: Operands, chunks: Chunks, params: Separable) -> Tiling | None:
        stored = library_of(operands[0]).dtype(operands[0])
        margins: list[int | None] = []
        wraps = []
        for axis in range(len(chunks)):
            terms = [[line for line in term if line.axis == axis] for term in params.terms]
            kinds = {line.boundary is Boundary.WRAP for term in terms for line in term}
            is_running = any(
                not line.packed_weights for term in terms for line in term
            ) and params.may_run_sums(stored)
            margin = max(sum(margin_of(line.size, line.centre) for line in term) for term in terms)
            margins.append(None if is_running or len(kinds) > 1 else margin)
            wraps.append(True in kinds)
        return around(chunks, margins, wraps, params)


_SEPARABLE = _Separable()

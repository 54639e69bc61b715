"""The angle from each complex sample to the next."""

from typing import NamedTuple

from .._backends import run
from .._core.arrays import Array, DType, Shape, cut, resized
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Span, Tiling, along, clipped, cut_where_complete
from .._interop import library_of


class Steps(NamedTuple):
    axis: int
    outputs: int
    dtype: DType  # of the angles


def phase_steps(x: Array, axis: int, dtype: DType, previous: Array | None = None) -> Array:
    """`angle(x[n + 1] * conj(x[n]))`, and 0 beside a zero. `previous` is the one sample just before x."""
    outputs = max(0, x.shape[axis] - (previous is None))
    return run(_PHASE_STEPS, (x, previous), Steps(axis, outputs, dtype))


class _PhaseSteps(Primitive[Steps]):
    name = "phase_steps"

    def result(self, shape: Shape, params: Steps) -> tuple[Shape, DType]:
        return resized(shape, params.axis, params.outputs), params.dtype

    def unfused(self, operands: Operands, params: Steps) -> Array | None:
        x, previous = operands
        if previous is None:
            return None
        return phase_steps(
            library_of(x).xp.concat([previous, x], axis=params.axis), params.axis, params.dtype
        )

    def gradient(self, index: int, grad: Array, operands: Operands, params: Steps) -> Array:
        x, axis = operands[0], params.axis
        xp = library_of(x).xp
        edge = xp.zeros_like(cut(xp.real(x), axis, 0, 1))
        pull = xp.concat([edge, grad], axis=axis) - xp.concat([grad, edge], axis=axis)
        return xp.where(x == 0, 0, 1j * pull / xp.conj(xp.where(x == 0, 1, x)))

    def reach(self, operands: Operands, chunks: Chunks, params: Steps) -> Tiling | None:
        """Each chunk yields the steps that end in it."""
        if operands[1] is not None:
            return None
        length = sum(chunks[params.axis])
        ranges = cut_where_complete(chunks[params.axis], params.outputs, lambda n: n - 1)
        spans = [
            Span(*clipped(a, b + 1, length), b - a, 0, params._replace(outputs=b - a)) for a, b in ranges
        ]
        return along(chunks, params.axis, spans)


_PHASE_STEPS = _PhaseSteps()

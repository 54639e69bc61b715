"""Recursive filtering."""

from .._backends import run
from .._core.arrays import Array, Shape
from .._core.cascade import Recursion, RoundTrip
from .._core.primitive import Operands, Primitive, Result
from .._core.tiling import Carry, Chunks, Span, Tiling, along, bounds, whole_lines


def recur(x: Array, params: Recursion, state: Array | None = None) -> tuple[Array, Array]:
    """The outputs and the final state. A state has the lines' shape and then one axis, section by section.

    `state` is in the dtype of `params`, and None means at rest. The run must have at least one step.
    """
    return run(_RECUR, (x, state), params)


def recur_both_ways(x: Array, params: RoundTrip, steady: Array) -> Array:
    """The outputs between the margins. Each run starts in the state `steady` times its first sample."""
    return run(_RECUR_BOTH_WAYS, (x, steady), params)


class _Recur(Primitive[Recursion]):
    name = "recur"

    def result(self, shape: Shape, params: Recursion) -> list[Result]:
        return [(shape, params.dtype), (params.state_shape(shape), params.dtype)]

    def reach(self, operands: Operands, chunks: Chunks, params: Recursion) -> Tiling | None:
        spans = [
            Span(first, stop, stop - first, 0, params)
            for first, stop in bounds(filter(None, chunks[params.axis]))
        ]
        lines = (*(axis for axis in range(len(chunks)) if axis != params.axis), None)
        return along(chunks, params.axis, spans, follows={1: lines}, carry=Carry(params.axis, params.reverse))


class _RecurBothWays(Primitive[RoundTrip]):
    name = "recur_both_ways"

    def result(self, shape: Shape, params: RoundTrip) -> Result:
        return shape, params.forward.dtype

    def reach(self, operands: Operands, chunks: Chunks, params: RoundTrip) -> Tiling | None:
        return whole_lines(chunks, [params.forward.axis], operands[0].shape, params)


_RECUR, _RECUR_BOTH_WAYS = _Recur(), _RecurBothWays()

"""Recursive filtering."""

from .._backends import run
from .._core.arrays import Array, Shape, cut, operand_dtype
from .._core.cascade import Recursion, RoundTrip
from .._core.primitive import Operands, Primitive, Result
from .._core.tiling import Carry, Chunks, Span, Tiling, along, bounds, whole_lines
from .._core.transition import transition_of
from .._interop import library_of
from .extend import margin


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
        carry = Carry(params.axis, params.reverse, lambda: transition_of(params.cascade).memory)
        return along(chunks, params.axis, spans, follows={1: lines}, carry=carry)


class _RecurBothWays(Primitive[RoundTrip]):
    name = "recur_both_ways"

    def result(self, shape: Shape, params: RoundTrip) -> Result:
        return shape, params.forward.dtype

    def unfused(self, operands: Operands, params: RoundTrip) -> Array:
        """The margins are runs of their own, which saves joining them to the line."""
        (x, steady), (forward, boundary, count) = operands, params
        library, axis, backward = library_of(x), forward.axis, forward._replace(reverse=True)
        length = x.shape[axis]

        def settled(samples: Array, place: int) -> Array:
            first = library.astype(cut(samples, axis, place, place + 1), forward.dtype)
            return library.xp.moveaxis(first, axis, -1) * library.adopt(steady, x)

        if not count:
            y = recur(x, forward, settled(x, 0))[0]
            return recur(y, backward, settled(y, length - 1))[0]
        floating = library.astype(x, operand_dtype(library.dtype(x), forward.dtype))
        before = margin(floating, axis, range(-count, 0), boundary)
        y, state = recur(x, forward, recur(before, forward, settled(before, 0))[1])
        beyond = recur(margin(floating, axis, range(length, length + count), boundary), forward, state)[0]
        return recur(y, backward, recur(beyond, backward, settled(beyond, count - 1))[1])[0]

    def reach(self, operands: Operands, chunks: Chunks, params: RoundTrip) -> Tiling | None:
        return whole_lines(chunks, [params.forward.axis], operands[0].shape, params, prefers_unfused=True)


_RECUR, _RECUR_BOTH_WAYS = _Recur(), _RecurBothWays()

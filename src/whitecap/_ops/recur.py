"""Recursive filtering."""

from .._backends import run
from .._core.arrays import Array, DType, Shape, cut, operand_dtype
from .._core.cascade import Cascade, Course, Recursion, RoundTrip, TrainedCascade, full_rows
from .._core.primitive import Operands, Primitive, Result
from .._core.tiling import Carry, Chunks, Span, Tiling, along, bounds, whole_lines
from .._core.transition import transition_of
from .._interop import library_of
from .extend import margin
from .recur_outputs import recur_outputs, section_by_section


def recur(
    x: Array,
    cascade: Cascade | TrainedCascade,
    axis: int,
    dtype: DType,
    state: Array | None = None,
    reverse: bool = False,
    resumes: bool = False,
) -> tuple[Array, Array]:
    """The outputs and the final state. A state has the lines' shape and then one axis, section by section.

    `state` is in `dtype`, and None means at rest. The run must have at least one step. See `Recursion`.
    """
    if isinstance(cascade, Cascade):
        return run(_RECUR, (x, state), Recursion(cascade, axis, dtype, reverse, resumes))
    return _with_gradients(x, cascade.rows, Course(axis, dtype, reverse), state, resumes)


def _with_gradients(
    x: Array, rows: Array, course: Course, state: Array | None, resumes: bool
) -> tuple[Array, Array]:
    if resumes:
        return section_by_section(x, rows, course, state, resumes)
    return recur_outputs(x, rows, course, state), None


def recur_both_ways(x: Array, params: RoundTrip, steady: Array) -> Array:
    """The outputs between the margins. Each run starts in the state `steady` times its first sample."""
    return run(_RECUR_BOTH_WAYS, (x, steady), params)


class _Recur(Primitive[Recursion]):
    name = "recur"

    def result(self, shape: Shape, params: Recursion) -> list[Result]:
        return [(shape, params.dtype), (params.state_shape(shape), params.dtype)]

    def unfused(self, operands: Operands, params: Recursion) -> tuple[Array, Array]:
        (x, state), course = operands, Course(params.axis, params.dtype, params.reverse)
        return _with_gradients(x, full_rows(params.cascade), course, state, params.resumes)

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
        (x, steady), ((cascade, axis, dtype, *_), boundary, count) = operands, params
        library, length = library_of(x), x.shape[axis]

        def one_way(samples: Array, state: Array, reverse: bool) -> tuple[Array, Array]:
            return recur(samples, cascade, axis, dtype, state, reverse, resumes=True)

        def settled(samples: Array, place: int) -> Array:
            first = library.astype(cut(samples, axis, place, place + 1), dtype)
            return library.xp.moveaxis(first, axis, -1) * library.adopt(steady, x)

        if not count:
            y = one_way(x, settled(x, 0), False)[0]
            return one_way(y, settled(y, length - 1), True)[0]
        floating = library.astype(x, operand_dtype(library.dtype(x), dtype))
        before = margin(floating, axis, range(-count, 0), boundary)
        y, state = one_way(x, one_way(before, settled(before, 0), False)[1], False)
        beyond = one_way(margin(floating, axis, range(length, length + count), boundary), state, False)[0]
        return one_way(y, one_way(beyond, settled(beyond, count - 1), True)[1], True)[0]

    def reach(self, operands: Operands, chunks: Chunks, params: RoundTrip) -> Tiling | None:
        return whole_lines(chunks, [params.forward.axis], operands[0].shape, params, prefers_unfused=True)


_RECUR, _RECUR_BOTH_WAYS = _Recur(), _RecurBothWays()

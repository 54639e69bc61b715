"""Polyphase FIR filtering, and the lag products that are its gradient for the taps."""

from .._backends import run
from .._core.arrays import Array, DType, Shape, operand_dtype, resized
from .._core.boundary import Boundary
from .._core.polyphase import Polyphase
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Span, Tiling, along, covering, cut_where_complete
from .._interop import library_of
from .extend import constant_margin, margin


def upfirdn(
    x: Array, taps: Array, params: Polyphase, *, level: Array | None = None, history: Array | None = None
) -> Array:
    """The sum that `Polyphase` describes, for taps already in the result's precision.

    A CONSTANT boundary allows one of two extras. `level`, shaped like x with one sample a line, is taken off
    x before filtering and added back afterwards. `history`, of x's dtype, holds the samples just before x.
    """
    return run(_UPFIRDN, (x, taps, level, history), params)


def lag_products(x: Array, y: Array, params: Polyphase) -> Array:
    """For each tap, the sum of `conj(x[j]) * y[m]` over every line and every pair that the tap joins.

    y has the dtype of `params`, and x is zero outside its ends.
    """
    return run(_LAG_PRODUCTS, (x, y), params)


def _transposed(y: Array, taps: Array, params: Polyphase, length: int) -> Array:
    """The transpose of `upfirdn`, onto lines of `length` samples: rates swapped and taps reversed."""
    start = params.tap_count - 1 - params.start
    swapped = params._replace(up=params.down, down=params.up, start=start, outputs=length)
    return upfirdn(y, library_of(taps).xp.flip(taps, axis=0), swapped)


class _Upfirdn(Primitive[Polyphase]):
    name = "upfirdn"

    def result(self, shape: Shape, params: Polyphase) -> tuple[Shape, DType]:
        return resized(shape, params.axis, params.outputs), params.dtype

    def gradient(self, index: int, grad: Array, operands: Operands, params: Polyphase) -> Array:
        x, taps = operands[:2]
        if index == 0:
            return _transposed(grad, taps.conj(), params, x.shape[params.axis])
        return lag_products(x, grad, params)

    def unfused(self, operands: Operands, params: Polyphase) -> Array | None:
        x, taps, level, history = operands
        if level is None and history is None and params.is_zero_outside:
            return None
        library, axis, length = library_of(x), params.axis, x.shape[params.axis]
        plain = params._replace(boundary=Boundary.CONSTANT, fill=0)
        dtype = operand_dtype(library.dtype(x), params.dtype)
        if level is not None:
            return upfirdn(library.astype(x, dtype) - level, taps, plain) + level

        def outside(indices: range) -> list[Array]:
            if not indices:
                return []
            if params.boundary is Boundary.CONSTANT:
                return [constant_margin(x, axis, len(indices), params.fill, dtype)]
            return [margin(x, axis, indices, params.boundary)]

        if history is None:
            x = library.astype(x, dtype)
            first, stop = params.window(0, params.outputs)
            parts, before = [*outside(range(first, 0)), x, *outside(range(length, stop))], max(0, -first)
        else:
            parts, before = [history, x], history.shape[axis]
        extended = library.xp.concat(parts, axis=axis)
        return upfirdn(extended, taps, plain._replace(start=params.start + before * params.up))

    def reach(self, operands: Operands, chunks: Chunks, params: Polyphase) -> Tiling | None:
        """Each chunk yields the outputs that it completes; the last one also yields the tail."""
        _, _, level, history = operands
        if history is not None or params.boundary is Boundary.LINE:
            return None
        length, spans = sum(chunks[params.axis]), []
        for first, stop in cut_where_complete(chunks[params.axis], params.outputs, params.outputs_before):
            oldest, end = covering(*params.window(first, stop), length, params.boundary)
            start = params.start + first * params.down - oldest * params.up
            spans.append(
                Span(oldest, end, stop - first, 0, params._replace(start=start, outputs=stop - first))
            )
        return along(
            chunks, params.axis, spans, follows={} if level is None else {2: tuple(range(len(chunks)))}
        )


class _LagProducts(Primitive[Polyphase]):
    name = "lag_products"

    def result(self, shape: Shape, params: Polyphase) -> tuple[Shape, DType]:
        return (params.tap_count,), params.dtype

    def gradient(self, index: int, grad: Array, operands: Operands, params: Polyphase) -> Array:
        x, y = operands
        if index == 0:
            return _transposed(y, grad.conj(), params, x.shape[params.axis])
        return upfirdn(x, grad, params)


_UPFIRDN = _Upfirdn()
_LAG_PRODUCTS = _LagProducts()

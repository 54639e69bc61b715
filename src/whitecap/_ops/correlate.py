"""Direct correlation in any rank, for floating-point numbers and for exact integers."""

import functools
import math

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.boundary import Boundary
from .._core.polyphase import Polyphase
from .._core.primitive import Operands, Primitive
from .._core.stencil import Stencil
from .._core.tiling import Chunks, Span, Tiling, under_taps
from .._interop import library_of
from .chunkwise import without_empty_chunks
from .fold import add_margin, folded, margins_of
from .upfirdn import upfirdn

# The CPU's `upfirdn` transposes the samples, which pays only on this scale.
_LONG_FILTER, _MANY_OUTPUTS = 40, 2**14


def correlate(x: Array, taps: Array, params: Stencil, into: Array | None = None) -> Array:
    """The sum that `Stencil` describes, for operands that are not empty and taps in the result's precision.

    The result is neither boolean nor of half precision. An integer result may have taps that are floats.
    """
    library = library_of(x)
    line = None
    if library.gpu(x) is None:
        line = _as_polyphase(x.shape, library.dtype(x), taps.shape, params)
    if line is None:
        return run(_CORRELATE, (x, taps), params, into)
    taps = without_empty_chunks(taps)
    taps = taps if taps.ndim == 1 else taps.reshape(-1)
    return upfirdn(x, taps if params.flipped else library_of(taps).xp.flip(taps, axis=0), line)


@functools.lru_cache(maxsize=512)
def _as_polyphase(shape: Shape, stored: DType, tap_shape: Shape, p: Stencil) -> Polyphase | None:
    """A filter along one axis for `upfirdn`, if that is quicker at it."""
    extents = enumerate(zip(tap_shape, p.origin, p.outputs, shape, strict=True))
    filtered = [axis for axis, (count, first, n, length) in extents if count > 1 or first or n != length]
    if len(filtered) > 1 or p.dtype.char not in "fdFD" or p.skips_zeros or p.ordered:
        return None
    axis, outputs = max(filtered, default=0), math.prod(p.outputs)
    count = tap_shape[axis]
    is_long = axis == len(shape) - 1 and count >= _LONG_FILTER
    if not (is_long or stored.kind == "c") or outputs < _MANY_OUTPUTS:
        return None
    return Polyphase(
        1, 1, p.origin[axis] + count - 1, p.outputs[axis], count, axis, p.dtype, p.boundary, p.fill
    )


class _Correlate(Primitive[Stencil]):
    name = "correlate"

    def result(self, shape: Shape, params: Stencil) -> tuple[Shape, DType]:
        return params.outputs, params.dtype

    def gradient(self, index: int, grad: Array, operands: Operands, params: Stencil) -> Array:
        x, taps = operands
        if index == 0:
            return _transposed(grad, taps.conj(), tuple(x.shape), params)
        lagged = params._replace(
            outputs=tuple(taps.shape), flipped=False, fill=params.fill.conjugate(), skips_zeros=False
        )
        if (library := library_of(x)).gpu(x) is None:  # where each sum over the whole array is a serial one
            lagged = lagged._replace(dtype=np.promote_types(params.dtype, np.float64))
            grad = library.astype(grad, np.promote_types(library.dtype(grad), np.float64))
        lags = correlate(x.conj(), grad, lagged)
        return library_of(lags).xp.flip(lags) if params.flipped else lags

    def reach(self, operands: Operands, chunks: Chunks, params: Stencil) -> Tiling | None:
        axes = zip(chunks, params.origin, operands[1].shape, params.outputs, strict=True)

        def params_of(tile: tuple[Span, ...]) -> Stencil:
            return params._replace(
                origin=tuple(s.detail for s in tile), outputs=tuple(s.outputs for s in tile)
            )

        return Tiling(tuple(under_taps(*each, params.boundary) for each in axes), params_of)


def _transposed(y: Array, taps: Array, shape: Shape, params: Stencil) -> Array:
    """The taps turned around, over the array and then over each margin alone, so that nothing is padded."""
    back = params._replace(flipped=not params.flipped, boundary=Boundary.CONSTANT, fill=0)
    windows = list(zip(params.origin, taps.shape, strict=True))

    def over(*box: range, boundary: Boundary = Boundary.CONSTANT) -> Array:
        origin = tuple(side.start + 1 - n - first for side, (first, n) in zip(box, windows, strict=True))
        outputs = tuple(side.stop - side.start for side in box)
        return correlate(y, taps, back._replace(origin=origin, outputs=outputs, boundary=boundary))

    inside, boundary = list(map(range, shape)), params.boundary
    if boundary is Boundary.CONSTANT or (boundary is Boundary.WRAP and params.outputs == shape):
        return over(*inside, boundary=boundary)
    reached = [
        range(min(first, 0), max(first + outputs + n - 1, length))
        for (first, n), outputs, length in zip(windows, params.outputs, shape, strict=True)
    ]
    total = over(*inside)
    for axis, length in enumerate(shape):
        for margin in margins_of(reached[axis], length):
            slab = over(*inside[:axis], margin, *reached[axis + 1 :])  # with its corners on the later axes
            for later in range(axis + 1, len(shape)):
                slab = folded(slab, later, reached[later].start, shape[later], boundary)
            add_margin(total, slab, axis, margin.start, boundary)
    return total


_CORRELATE = _Correlate()

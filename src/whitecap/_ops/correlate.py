"""Direct correlation in any rank, for floating-point numbers and for exact integers."""

import functools
import math

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape, operand_dtype
from .._core.boundary import Boundary, boundary_terms
from .._core.polyphase import Polyphase
from .._core.primitive import Operands, Primitive
from .._core.stencil import Stencil
from .._core.tiling import Chunks, Span, Tiling, under_taps
from .._interop import library_of
from .chunkwise import without_empty_chunks
from .extend import constant_margin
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
            origin = tuple(1 - count - first for count, first in zip(taps.shape, params.origin, strict=True))
            back = params._replace(origin=origin, outputs=tuple(x.shape), flipped=not params.flipped)
            return correlate(grad, taps.conj(), back)
        lagged = params._replace(outputs=tuple(taps.shape), flipped=False, skips_zeros=False)
        lags = correlate(x.conj(), grad, lagged)
        return library_of(lags).xp.flip(lags) if params.flipped else lags

    def unfused(self, operands: Operands, params: Stencil) -> Array | None:
        x, taps = operands
        if params.is_zero_outside:
            return None
        library = library_of(x)
        x = library.astype(x, operand_dtype(library.dtype(x), params.dtype))
        for axis, first in enumerate(params.origin):
            x = _extended(x, axis, first, first + params.outputs[axis] + taps.shape[axis] - 1, params)
        origin = tuple(max(first, 0) for first in params.origin)
        return correlate(x, taps, params._replace(origin=origin, boundary=Boundary.CONSTANT, fill=0))

    def reach(self, operands: Operands, chunks: Chunks, params: Stencil) -> Tiling | None:
        axes = zip(chunks, params.origin, operands[1].shape, params.outputs, strict=True)

        def params_of(tile: tuple[Span, ...]) -> Stencil:
            return params._replace(
                origin=tuple(s.detail for s in tile), outputs=tuple(s.outputs for s in tile)
            )

        return Tiling(tuple(under_taps(*each, params.boundary) for each in axes), params_of)


def _extended(x: Array, axis: int, first: int, stop: int, params: Stencil) -> Array:
    library, length = library_of(x), x.shape[axis]

    def outside(indices: range) -> list[Array]:
        if not indices:
            return []
        if params.boundary is Boundary.CONSTANT:
            return [constant_margin(x, axis, len(indices), params.fill, library.dtype(x))]
        sources = np.array([boundary_terms(params.boundary, index, length)[0] for index in indices])
        return [x[(slice(None),) * axis + (sources,)]]

    return library.xp.concat([*outside(range(first, 0)), x, *outside(range(length, stop))], axis=axis)


_CORRELATE = _Correlate()

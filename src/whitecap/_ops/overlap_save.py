"""Convolution along one axis with a much shorter filter, block by block through the FFT."""

import math

from .._backends import run
from .._core.arrays import Array, DType, Shape, resized
from .._core.boundary import Boundary
from .._core.overlap import Overlap
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Tiling, along, under_taps
from .._interop import library_of
from .frame import frames, stretch
from .transforms import transformed


def overlap_save(x: Array, taps: Array, params: Overlap) -> Array:
    """The stretch that `Overlap` describes, for taps already in the result's precision.

    The taps have x's rank, and either one line or one for each of x's.
    """
    return run(_OVERLAP_SAVE, (x, taps), params)


class _OverlapSave(Primitive[Overlap]):
    name = "overlap_save"

    def result(self, shape: Shape, params: Overlap) -> tuple[Shape, DType]:
        return resized(shape, params.axis, params.outputs), params.dtype

    def gradient(self, index: int, grad: Array, operands: Operands, params: Overlap) -> Array:
        (x, taps), axis = operands, params.axis
        if index == 1:
            return lagged_sums(x, grad, tuple(taps.shape), params)
        start = params.tap_count - 1 - params.start
        early = max(-start, 0)
        turned = params._replace(start=start + early, outputs=x.shape[axis])
        padded = stretch(grad, axis, -early, params.outputs)
        return overlap_save(padded, library_of(taps).xp.flip(taps.conj(), axis=axis), turned)

    def reach(self, operands: Operands, chunks: Chunks, params: Overlap) -> Tiling | None:
        reached = under_taps(
            chunks[params.axis],
            params.start - params.tap_count + 1,
            params.tap_count,
            params.outputs,
            Boundary.CONSTANT,
            least=params.tap_count,
        )
        spans = [
            span._replace(
                detail=params._replace(start=span.detail + params.tap_count - 1, outputs=span.outputs)
            )
            for span in reached
        ]
        lines = tuple(None if axis == params.axis else axis for axis in range(len(chunks)))
        is_shared = math.prod(operands[1].shape) == params.tap_count
        return along(chunks, params.axis, spans, follows={} if is_shared else {1: lines})


def lagged_sums(x: Array, y: Array, shape: Shape, params: Overlap) -> Array:
    """For each tap, the sum of `conj(x) * y` over the pairs that it joins. Blocks add up as spectra."""
    library, wrapped, last = library_of(x), params.tap_count - 1, x.ndim - 1
    xp, size = library.xp, params.cheapest_size(params.sizes_between(2, 32 * params.tap_count))
    hop = size - wrapped
    covered = -(-params.outputs // hop) * hop
    x, y = (xp.moveaxis(library.astype(each, params.dtype), params.axis, -1) for each in (x, y))
    samples = frames(stretch(x, last, params.start - wrapped, params.start + covered), last, size, hop)
    weights = xp.reshape(stretch(y, last, 0, covered), (*y.shape[:-1], covered // hop, hop))
    forward, inverse = ("fft", "ifft") if params.dtype.kind == "c" else ("rfft", "irfft")
    products = transformed(forward, samples, n=size) * xp.conj(transformed(forward, weights, n=size))
    summed = tuple(range(last + 1)) if math.prod(shape) == params.tap_count else last
    lags = transformed(inverse, xp.sum(products, axis=summed, keepdims=True)[..., 0, :], n=size)
    return xp.moveaxis(xp.conj(xp.flip(lags[..., : params.tap_count], axis=-1)), -1, params.axis)


_OVERLAP_SAVE = _OverlapSave()

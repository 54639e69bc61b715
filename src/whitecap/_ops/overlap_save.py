"""Convolution along one axis with a much shorter filter, block by block through the FFT."""

import math

from .._backends import run
from .._core.arrays import Array, DType, Shape, cut, operand_dtype, resized
from .._core.boundary import Boundary
from .._core.overlap import Overlap
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Tiling, along, under_taps
from .._interop import library_of
from .frame import frames, stretch
from .whole_lines import transformed


def overlap_save(x: Array, taps: Array, params: Overlap) -> Array:
    """The stretch that `Overlap` describes, for taps already in the result's precision.

    The taps have x's rank, and either one line or one for each of x's.
    """
    return run(_OVERLAP_SAVE, (x, taps), params)


class _OverlapSave(Primitive[Overlap]):
    name = "overlap_save"

    def result(self, shape: Shape, params: Overlap) -> tuple[Shape, DType]:
        return resized(shape, params.axis, params.outputs), params.dtype

    def unfused(self, operands: Operands, params: Overlap) -> Array:
        x, taps = operands
        library, wrapped = library_of(x), params.tap_count - 1
        xp, last = library.xp, x.ndim - 1
        x = xp.moveaxis(library.astype(x, operand_dtype(library.dtype(x), params.dtype)), params.axis, -1)
        taps = xp.moveaxis(taps if library_of(taps) is library else library.adopt(taps, x), params.axis, -1)
        size = params.cheapest_size(params.sizes_between(2, 32 * params.tap_count))
        hop, first = size - wrapped, params.start - wrapped
        blocks = frames(
            stretch(x, last, first, params.start + -(-params.outputs // hop) * hop), last, size, hop
        )
        forward, inverse = ("fft", "ifft") if params.dtype.kind == "c" else ("rfft", "irfft")
        product = transformed(forward, blocks, -1, size) * transformed(forward, taps, -1, size)[..., None, :]
        joined = xp.reshape(transformed(inverse, product, -1, size)[..., wrapped:], (*x.shape[:-1], -1))
        return library.astype(
            xp.moveaxis(cut(joined, last, 0, params.outputs), -1, params.axis), params.dtype
        )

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


_OVERLAP_SAVE = _OverlapSave()

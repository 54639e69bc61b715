"""A filter bank's polyphase sums and its FFT in one primitive."""

from collections.abc import Sequence

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.channels import Channels
from .._core.overlap import Overlap
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Span, Tiling, along, clipped, cut_where_complete
from .._interop import library_of
from .frame import stretch
from .overlap_save import lagged_sums, overlap_save


def channelize(x: Array, taps: Array, params: Channels, history: Array | None = None) -> Array:
    """The sums that `Channels` describes, along the last axis, as a view shaped (..., channels, rows).

    The taps are in the result's precision. `history`, of x's dtype, holds the samples just before x.
    """
    shape = (*x.shape[:-1], params.rows, params.width)
    if 0 in shape:  # Dask cannot reshape an empty array
        return library_of(x).adopt(np.empty(shape, params.dtype), x).swapaxes(-1, -2)
    return run(_CHANNELIZE, (x, taps, history), params).reshape(shape).swapaxes(-1, -2)


class _Channelize(Primitive[Channels]):
    """Its result holds one row after another along the last axis, so it has the rank of its input."""

    name = "channelize"

    def result(self, shape: Shape, params: Channels) -> tuple[Shape, DType]:
        return (*shape[:-1], params.rows * params.width), params.dtype

    def unfused(self, operands: Operands, params: Channels) -> Array | None:
        x, taps, history = operands
        if history is None:
            return None
        joined = library_of(x).xp.concat([history, x], axis=-1)
        return run(self, (joined, taps, None), params._replace(start=params.start + history.shape[-1]))

    def gradients(
        self, wanted: Sequence[bool], grad: Array, operands: Operands, result: Array, params: Channels
    ) -> Sequence[Array | None]:
        """Before the FFT, each column of the rows of samples has passed through a filter of its own."""
        x, taps, _ = operands
        library, last, width, depth = library_of(grad), grad.ndim - 1, params.width, params.depth
        xp, outer = library.xp, tuple(x.shape[:-1])
        spectra = xp.reshape(grad, (*outer, params.rows, width))
        sums = xp.roll(library.fft("ifft", spectra, axis=-1, norm="forward"), -1, axis=-1)
        (first, stop), banks = params.window(0, params.rows), (*outer, depth, width)
        to_x = to_taps = None
        if wanted[0]:
            turned = xp.conj(xp.flip(stretch(library.adopt(taps, grad), 0, 0, depth * width), axis=0))
            full = Overlap(last, 0, params.rows + depth - 1, depth, params.dtype)
            rows = overlap_save(sums, xp.broadcast_to(xp.reshape(turned, (depth, width)), banks), full)
            to_x = stretch(xp.reshape(rows, (*outer, -1)), last, -first, x.shape[-1] - first)
        if wanted[1]:
            rows = xp.reshape(stretch(x, last, first, stop), (*outer, -1, width))
            lags = lagged_sums(rows, sums, banks, Overlap(last, depth - 1, params.rows, depth, params.dtype))
            to_taps = xp.sum(xp.reshape(xp.flip(lags, axis=-1), (-1, depth * width)), axis=0)[
                : params.tap_count
            ]
        return to_x, to_taps, None

    def reach(self, operands: Operands, chunks: Chunks, params: Channels) -> Tiling | None:
        """Each chunk yields the rows that it completes."""
        if operands[2] is not None:
            return None
        length, spans = sum(chunks[-1]), []
        for first, stop in cut_where_complete(
            chunks[-1], params.rows, lambda n: (n - params.start) // params.width
        ):
            oldest, end = clipped(*params.window(first, stop), length)
            local = params._replace(start=params.start + first * params.width - oldest, rows=stop - first)
            spans.append(Span(oldest, end, local.rows * params.width, 0, local))
        return along(chunks, len(chunks) - 1, spans)


_CHANNELIZE = _Channelize()

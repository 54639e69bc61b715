"""Framing, detrending, the window, the FFT and the power in one primitive."""

from typing import Any

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape, operand_dtype
from .._core.primitive import Operands, Primitive
from .._core.segments import Output, Segments, Trend, complex_dtype
from .._core.tiling import Chunks, Span, Tiling, along, clipped, cut_where_complete
from .._interop import library_of
from .frame import frames, stretch
from .whole_lines import transformed


def segment_spectra(x: Array, y: Array | None, window: Array | None, params: Segments) -> Array:
    """Shaped (..., segments, bins), or (..., bins) for a mean.

    y, for MEAN_CROSS alone, is of x's kind and has as many lines. The window is real, in the precision of
    `params`, and padded to their size; None is a flat one.
    """
    return run(_SEGMENT_SPECTRA, (x, y, window), params)


def segments_of(x: Array, params: Segments) -> Array:
    """The detrended segments, shaped (..., segments, length), as array code."""
    library, axis = library_of(x), x.ndim - 1
    xp = library.xp
    covered = stretch(x, axis, *params.window(0, params.total))
    covered = library.astype(covered, operand_dtype(library.dtype(x), complex_dtype(params.real)))
    segments = frames(covered, axis, params.length, params.hop)
    if params.trend is not Trend.NONE:
        segments = segments - xp.mean(segments, axis=-1, keepdims=True)
    if params.trend is Trend.SLOPE:
        ramp = library.adopt((np.arange(params.length) - (params.length - 1) / 2).astype(params.real), x)
        segments = segments - ramp * (
            params.trend_weights[1] * xp.sum(ramp * segments, axis=-1, keepdims=True)
        )
    return segments


def doubled(powers: Array, params: Segments) -> Array:
    """One-sided powers with their negative frequencies' share."""
    if not params.one_sided:
        return powers
    weights = np.ones(params.bins, params.real)
    weights[1 : params.doubled_below] = 2
    return powers * library_of(powers).adopt(weights, powers)


class _SegmentSpectra(Primitive[Segments]):
    name = "segment_spectra"

    def result(self, shape: Shape, params: Segments) -> tuple[Shape, DType]:
        return params.result_shape(shape), params.dtype

    def unfused(self, operands: Operands, params: Segments) -> Array:
        x, y, window = operands
        library = library_of(x)
        xp = library.xp

        def spectra_of(signal: Array) -> Array:
            segments = segments_of(signal, params)
            if window is not None:
                taper = window[: params.length]
                segments = segments * (library.adopt(taper, x) if type(taper) is np.ndarray else taper)
            return transformed("rfft" if params.one_sided else "fft", segments, -1, params.size)

        values = spectra_of(x)
        if params.output is Output.MAGNITUDES:
            values = xp.abs(values)
        elif params.output.is_squared:
            values = (
                xp.real(values) ** 2 + xp.imag(values) ** 2 if y is None else xp.conj(values) * spectra_of(y)
            )
            values = doubled(xp.mean(values, axis=-2) if params.output.is_mean else values, params)
        return library.astype(params.scale * values, params.dtype)

    def reach(self, operands: Operands, chunks: Chunks, params: Segments) -> Tiling | None:
        """Each chunk yields the segments that it completes, or their share of the mean."""
        x, y, _ = operands
        if y is not None and y.shape != x.shape:
            return None
        return segment_tiling(chunks, params, follows={} if y is None else {1: tuple(range(x.ndim))})


def segment_tiling(chunks: Chunks, params: Segments, whole: tuple[int, ...] = (), **more: Any) -> Tiling:
    last = len(chunks) - 1
    whole += (last,) if params.total == 1 else ()  # a periodogram
    is_mean, length, spans = params.output.is_mean, sum(chunks[-1]), []
    first_end = params.origin + params.length
    for first, stop in cut_where_complete(
        chunks[-1], params.total, lambda n: (n - first_end) // params.hop + 1
    ):
        begin, end = params.window(first, stop)
        oldest, end = clipped(begin, end, length)
        scale = params.term_scale * (stop - first) if is_mean else params.scale
        local = params._replace(total=stop - first, scale=scale, origin=begin - oldest if end > oldest else 0)
        spans.append(Span(oldest, end, params.bins if is_mean else stop - first, 0, local))
    return along(chunks, last, spans, whole=whole, is_summed=is_mean, **more)


_SEGMENT_SPECTRA = _SegmentSpectra()

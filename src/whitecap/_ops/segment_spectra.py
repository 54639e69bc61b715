"""Framing, detrending, the window, the FFT and the power in one primitive."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape, operand_dtype
from .._core.detrending import Detrending
from .._core.frame_sum import FrameSum
from .._core.primitive import Operands, Primitive
from .._core.rebinning import Run, half_spectrum
from .._core.segments import Output, Segments, Trend, complex_dtype
from .._core.tiling import Chunks, Span, Tiling, along, clipped, cut_where_complete
from .._interop import library_of
from .frame import frames, stretch
from .overlap_add import overlap_add
from .rebin import rebin
from .remove_trend import remove_trend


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

    def unfused(self, operands: Operands, params: Segments) -> Array | None:
        if params.output is not Output.MAGNITUDES:
            return None
        x, y, window = operands
        return library_of(x).xp.abs(segment_spectra(x, y, window, params._replace(output=Output.SPECTRA)))

    def gradients(
        self, wanted: Sequence[bool], grad: Array, operands: Operands, result: Array, params: Segments
    ) -> Sequence[Array | None]:
        """Spectra are computed again, since keeping them would take far more memory than the signal."""
        window, library = operands[2], library_of(grad)
        xp, inverse = library.xp, "irfft" if params.one_sided else "ifft"
        to_signals: list[Array | None] = [None, None]
        to_window: Any = 0
        for index, signal in enumerate(operands[:2]):
            if signal is None or not (wanted[index] or wanted[2]):
                continue
            bins = _pulled_to_bins(index, grad, operands, params)
            pulled = library.fft(inverse, bins, n=params.size, axis=-1, norm="forward")
            if wanted[index]:
                to_signals[index] = _pulled_to_samples(pulled, window, signal.shape[-1], params)
            if wanted[2]:
                products = pulled[..., : params.length] * xp.conj(segments_of(signal, params))
                to_window = to_window + xp.sum(products, axis=tuple(range(signal.ndim)))
        return *to_signals, stretch(to_window, 0, 0, params.size) if wanted[2] else None

    def reach(self, operands: Operands, chunks: Chunks, params: Segments) -> Tiling | None:
        """Each chunk yields the segments that it completes, or their share of the mean."""
        x, y, _ = operands
        if y is not None and y.shape != x.shape:
            return None
        return segment_tiling(chunks, params, follows={} if y is None else {1: tuple(range(x.ndim))})


def _pulled_to_bins(index: int, grad: Array, operands: Operands, params: Segments) -> Array:
    """The gradient for one signal's spectra, halved in the bins that an inverse real transform doubles."""
    (x, y, window), size = operands, params.size
    xp = library_of(grad).xp
    if params.output is Output.SPECTRA:
        if not params.one_sided:
            return grad * params.scale
        paired, scale = params.doubled_below, params.scale
        runs = (
            Run(0, 0, 1, scale),
            Run(1, 1, paired - 1, scale / 2),
            Run(paired, paired, params.bins - paired, scale),
        )
        return rebin(grad, half_spectrum(runs, size, params.dtype))
    # One-sided powers have doubled just those bins.
    partner, scale = (x, 2 * params.term_scale) if y is None else ((y, x)[index], params.term_scale)
    if y is not None:
        grad = grad if index else xp.conj(grad)
        grad = (
            rebin(grad, half_spectrum([Run(0, 0, params.bins)], size, params.dtype))
            if params.one_sided
            else grad
        )
    spectra = segment_spectra(partner, None, window, params._replace(output=Output.SPECTRA, scale=scale))
    return spectra * (grad[..., None, :] if params.output.is_mean else grad)


def _pulled_to_samples(pulled: Array, window: Array | None, samples: int, params: Segments) -> Array:
    """The transposes of the window, of detrending and of framing."""
    library, flat = library_of(pulled), np.ones(params.length, params.real)
    dtype, taper = library.dtype(pulled), flat if window is None else window[: params.length]
    if params.trend is not Trend.NONE:
        pulled = pulled[..., : params.length]
        pulled = pulled if window is None else pulled * library.adopt(taper, pulled)
        pulled, taper = (
            remove_trend(pulled, Detrending(pulled.ndim - 1, params.trend is Trend.SLOPE, dtype)),
            flat,
        )
    return overlap_add(pulled, taper, FrameSum(params.hop, params.length, 0, -params.origin, samples, dtype))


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

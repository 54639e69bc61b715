"""`overlap_save` on the CPU, on batches of blocks that stay in the cache."""

from typing import Any

import scipy.fft
from numpy.typing import NDArray

from ..._core.arrays import real_dtype
from ..._core.overlap import Overlap
from ..._core.segments import Batch
from . import fft_tuning
from .fft_batches import as_lines, filling, in_batches, overlapping, span, writing_lines
from .lane_fft import lane_fft
from .lane_filters import filter_blocks, scrambled


def overlap_save(out: NDArray[Any], x: NDArray[Any], taps: NDArray[Any], p: Overlap) -> None:
    lines, filters, wrapped = as_lines(x, p.axis), as_lines(taps, p.axis), p.tap_count - 1
    is_real = p.dtype.kind == "f"
    together = 2 if is_real else 1
    sizes = p.sizes_between(fft_tuning.LEAST_BLOCK, max(fft_tuning.USUAL_BLOCK, 8 * wrapped - 1))
    size = p.cheapest_size(sizes, together)
    hop, stride = size - wrapped, together * (size - wrapped)
    rows = -(-p.outputs // stride)
    # Lanes share one filter, so a batch must not mix lines that have their own.
    lane_rows = len(lines) * rows if len(filters) == 1 else rows
    fft = lane_fft(size, real_dtype(p.dtype), lane_rows)
    forward, inverse = (scipy.fft.rfft, scipy.fft.irfft) if is_real else (scipy.fft.fft, scipy.fft.ifft)

    def gains_of(some: NDArray[Any]) -> NDArray[Any]:
        if fft:
            return scrambled(scipy.fft.fft(some[0], size, norm="forward", workers=1), fft)
        return forward(some, size, norm="forward", workers=1)[:, None]

    def convolve(kept: NDArray[Any], samples: NDArray[Any], gains: NDArray[Any]) -> None:
        if fft:
            filter_blocks(kept, samples, hop, gains, fft)
            return
        spectra = forward(overlapping(samples, kept.shape[1] // hop, size, hop), workers=1)
        spectra *= gains
        circular = inverse(spectra, size, norm="forward", overwrite_x=True, workers=1)
        kept.reshape(len(kept), -1, hop)[...] = circular[..., wrapped:]

    def work(run: list[Batch]) -> None:
        gains = shared_gains
        for batch in run:
            if len(filters) > 1 and (batch is run[0] or batch.first_segment == 0):
                gains = gains_of(filters[batch.lines])
            first, stop = batch.first_segment * stride, batch.segments.stop * stride
            samples = span(lines[batch.lines], p.start + first - wrapped, p.start + stop, p.dtype)
            with filling(results[batch.lines, first:stop], stop - first) as kept:
                convolve(kept, samples, gains)

    shared_gains = gains_of(filters[:1])
    with writing_lines(out, p.axis) as results:
        in_batches(work, len(lines), rows, together * size, p.dtype, lane_rows if fft else len(lines) * rows)

"""`overlap_save` on the CPU, on batches of blocks that stay in the cache."""

from typing import Any

import scipy.fft
from numpy.typing import NDArray

from ..._core.overlap import Overlap
from ..._core.segments import Batch
from . import fft_tuning
from .fft_batches import as_lines, in_batches, overlapping, span, writing_lines


def overlap_save(out: NDArray[Any], x: NDArray[Any], taps: NDArray[Any], p: Overlap) -> None:
    lines, filters = as_lines(x, p.axis), as_lines(taps, p.axis)
    most = max(fft_tuning.USUAL_BLOCK_BYTES // p.dtype.itemsize, 8 * (p.tap_count - 1) - 1)
    size, wrapped = p.cheapest_size(p.sizes_between(fft_tuning.LEAST_BLOCK, most)), p.tap_count - 1
    hop = size - wrapped
    forward, inverse = (
        (scipy.fft.fft, scipy.fft.ifft) if p.dtype.kind == "c" else (scipy.fft.rfft, scipy.fft.irfft)
    )

    def gains_of(some: NDArray[Any]) -> NDArray[Any]:
        return forward(some, size, norm="forward", workers=1)[:, None]

    def work(run: list[Batch]) -> None:
        gains = shared_gains
        for batch in run:
            if shared_gains is None and (batch is run[0] or batch.first_segment == 0):
                gains = gains_of(filters[batch.lines])
            first, stop = batch.first_segment * hop, batch.segments.stop * hop
            samples = span(lines[batch.lines], p.start + first - wrapped, p.start + stop, p.dtype)
            spectra = forward(overlapping(samples, batch.segment_count, size, hop), workers=1)
            spectra *= gains
            kept = inverse(spectra, size, norm="forward", overwrite_x=True, workers=1)[..., wrapped:]
            part = results[batch.lines, first:stop]
            whole, rest = divmod(part.shape[1], hop)
            part[:, : whole * hop].reshape(len(part), whole, hop)[...] = kept[:, :whole]
            part[:, whole * hop :] = kept[:, -1, :rest]

    shared_gains = gains_of(filters) if len(filters) == 1 else None
    with writing_lines(out, p.axis) as results:
        in_batches(work, len(lines), -(-p.outputs // hop), size, p.dtype)

"""`circular_correlation` on the CPU: whole lines that stay in the cache, or else blocks of them."""

from typing import Any

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from ..._core.arrays import real_dtype
from ..._core.overlap import Overlap
from ..._core.radar import Spectral
from ..._core.segments import Batch
from . import radar_tuning as tuning
from .fft_batches import as_lines, in_batches, span
from .lane_fft import POINT_BYTES, lane_fft
from .lane_filters import filter_blocks, scrambled
from .overlap_save import overlap_save


def circular_correlation(out: NDArray[Any], x: NDArray[Any], template: NDArray[Any], p: Spectral) -> None:
    lines, results = as_lines(x, x.ndim - 1), as_lines(out, out.ndim - 1)
    fft = lane_fft(p.size, real_dtype(p.dtype), len(lines))
    is_whole_slow = fft is None or p.size * POINT_BYTES > tuning.WHOLE_PULSE_BYTES
    if is_whole_slow and p.size >= tuning.LEAST_PULSE_PER_TEMPLATE * len(template):
        _in_blocks(results, lines, template, p)
        return
    gains = scipy.fft.fft(template, p.size, norm="forward", workers=1).conj()
    gains = scrambled(gains, fft) if fft else gains

    def work(run: list[Batch]) -> None:
        for batch in run:
            samples = span(lines[batch.lines], 0, p.size, p.dtype)
            if fft:
                filter_blocks(results[batch.lines], samples, p.size, gains, fft)
            else:
                spectra = scipy.fft.fft(samples, workers=1)
                spectra *= gains
                results[batch.lines] = scipy.fft.ifft(spectra, norm="forward", overwrite_x=True, workers=1)

    in_batches(work, len(lines), 1, p.size, p.dtype)


def _in_blocks(results: NDArray[Any], lines: NDArray[Any], template: NDArray[Any], p: Spectral) -> None:
    """The plain correlation, whose negative lags then wrap onto the end."""
    taps, early = template[None, ::-1].conj(), len(template) - 1
    overlap_save(results, lines, taps, Overlap(1, early, p.size, len(template), p.dtype))
    if early:
        wrapped = np.empty((len(lines), early), p.dtype)
        overlap_save(wrapped, lines[:, :early], taps, Overlap(1, 0, early, len(template), p.dtype))
        results[:, -early:] += wrapped

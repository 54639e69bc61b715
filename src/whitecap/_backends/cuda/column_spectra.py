"""Launches `column_spectra` on the GPU: one fused kernel where a team can hold a column, or else cuFFT."""

import functools

from ..._core.arrays import Array, DType, real_dtype
from ..._core.lines import Lines
from ..._core.radar import Spectral
from ..._core.segments import batches
from ..._interop import library_of
from . import fft_tuning, runtime
from . import radar_tuning as tuning
from .block_fft import BlockFft, block_fft
from .runtime import Launch, Limits
from .segment_steps import addresses, signal_fields
from .signal import cpp_type, readable


def column_spectra(out: Array, x: Array, window: Array | None, p: Spectral) -> None:
    x, lines = readable(x, x.ndim - 2)
    window = None if window is None else runtime.compact(window)
    plan = _plan(lines, x.dtype, real_dtype(p.dtype) if window is None else window.dtype, p, runtime.limits())
    if plan is None:
        _in_steps(out, x, window, p)
        return
    fft, launch = plan
    twiddles = fft.twiddles()
    runtime.launch(launch, signal_fields(x, lines) + addresses(twiddles, window, out))


@functools.lru_cache(maxsize=512)
def _plan(
    lines: Lines, stored: DType, weight: DType, p: Spectral, limits: Limits
) -> tuple[BlockFft, Launch] | None:
    fft = None
    for run_bytes in tuning.COLUMN_RUN_BYTES if p.size > 1 else ():
        fft = block_fft(
            p.size, real_dtype(p.dtype), lines, p.dtype.itemsize, limits, wide=True, run_bytes=run_bytes
        )
        if fft is None or fft.threads <= tuning.MOST_COLUMN_THREADS:
            break
    types = cpp_type(stored), cpp_type(weight)
    return fft and (fft, fft.launch("column_spectra.cu", "column_spectra", *types, teams=lines.total))


def _in_steps(out: Array, x: Array, window: Array | None, p: Spectral) -> None:
    planes, results = (each.reshape(-1, *each.shape[-2:]).transpose(0, 2, 1) for each in (x, out))
    for batch in batches(len(planes), x.shape[-1], fft_tuning.BATCH_POINTS // p.size):
        rows = planes[batch.lines, batch.segments].astype(p.dtype, order="C")
        if window is not None:
            rows *= window
        results[batch.lines, batch.segments] = library_of(x).fft("fft", rows, n=p.size, spare=True)

"""Launches `overlap_save` on the GPU: one fused kernel where a team can hold a block, or else cuFFT."""

import functools
from typing import NamedTuple

from ..._core.arrays import Array, DType, real_dtype
from ..._core.lines import Lines
from ..._core.overlap import Overlap
from ..._core.segments import Batch, batches, complex_dtype
from . import fft_tuning as tuning
from . import runtime
from .block_fft import BlockFft, block_fft
from .runtime import WARP, Launch, Limits
from .segment_steps import addresses, cut_segments, launch_plainly, library_fft, plain_segments, signal_fields
from .signal import cpp_type, readable, words

_FILE = "overlap_save.cu"


class _Plan(NamedTuple):
    fft: BlockFft
    for_filter: Launch
    for_signal: Launch
    fields: bytes


def overlap_save(out: Array, x: Array, taps: Array, p: Overlap) -> None:
    x, lines = readable(x, p.axis)
    taps, filters = readable(runtime.compact(taps), p.axis)
    plan = _plan(lines, x.dtype, filters.total, taps.dtype, p, runtime.limits())
    if plan is None:
        _in_steps(out, x, lines, taps, filters, p)
        return
    twiddles = plan.fft.twiddles()
    spectra = runtime.empty((filters.total, plan.fft.size), twiddles.dtype)
    runtime.launch(plan.for_filter, signal_fields(taps, filters) + addresses(twiddles, spectra))
    runtime.launch(plan.for_signal, signal_fields(x, lines) + plan.fields + addresses(twiddles, spectra, out))


def cheapest_block(lines: Lines, stored: DType, p: Overlap, limits: Limits) -> BlockFft | None:
    """The transform for each block, or None if the taps are too long for a team."""
    real = real_dtype(p.dtype)
    most = max(tuning.USUAL_BLOCK_BYTES // complex_dtype(real).itemsize, 4 * (p.tap_count - 1) - 1)
    plans = {
        size: block_fft(size, real, lines, stored.itemsize, limits, wide=True)
        for size in p.sizes_between(tuning.LEAST_BLOCK, min(most, tuning.MOST_BLOCK))
    }
    fitting = {size: fft for size, fft in plans.items() if fft is not None}
    return fitting[p.cheapest_size(fitting, 2 if p.dtype.kind == "f" else 1)] if fitting else None


@functools.lru_cache(maxsize=512)
def _plan(lines: Lines, stored: DType, filters: int, tap: DType, p: Overlap, limits: Limits) -> _Plan | None:
    fft, paired = cheapest_block(lines, stored, p, limits), p.dtype.kind == "f"
    if fft is None:
        return None
    together = 2 if paired else 1
    wrapped = -(-(p.tap_count - 1) // WARP) * WARP  # so that warps store whole cache lines
    if p.outputs <= together * (fft.size - p.tap_count + 1):
        wrapped = p.tap_count - 1
    shares = -(-p.outputs // (together * (fft.size - wrapped)))
    return _Plan(
        fft,
        fft.launch(_FILE, "filter_spectra", cpp_type(tap), teams=filters),
        fft.launch(_FILE, "overlap_save", cpp_type(stored), paired, teams=lines.total * shares),
        words(p.start, p.outputs, wrapped, shares, fft.size if filters > 1 else 0),
    )


def _in_steps(out: Array, x: Array, lines: Lines, taps: Array, filters: Lines, p: Overlap) -> None:
    size, wrapped = p.cheapest_size(p.sizes_between(2, 16 * p.tap_count)), p.tap_count - 1
    hop = size - wrapped
    blocks = plain_segments(size, hop, -(-p.outputs // hop), real_dtype(p.dtype))
    forward, inverse = ("fft", "ifft") if p.dtype.kind == "c" else ("rfft", "irfft")
    for batch in batches(lines.total, blocks.total, tuning.BATCH_POINTS // size):
        if batch.first_segment == 0 and (batch.first_line == 0 or filters.total > 1):
            own = Batch(batch.first_line, min(batch.line_count, filters.total), 0, 1)
            gains = library_fft(forward, cut_segments(taps, filters, None, blocks, own, p.dtype), size)
        spectra = library_fft(
            forward,
            cut_segments(x, lines, None, blocks._replace(origin=p.start - wrapped), batch, p.dtype),
            size,
        )
        spectra *= gains
        circular = library_fft(inverse, spectra, size)
        job = signal_fields(x, lines) + words(*batch, size, wrapped, p.outputs) + addresses(circular, out)
        launch_plainly(_FILE, f"keep_unwrapped<{cpp_type(p.dtype)}>", circular.size, job)

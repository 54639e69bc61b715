"""Launches `circular_correlation` on the GPU: one fused kernel, or cuFFT for a very long template."""

import functools
from typing import NamedTuple

from ..._core.arrays import Array, DType, real_dtype
from ..._core.integers import ceil_div
from ..._core.lines import Lines
from ..._core.overlap import Overlap
from ..._core.radar import Spectral
from ..._core.segments import batches
from ..._interop import library_of
from . import fft_tuning, runtime
from .block_fft import BlockFft, block_fft, is_worth_compiling
from .compiler import Instance
from .overlap_save import cheapest_block
from .runtime import WARP, Launch, Limits
from .segment_steps import addresses, cut_segments, library_fft, plain_segments, signal_fields
from .signal import cpp_type, readable, words
from .tuning import PLAIN_THREADS

_FILE = "circular_correlation.cu"
_MATCHED_BINS = 4  # of one thread


class _Plan(NamedTuple):
    fft: BlockFft
    back: BlockFft
    for_template: Launch
    for_pulses: Launch
    fields: bytes


def circular_correlation(out: Array, x: Array, template: Array, p: Spectral) -> None:
    x, lines = readable(x, x.ndim - 1)
    template, taps = readable(runtime.compact(template), 0)
    plan = _plan(lines, x.dtype, taps.length, template.dtype, p, runtime.limits())
    if plan is None:
        _in_steps(out, x, lines, template, p)
        return
    twiddles = plan.fft.twiddles()
    back = twiddles if plan.back == plan.fft else plan.back.twiddles()
    spectrum = runtime.empty((plan.fft.size,), p.dtype)
    runtime.launch(plan.for_template, signal_fields(template, taps) + addresses(twiddles, spectrum))
    tables = addresses(twiddles, back, spectrum, out)
    runtime.launch(plan.for_pulses, signal_fields(x, lines) + plan.fields + tables)


@functools.lru_cache(maxsize=512)
def _plan(lines: Lines, stored: DType, taps: int, tap: DType, p: Spectral, limits: Limits) -> _Plan | None:
    fft, is_whole = _transform(lines, stored, taps, p, limits)
    if fft is None:
        return None
    hop = fft.size if is_whole else fft.size - taps + 1
    if WARP < hop < p.size:
        hop -= hop % WARP  # so that warps store whole cache lines
    shares = ceil_div(p.size, hop)
    arguments = fft.back.cpp, cpp_type(stored), is_whole
    return _Plan(
        fft,
        fft.back,
        fft.launch("overlap_save.cu", "filter_spectra", cpp_type(tap), teams=1),
        fft.launch(_FILE, "circular_correlation", *arguments, teams=lines.total * shares),
        words(p.size, hop, shares),
    )


def _transform(
    lines: Lines, stored: DType, taps: int, p: Spectral, limits: Limits
) -> tuple[BlockFft | None, bool]:
    """The plan, and whether it takes whole pulses: unless they need a chirp, or a processor each."""
    whole = None
    if is_worth_compiling(p.size, lines.total * p.size):
        whole = block_fft(p.size, real_dtype(p.dtype), lines, stored.itemsize, limits, wide=True)
    block = cheapest_block(lines, stored, Overlap(0, 0, p.size, taps, p.dtype), limits)
    if whole and not whole.chirped and (whole.resident > 1 or block is None or 2 * block.size > p.size):
        return whole, True
    return block, False


def _in_steps(out: Array, x: Array, lines: Lines, template: Array, p: Spectral) -> None:
    library, rows = library_of(x), out.reshape(-1, 1, p.size)
    pattern, pieces = None, ceil_div(p.size, PLAIN_THREADS * _MATCHED_BINS)
    kernel = f"match_spectra<{cpp_type(real_dtype(p.dtype))}, {PLAIN_THREADS}, {_MATCHED_BINS}>"
    whole = plain_segments(p.size, 0, 1, real_dtype(p.dtype))
    is_ready = x.dtype == p.dtype and x.flags.c_contiguous and lines.length == p.size
    for batch in batches(lines.total, 1, fft_tuning.BATCH_POINTS // p.size):
        samples = (
            x.reshape(rows.shape)[batch.lines]
            if is_ready
            else cut_segments(x, lines, None, whole, batch, p.dtype)
        )
        part, spectra = rows[batch.lines], runtime.compact(library.fft("fft", samples, spare=not is_ready))
        if pattern is None:  # only now, so that the GPU is busy meanwhile
            pattern = library_fft("fft", library.astype(template, p.dtype), p.size)
        launch = Launch(Instance(_FILE, kernel), batch.line_count * pieces, PLAIN_THREADS)
        runtime.launch(launch, addresses(spectra, pattern, part) + words(p.size, pieces))
        correlated = library.fft("ifft", part, spare=True, norm="forward")
        if correlated is not part:
            part[...] = correlated

"""Launches `analytic_signal` on the GPU: one fused kernel where a team can hold a line, or else cuFFT."""

import functools

from ..._core.analytic import Analytic
from ..._core.arrays import Array, DType, real_dtype
from ..._core.lines import Lines
from ..._core.segments import Batch
from ..._interop import library_of
from . import runtime
from .block_fft import BlockFft, block_fft, is_worth_compiling
from .runtime import Launch, Limits
from .segment_steps import addresses, cut_segments, launch_plainly, library_fft, plain_segments, signal_fields
from .signal import cpp_type, readable, words

_FILE = "analytic_signal.cu"


def analytic_signal(out: Array, x: Array, p: Analytic) -> None:
    x, lines = readable(x, p.axis)
    plan = _plan(lines, x.dtype, p, runtime.limits())
    if plan is None:
        _in_steps(out, x, lines, p)
        return
    fft, back, launch = plan
    tables = fft.twiddles(), back.twiddles(), fft.half_turn() if fft.size < p.length else None
    runtime.launch(launch, signal_fields(x, lines) + addresses(*tables, out))


@functools.lru_cache(maxsize=512)
def _plan(
    lines: Lines, stored: DType, p: Analytic, limits: Limits
) -> tuple[BlockFft, BlockFft, Launch] | None:
    if not is_worth_compiling(p.length, lines.total * p.length):
        return None
    packed = p.length % 2 == 0
    size = p.length // 2 if packed else p.length
    fft = block_fft(size, real_dtype(p.dtype), lines, stored.itemsize, limits, copies=2)
    if fft is None:
        return None
    arguments = fft.back.cpp, cpp_type(stored), packed
    return fft, fft.back, fft.launch(_FILE, "analytic_signal", *arguments, teams=lines.total)


def _in_steps(out: Array, x: Array, lines: Lines, p: Analytic) -> None:
    """Whole arrays go to cuFFT where they can, since CuPy copies any view first."""
    real, is_last = real_dtype(p.dtype), p.axis == x.ndim - 1
    if not (is_last and x.dtype == real and lines.length == p.length):
        x = cut_segments(
            x, lines, None, plain_segments(p.length, 0, 1, real), Batch(0, lines.total, 0, 1), real
        )
    halves = library_fft("rfft", x, p.length)
    shape = (*out.shape[: p.axis], *out.shape[p.axis + 1 :], p.length)
    spectra = out if is_last else runtime.empty(shape, p.dtype)
    job = addresses(halves, spectra) + words(out.size, p.length)
    launch_plainly(_FILE, f"drop_negative_frequencies<{cpp_type(real)}>", out.size, job)
    rows = library_fft("ifft", spectra, p.length)
    out[...] = rows if is_last else library_of(rows).xp.moveaxis(rows, -1, p.axis)

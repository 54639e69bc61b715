"""Launches `segment_spectra` on the GPU: one fused kernel where a team can hold a segment, or else cuFFT."""

import functools
from typing import NamedTuple

import numpy as np

from ..._core.arrays import Array, DType
from ..._core.lines import Lines
from ..._core.memo import ArrayMemo, frozen
from ..._core.segments import Output, Segments, batches, complex_dtype
from . import fft_tuning as tuning
from . import runtime
from .block_fft import BlockFft, block_fft, is_worth_compiling
from .runtime import Launch, Limits
from .segment_steps import (
    addresses,
    cut_segments,
    doubles,
    launch_plainly,
    library_fft,
    segment_fields,
    signal_fields,
)
from .signal import cpp_type, readable, words
from .sum_shares import sum_shares

_Signal = tuple[Array, Lines]
_COPIES_IN_REGISTERS = {Output.MEAN_POWER: 2, Output.MEAN_CROSS: 3.5}
_flat_windows = ArrayMemo()


class _Plan(NamedTuple):
    fft: BlockFft
    launch: Launch
    shares: int
    fields: bytes


def segment_spectra(out: Array, x: Array, y: Array | None, window: Array | None, p: Segments) -> None:
    signals = [readable(each, each.ndim - 1) for each in (x, y) if each is not None]
    (x, lines), (y, y_lines) = signals[0], signals[-1]
    plan = _plan(lines, x.dtype, y.dtype, p, runtime.limits())
    if plan is None:
        _in_steps(out, signals, None if window is None else runtime.compact(window), p)
        return
    if window is None:
        window = _flat_windows.get(
            (p.length, p.size, p.real), lambda: frozen((np.arange(p.size) < p.length).astype(p.real))
        )
    window = runtime.compact(window)
    if runtime.address(window) % (2 * window.itemsize):  # the kernel reads it in pairs
        window = window.copy()
    in_shares = p.output.is_mean and plan.shares > 1
    target = runtime.empty((lines.total, plan.shares, p.bins), out.dtype) if in_shares else out
    tables = plan.fft.twiddles(), plan.fft.half_turn() if plan.fft.size < p.size else None
    job = (
        signal_fields(x, lines) + signal_fields(y, y_lines) + plan.fields + addresses(window, *tables, target)
    )
    runtime.launch(plan.launch, job + words(p.origin))
    if in_shares:
        sum_shares(out, target, p.real)


@functools.lru_cache(maxsize=512)
def _plan(lines: Lines, x: DType, y: DType, p: Segments, limits: Limits) -> _Plan | None:
    if not is_worth_compiling(p.size, lines.total * p.total * p.size):
        return None
    packed = p.one_sided and p.size % 2 == 0
    copies = _COPIES_IN_REGISTERS.get(p.output, 1)
    wide = p.output is Output.MEAN_POWER and not packed and p.size <= tuning.MOST_WIDE_MEAN
    fft = block_fft(p.size // 2 if packed else p.size, p.real, lines, x.itemsize, limits, copies, wide=wide)
    if fft is None:
        return None
    to_fill = max(1, limits.processors * tuning.THREADS_PER_PROCESSOR // (fft.team * lines.total))
    at_once = limits.processors * fft.resident * fft.threads // (fft.team * lines.total)
    if p.output.is_mean and at_once >= tuning.LEAST_SHARES_IN_ONE_WAVE:
        to_fill = at_once
    run = min(-(-p.total // to_fill), tuning.SUMMED_RUN if p.output.is_mean else tuning.STORED_RUN)
    shares = -(-p.total // run)
    run = -(-p.total // shares)
    arguments = cpp_type(x), cpp_type(y), packed, p.output.name, p.origin != 0
    launch = fft.launch("segment_spectra.cu", "segment_spectra", *arguments, teams=lines.total * shares)
    return _Plan(fft, launch, shares, segment_fields(p) + doubles(p.term_scale) + words(shares, run))


def _in_steps(out: Array, signals: list[_Signal], window: Array | None, p: Segments) -> None:
    lines, is_mean = signals[0][1].total, p.output.is_mean
    name, dtype = ("rfft", p.real) if p.one_sided else ("fft", complex_dtype(p.real))
    out = out.reshape(lines, -1, p.bins)
    to_fill = runtime.limits().processors * tuning.THREADS_PER_PROCESSOR
    for batch in batches(lines, p.total, tuning.BATCH_POINTS // p.size):
        spectra = [
            library_fft(name, cut_segments(*each, window, p, batch, dtype), p.size) for each in signals
        ]
        if not is_mean:
            shares, target = -(-batch.segment_count // tuning.STORED_RUN), out[batch.lines, batch.segments]
        elif batch.first_segment == 0:
            shares = min(
                -(-to_fill // (batch.line_count * p.bins)), -(-batch.segment_count // tuning.STORED_RUN)
            )
            shape = batch.line_count, shares, p.bins
            target = runtime.empty(shape, out.dtype) if shares > 1 else out[batch.lines]
        job = segment_fields(p) + words(*batch) + doubles(p.term_scale) + words(shares)
        job += addresses(spectra[0], spectra[-1], target)
        kernel = f"finish_spectra<{cpp_type(p.real)}, {p.output.name}>"
        launch_plainly("segment_steps.cu", kernel, batch.line_count * shares * p.bins, job)
        if is_mean and shares > 1 and batch.segments.stop == p.total:
            sum_shares(out[batch.lines], target, p.real)

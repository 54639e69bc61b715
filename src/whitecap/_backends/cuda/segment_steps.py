"""Launches the passes around cuFFT, for transforms that no team of threads can hold."""

import math
import struct

import numpy as np

from ..._core.arrays import Array, DType
from ..._core.lines import Lines
from ..._core.segments import Batch, Output, Segments, Trend
from ..._interop import library_of
from . import fft_tuning, runtime
from .compiler import Instance
from .runtime import Launch
from .signal import cpp_type, signal_head, signal_tail, words
from .tuning import PLAIN_THREADS


def doubles(*values: float) -> bytes:
    return struct.pack(f"={len(values)}d", *values)


def segment_fields(p: Segments) -> bytes:
    """The struct `Segments` of kernels/segments.cuh."""
    return words(p.length, p.hop, p.total, p.size, p.bins, p.trend, p.doubled_below) + doubles(
        *p.trend_weights
    )


def signal_fields(x: Array, lines: Lines) -> bytes:
    return signal_head(x, 0) + signal_tail(lines, x.itemsize)


def addresses(*arrays: Array | None) -> bytes:
    return words(*[0 if array is None else runtime.address(array) for array in arrays])


def launch_plainly(file: str, expression: str, threads: int, job: bytes) -> None:
    runtime.launch(Launch(Instance(file, expression), -(-threads // PLAIN_THREADS), PLAIN_THREADS), job)


def library_fft(name: str, rows: Array, size: int) -> Array:
    """Unscaled in both directions."""
    norm = "forward" if name.startswith("i") else "backward"
    return runtime.compact(library_of(rows).fft(name, rows, n=size, norm=norm))


def cut_segments(
    x: Array, lines: Lines, window: Array | None, p: Segments, batch: Batch, dtype: DType
) -> Array:
    """The batch, detrended, windowed and padded, as [line][segment][sample]."""
    rows = runtime.empty((batch.line_count, batch.segment_count, p.size), dtype)
    # Every chunk reads the moments of all the others in its row, so both grow as the root of the size.
    chunk_length = max(fft_tuning.LEAST_CHUNK, 32 * (math.isqrt(p.size) // 16))
    chunks = -(-p.size // chunk_length)
    warps = batch.line_count * batch.segment_count * chunks
    in_two_passes = p.trend is not Trend.NONE and chunks > 1
    moments = runtime.empty((warps, 2), np.dtype("c16")) if in_two_passes else None
    job = signal_fields(x, lines) + segment_fields(p) + words(*batch, p.origin, chunks, chunk_length)
    job += addresses(window, moments, rows)
    types = f"{cpp_type(p.real)}, {cpp_type(x.dtype)}, {cpp_type(dtype)}"
    for kernel in ("chunk_moments", "cut_segments") if in_two_passes else ("cut_segments",):
        launch_plainly("segment_steps.cu", f"{kernel}<{types}>", 32 * warps, job)
    return rows


def plain_segments(size: int, hop: int, total: int, real: DType) -> Segments:
    """For `cut_segments` to copy and no more."""
    return Segments(size, hop, total, size, False, Trend.NONE, Output.SPECTRA, 1.0, real)

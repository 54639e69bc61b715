"""Launches `remove_trend` on the GPU."""

import functools
import struct

import numpy as np

from ..._core.arrays import Array, DType, real_dtype
from ..._core.detrending import Detrending
from ..._core.integers import ceil_div
from ..._core.lines import Lines
from . import fourier_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import WARP, Launch, Limits
from .signal import cpp_type, readable, signal_head, signal_tail, words

_MEASURE, _SUBTRACT, _BOTH = words(1, 0), words(0, 1), words(1, 1)
_BYTE = np.dtype(np.uint8)


def remove_trend(out: Array, x: Array, p: Detrending) -> None:
    x, lines = readable(x, p.axis)
    launch, tail, tiling, share_bytes = _plan(lines, x.dtype, p, runtime.limits())
    job = signal_head(x, p.axis) + tail
    if not share_bytes:
        runtime.launch(launch, job + words(runtime.address(out), 0) + tiling + _BOTH)
        return
    shares = runtime.empty((share_bytes,), _BYTE)
    job += words(runtime.address(out), runtime.address(shares)) + tiling
    runtime.launch(launch, job + _MEASURE)
    runtime.launch(launch, job + _SUBTRACT)


def _power_of_two_from(count: int) -> int:
    return 1 << (count - 1).bit_length()


@functools.lru_cache(maxsize=256)
def _plan(lines: Lines, stored: DType, p: Detrending, limits: Limits) -> tuple[Launch, bytes, bytes, int]:
    across = lines.bundle > 1
    most_lanes = tuning.THREADS // min(WARP, _power_of_two_from(lines.bundle))
    lanes = min(most_lanes, _power_of_two_from(ceil_div(lines.length, tuning.TREND_SAMPLES_PER_THREAD)))
    groups, per_thread = ceil_div(lines.total, tuning.THREADS // lanes), ceil_div(lines.length, lanes)
    to_fill = ceil_div(limits.processors * tuning.TREND_BLOCKS_PER_PROCESSOR, groups)
    wanted = min(to_fill, per_thread // tuning.TREND_SAMPLES_PER_THREAD, tuning.TREND_MOST_SHARES)
    share_length = lanes * ceil_div(per_thread, wanted if per_thread > tuning.TREND_UNSHARED_SAMPLES else 1)
    shares = ceil_div(lines.length, share_length)

    moment_bytes = 32 if stored.kind == "c" else 16
    types = f"{cpp_type(stored)}, {cpp_type(real_dtype(p.dtype))}"
    instance = Instance("remove_trend.cu", f"remove_trend<{types}>")
    return (
        Launch(instance, groups * shares, tuning.THREADS, tuning.THREADS * moment_bytes),
        signal_tail(lines, stored.itemsize),
        words(shares, share_length, lanes, across) + struct.pack("=d", p.slope_scale(lines.length)),
        0 if shares == 1 else lines.total * shares * moment_bytes,
    )

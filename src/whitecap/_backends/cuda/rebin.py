"""Launches `rebin` on the GPU."""

import functools
import struct

from ..._core.arrays import Array, DType, real_dtype
from ..._core.integers import ceil_div
from ..._core.lines import Lines
from ..._core.rebinning import MOST_RUNS, Rebinning
from . import fourier_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import Launch
from .signal import cpp_type, readable, signal_head, signal_tail, words

_RUN = struct.Struct("=3qdq")


def rebin(out: Array, x: Array, weights: Array | None, p: Rebinning) -> None:
    axis = x.ndim - 1
    x, lines = readable(x, axis)
    weights = None if weights is None else runtime.compact(weights)
    launch, fixed = _plan(lines, x.dtype, real_dtype(p.dtype) if weights is None else weights.dtype, p)
    addresses = words(0 if weights is None else runtime.address(weights), runtime.address(out))
    runtime.launch(launch, signal_head(x, axis) + fixed + addresses)


@functools.lru_cache(maxsize=256)
def _plan(lines: Lines, stored: DType, weight: DType, p: Rebinning) -> tuple[Launch, bytes]:
    types = ", ".join(map(cpp_type, (stored, weight, p.dtype)))
    instance = Instance("rebin.cu", f"rebin<{types}, {tuning.POINTWISE_OUTPUTS}>")
    blocks = ceil_div(lines.total * p.length, tuning.THREADS * tuning.POINTWISE_OUTPUTS)
    runs = b"".join(_RUN.pack(*run) for run in p.runs).ljust(MOST_RUNS * _RUN.size, b"\0")
    sizes = words(p.length, len(p.runs), *(*p.real_bins, -1, -1)[:2])
    return Launch(instance, blocks, tuning.THREADS), signal_tail(lines, stored.itemsize) + sizes + runs

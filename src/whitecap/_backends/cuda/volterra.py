"""Launches `volterra` on the GPU: one kernel folds the taps, so that the host never waits for them."""

import functools
import math

from ..._core.arrays import Array, DType
from ..._core.integers import ceil_div
from ..._core.volterra import Volterra
from . import extras_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import Launch
from .signal import cpp_type, words

_FILE = "volterra.cu"


def volterra(out: Array, x: Array, taps: Array, p: Volterra) -> None:
    x, taps, address = runtime.compact(x), runtime.compact(taps), runtime.address
    folding, summing, shape = _plan(out.size, x.dtype, taps.dtype, p)
    table = runtime.empty(shape, taps.dtype)
    job = words(address(out), address(x), address(taps), address(table), out.size, p.lags)
    runtime.launch(folding, job)
    runtime.launch(summing, job)


@functools.lru_cache(maxsize=256)
def _plan(outputs: int, sample: DType, tap: DType, p: Volterra) -> tuple[Launch, Launch, tuple[int, ...]]:
    # Unsigned integers may overflow.
    types = ", ".join("u64" if each.kind == "i" else cpp_type(each) for each in (p.dtype, sample, tap))
    each, threads = tuning.VOLTERRA_OUTPUTS[p.dtype.itemsize], tuning.VOLTERRA_THREADS
    folding = Launch(
        Instance(_FILE, f"fold_taps<{types}, {p.order}>"),
        ceil_div(math.prod(p.table_shape), threads),
        threads,
    )
    summing = Launch(
        Instance(_FILE, f"volterra<{types}, {p.order}, {each}>"),
        ceil_div(outputs, threads * each),
        threads,
        (threads * each + p.lags - 1) * sample.itemsize,
    )
    return folding, summing, p.table_shape

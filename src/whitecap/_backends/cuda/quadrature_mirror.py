"""Launches `quadrature_mirror` on the GPU."""

import functools

from ..._core.arrays import Array, DType
from ..._core.integers import ceil_div
from . import extras_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import Launch
from .signal import cpp_type, words


def quadrature_mirror(out: Array, taps: Array, dtype: DType) -> None:
    taps = runtime.compact(taps)
    runtime.launch(_plan(out.size, dtype), words(runtime.address(out), runtime.address(taps), out.size))


@functools.lru_cache(maxsize=256)
def _plan(count: int, dtype: DType) -> Launch:
    kernel = f"quadrature_mirror<{cpp_type(dtype)}, {tuning.POINTWISE_OUTPUTS}>"
    blocks = ceil_div(count, tuning.THREADS * tuning.POINTWISE_OUTPUTS)
    return Launch(Instance("quadrature_mirror.cu", kernel), blocks, tuning.THREADS)

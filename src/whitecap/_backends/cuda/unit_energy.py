"""Launches `unit_energy` on the GPU."""

import functools

from ..._core.arrays import Array, DType
from . import runtime
from .compiler import Instance
from .runtime import Launch
from .signal import cpp_type, words

_THREADS = 512


def unit_energy(out: Array, pulse: Array, dtype: DType) -> None:
    pulse = runtime.compact(pulse)
    runtime.launch(_plan(pulse.dtype, dtype), words(runtime.address(pulse), runtime.address(out), out.size))


@functools.cache
def _plan(stored: DType, dtype: DType) -> Launch:
    kernel = f"unit_energy<{cpp_type(stored)}, {cpp_type(dtype)}, {_THREADS}>"
    return Launch(Instance("unit_energy.cu", kernel), 1, _THREADS, 8 * _THREADS // 32)

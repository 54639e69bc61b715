"""Launches `widen` on the GPU."""

import struct
from typing import Any

from ..._core.arrays import Array
from ..._core.integers import ceil_div
from . import runtime
from .compiler import Instance
from .fourier_tuning import POINTWISE_OUTPUTS
from .runtime import Launch
from .signal import cpp_type
from .tuning import PLAIN_THREADS

_JOB = struct.Struct("=2Qq2d")
_PACK_BYTES = 16


def widen(out: Array, x: Array, p: Any) -> None:
    x = runtime.compact(x)
    types = f"{cpp_type(x.dtype)}, {cpp_type(out.dtype)}"
    instance = Instance("widen.cu", f"widen<{types}, {PLAIN_THREADS}, {POINTWISE_OUTPUTS}>")
    blocks = ceil_div(out.nbytes, _PACK_BYTES * POINTWISE_OUTPUTS * PLAIN_THREADS)
    job = _JOB.pack(runtime.address(out), runtime.address(x), out.size, p.zero, p.gain)
    runtime.launch(Launch(instance, blocks, PLAIN_THREADS), job)

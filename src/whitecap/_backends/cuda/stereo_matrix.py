"""Launches `stereo_matrix` on the GPU."""

import struct
from typing import Any

from ..._core.arrays import Array
from . import runtime
from .compiler import Instance
from .runtime import Launch

_pack_job = struct.Struct("=4Qq2f").pack


def stereo_matrix(out: Array, total: Array, difference: Array, pilot: Array, p: Any) -> None:
    arrays = [runtime.compact(each) for each in (total, difference, pilot)]
    job = _pack_job(*map(runtime.address, (out, *arrays)), total.size, p.absent, p.full)
    instance = Instance("stereo_matrix.cu", f"stereo_matrix<{p.spacing}>")
    runtime.launch(Launch(instance, total.size // p.spacing, p.spacing), job)

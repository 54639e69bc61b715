"""Launches `retime` on the GPU."""

import struct
from typing import Any

from ..._core.arrays import Array
from ..._core.integers import ceil_div
from . import runtime
from .compiler import Instance
from .mix_tuning import RETIME_TEAM
from .runtime import Launch
from .tuning import PLAIN_THREADS

_INSTANCE = Instance("retime.cu", f"retime<{PLAIN_THREADS}, {RETIME_TEAM}>")
_pack_job = struct.Struct("=3Q5q2d").pack


def retime(out: Array, x: Array, table: Array, p: Any) -> None:
    x, table = runtime.compact(x), runtime.compact(table)
    addresses = map(runtime.address, (out, x, table))
    job = _pack_job(*addresses, *x.shape, p.outputs, table.size // p.depth - 1, p.depth, p.start, p.step)
    runtime.launch(Launch(_INSTANCE, ceil_div(p.outputs * RETIME_TEAM, PLAIN_THREADS), PLAIN_THREADS), job)

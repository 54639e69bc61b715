"""Launches `phase_steps` on the GPU."""

import math
from typing import Any

from ..._core.arrays import Array
from ..._core.integers import ceil_div
from . import runtime
from .compiler import Instance
from .mix_tuning import STEP_ITEMS
from .runtime import Launch
from .signal import cpp_type, words
from .tuning import PLAIN_THREADS


def phase_steps(out: Array, x: Array, previous: Array | None, p: Any) -> None:
    x = runtime.compact(x)
    previous = None if previous is None else runtime.compact(previous)
    inner = math.prod(x.shape[p.axis + 1 :])
    job = words(
        runtime.address(out), runtime.address(x), 0 if previous is None else runtime.address(previous)
    )
    job += words(inner, p.outputs * inner, out.size)
    instance = Instance("phase_steps.cu", f"phase_steps<{cpp_type(p.dtype)}, {PLAIN_THREADS}, {STEP_ITEMS}>")
    runtime.launch(Launch(instance, ceil_div(out.size, PLAIN_THREADS * STEP_ITEMS), PLAIN_THREADS), job)

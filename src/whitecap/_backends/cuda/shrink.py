"""Launches the elementwise steps of the local Wiener filter on the GPU."""

from typing import Any

from ..._core.arrays import Array
from ..._core.integers import ceil_div
from . import runtime
from .compiler import Instance
from .runtime import Launch
from .signal import words
from .tuning import PLAIN_THREADS


def shrink(out: Array, x: Array, sums: Array, variance: Array, noise: Array, p: Any) -> None:
    launch_step("shrink", out, (x, sums, variance, noise), p.samples)


def launch_step(name: str, out: Array, operands: tuple[Array, ...], samples: int) -> None:
    dense = [runtime.compact(each) for each in operands]
    instance = Instance("shrink.cu", f"{name}<{PLAIN_THREADS}>")
    job = words(*map(runtime.address, (out, *dense)), out.size, samples)
    runtime.launch(Launch(instance, ceil_div(out.size, PLAIN_THREADS), PLAIN_THREADS), job)

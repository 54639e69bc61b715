"""Launches `local_variance` on the GPU."""

from typing import Any

from ..._core.arrays import Array
from .shrink import launch_step


def local_variance(out: Array, sums: Array, squares: Array, p: Any) -> None:
    launch_step("local_variance", out, (sums, squares), p.samples)

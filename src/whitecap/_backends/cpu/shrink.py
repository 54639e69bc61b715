"""`shrink` on the CPU."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import pool
from .compiler import kernel
from .tuning import MULTIPLIES_PER_MOVE


def shrink(
    out: NDArray[Any], x: NDArray[Any], sums: NDArray[Any], variance: NDArray[Any], noise: Any, p: Any
) -> None:
    run_step(_shrink, (out, x, sums, variance), float(noise), p.samples)


def run_step(step: Any, arrays: tuple[NDArray[Any], ...], *numbers: float) -> None:
    """Runs an elementwise kernel on stretches of the arrays, of which the first is the result."""
    flat = [np.require(each, requirements=["C", "A", "W"]).reshape(-1) for each in arrays]
    threads = pool.threads_for(sum(each.size for each in flat) * MULTIPLIES_PER_MOVE)
    pool.over_range(
        lambda first, stop: step(*(each[first:stop] for each in flat), *numbers), flat[0].size, threads
    )


@kernel
def _shrink(out: Any, x: Any, sums: Any, variance: Any, noise: float, samples: int) -> None:
    for i in range(len(out)):
        mean = sums[i] / samples
        out[i] = mean if variance[i] < noise else (x[i] - mean) * (1 - noise / variance[i]) + mean

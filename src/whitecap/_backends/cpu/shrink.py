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
    run_step(_shrink, out, sums, (x, variance), float(noise), p.samples)


def run_step(
    step: Any, out: NDArray[Any], spare: NDArray[Any], others: tuple[NDArray[Any], ...], *numbers: float
) -> None:
    """Runs an elementwise kernel on stretches of the arrays. It finds `spare` in `out`, and overwrites it.

    The two are usually one array, and a loop over two names for one array would stay scalar.
    """
    if spare is not out:
        out[...] = spare
    flat = [np.require(each, requirements=["C", "A", "W"]).reshape(-1) for each in (out, *others)]
    threads = pool.threads_for((len(flat) + 1) * out.size * MULTIPLIES_PER_MOVE)
    pool.over_range(
        lambda first, stop: step(*(each[first:stop] for each in flat), *numbers), out.size, threads
    )


@kernel
def _shrink(sums: Any, x: Any, variance: Any, noise: float, samples: int) -> None:
    for i in range(len(sums)):
        mean = sums[i] / samples
        sums[i] = mean if variance[i] < noise else (x[i] - mean) * (1 - noise / variance[i]) + mean

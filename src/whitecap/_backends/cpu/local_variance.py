"""`local_variance` on the CPU."""

from typing import Any

from numpy.typing import NDArray

from .compiler import kernel
from .shrink import run_step


def local_variance(out: NDArray[Any], sums: NDArray[Any], squares: NDArray[Any], p: Any) -> None:
    run_step(_local_variance, (out, sums, squares), p.samples)


@kernel
def _local_variance(out: Any, sums: Any, squares: Any, samples: int) -> None:
    for i in range(len(out)):
        mean = sums[i] / samples
        out[i] = squares[i] / samples - mean * mean

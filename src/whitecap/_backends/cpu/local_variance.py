"""`local_variance` on the CPU."""

from typing import Any

from numpy.typing import NDArray

from .compiler import kernel
from .shrink import run_step


def local_variance(out: NDArray[Any], sums: NDArray[Any], squares: NDArray[Any], p: Any) -> None:
    run_step(_local_variance, out, squares, (sums,), p.samples)


@kernel
def _local_variance(squares: Any, sums: Any, samples: int) -> None:
    for i in range(len(sums)):
        mean = sums[i] / samples
        squares[i] = squares[i] / samples - mean * mean

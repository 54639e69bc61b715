"""`log_magnitude` on the CPU: NumPy's vector loops, on pieces that stay in the cache."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.cepstrum import Bins
from ..._core.integers import ceil_div
from . import pool

_PIECE = 2**14
MULTIPLIES_PER_BIN = 60


def log_magnitude(out: NDArray[Any], spectrum: NDArray[Any], bins: Bins) -> None:
    results, values = out.reshape(-1), spectrum.reshape(-1)

    def fill(piece: slice) -> None:
        results[piece] = scaled_logarithm(values[piece], bins)

    in_pieces(fill, out.size)


def scaled_logarithm(values: NDArray[Any], bins: Bins) -> NDArray[Any]:
    magnitudes = np.abs(values)
    return np.multiply(np.log(magnitudes, out=magnitudes), 1 / bins.size, out=magnitudes)


def in_pieces(fill: Callable[[slice], None], count: int) -> None:
    def work(first: int, stop: int) -> None:
        with np.errstate(all="ignore"):
            for start in range(first * _PIECE, stop * _PIECE, _PIECE):
                fill(slice(start, start + _PIECE))

    pool.over_range(work, ceil_div(count, _PIECE), pool.threads_for(count * MULTIPLIES_PER_BIN))

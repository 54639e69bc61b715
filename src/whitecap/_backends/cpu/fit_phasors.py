"""`fit_phasors` on the CPU. Vectors run along time, and every frequency reuses a tile of times."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.phasors import SUMS, Fit, fitted
from . import pool, tuning
from .compiler import kernel
from .elementary import sine_and_cosine

_TILE = 1024
_MULTIPLIES_PER_PHASOR = 32


def fit_phasors(
    out: NDArray[Any],
    times: NDArray[Any],
    frequencies: NDArray[Any],
    values: NDArray[Any] | None,
    weights: NDArray[Any] | None,
    fit: Fit,
) -> None:
    t, f, y, w = (_readable(each) for each in (times, frequencies, values, weights))
    threads = pool.threads_for(len(t) * len(f) * _MULTIPLIES_PER_PHASOR)

    def sums_over(some_frequencies: NDArray[Any], first: int, stop: int) -> NDArray[Any]:
        sums = np.zeros((SUMS, len(some_frequencies)))
        _accumulate(sums, some_frequencies, t, y, w, np.ones((2, _TILE)), first, stop)
        return sums

    if len(f) >= min(len(t), threads * tuning.RUNS_PER_THREAD * 16):
        parts = pool.over_range(lambda first, stop: sums_over(f[first:stop], 0, len(t)), len(f), threads)
        sums = np.concatenate(parts, axis=1)
    else:
        sums = np.sum(pool.over_range(lambda *span: sums_over(f, *span), len(t), threads), axis=0)
    out[...] = fitted(np, list(sums), len(t), fit)


def _readable(array: NDArray[Any] | None) -> NDArray[Any]:
    """Always of one type to Numba. An absent array is empty."""
    view = np.require(np.empty(0) if array is None else array, requirements=["C", "A"]).view()
    view.flags.writeable = False
    return view


@kernel
def _accumulate(
    sums: Any, frequencies: Any, times: Any, values: Any, weights: Any, tile: Any, first: int, stop: int
) -> None:
    for begin in range(first, stop, _TILE):
        count = min(_TILE, stop - begin)
        w_sum = wy_sum = wyy_sum = 0.0
        for i in range(count):
            w = weights[np.uint64(begin + i)] if len(weights) else 1.0
            y = values[np.uint64(begin + i)] if len(values) else 1.0
            tile[0, i], tile[1, i] = w, w * y
            w_sum, wy_sum, wyy_sum = w_sum + w, wy_sum + w * y, wyy_sum + w * y * y
        for k in range(len(frequencies)):
            frequency = frequencies[k]
            c_sum = s_sum = cc_sum = cs_sum = yc_sum = ys_sum = 0.0
            for i in range(count):
                s, c = sine_and_cosine(frequency * times[np.uint64(begin + i)])
                wc = tile[0, i] * c
                c_sum += wc
                s_sum += tile[0, i] * s
                cc_sum += wc * c
                cs_sum += wc * s
                yc_sum += tile[1, i] * c
                ys_sum += tile[1, i] * s
            for row, total in enumerate(
                (c_sum, s_sum, cc_sum, cs_sum, yc_sum, ys_sum, w_sum, wy_sum, wyy_sum)
            ):
                sums[row, k] += total

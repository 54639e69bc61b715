"""`volterra` on the CPU.

Four lags by four of the table stay in registers while a vector loop runs over a tile of outputs, which gives
twenty multiplications for eight loads of samples.
"""

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.integers import ceil_div
from ..._core.volterra import ROWS, Volterra
from . import pool
from .compiler import helper, kernel

_TILE_BYTES = 4096


def volterra(out: NDArray[Any], x: NDArray[Any], taps: NDArray[Any], p: Volterra) -> None:
    x, table, tile = (
        np.require(x, requirements=["C", "A"]).view(),
        _folded(taps, p),
        _TILE_BYTES // out.itemsize,
    )
    x.flags.writeable = False  # always of one type to Numba

    def work(first: int, stop: int) -> None:
        some = slice(first * tile, stop * tile)
        _sum_tiles(out[some], x[some.start :], table, p.lags, p.order, np.empty(tile, out.dtype))

    multiplies = out.size * (p.lags + ROWS) ** p.order // math.factorial(p.order)
    pool.over_range(work, ceil_div(out.size, tile), pool.threads_for(multiplies))


def _folded(taps: NDArray[Any], p: Volterra) -> NDArray[Any]:
    planes, groups, side, _ = p.table_shape
    table = np.zeros((planes, side, side), taps.dtype)
    lags = np.indices(taps.shape, np.int16).reshape(p.order, -1)
    for i, j in itertools.combinations(range(p.order), 2):
        lags[i], lags[j] = np.minimum(lags[i], lags[j]), np.maximum(lags[i], lags[j])
    np.add.at(table.reshape(-1), np.ravel_multi_index(tuple(lags), table.shape[-p.order :]), taps.reshape(-1))
    return np.ascontiguousarray(table.reshape(planes, groups, ROWS, side).swapaxes(2, 3))


@kernel
def _sum_tiles(out: Any, x: Any, table: Any, lags: int, order: int, forms: Any) -> None:
    for start in range(0, len(out), len(forms)):
        y, samples = out[start : start + len(forms)], x[start:]
        for i in range(len(y)):
            y[i] = 0
        for a in range(len(table)):
            sums = y if order == 2 else forms[: len(y)]
            for i in range(len(sums)):
                sums[i] = 0
            for b in range(a - a % ROWS, lags, ROWS):
                for c in range(b, lags, ROWS):
                    _add_block(sums, samples, table[a, b // ROWS, c:], lags - 1 - b, lags - 1 - c)
            if order == 3:
                lagged = samples[lags - 1 - a :]
                for i in range(len(y)):
                    y[i] += lagged[i] * sums[i]


@helper
def _add_block(sums: Any, x: Any, taps: Any, b: int, c: int) -> None:
    """b and c are the places of the block's least lags. Beyond the greatest lag, the taps are zero."""
    b0, b1, b2, b3 = _places(b)
    c0, c1, c2, c3 = _places(c)
    t0, t1, t2, t3 = _row(taps, 0), _row(taps, 1), _row(taps, 2), _row(taps, 3)
    for i in range(np.uint64(len(sums))):
        at = x[i + c0], x[i + c1], x[i + c2], x[i + c3]
        sums[i] += (
            x[i + b0] * _dot(t0, at)
            + x[i + b1] * _dot(t1, at)
            + x[i + b2] * _dot(t2, at)
            + x[i + b3] * _dot(t3, at)
        )


@helper
def _places(first: int) -> Any:
    return (
        np.uint64(first),
        np.uint64(max(first - 1, 0)),
        np.uint64(max(first - 2, 0)),
        np.uint64(max(first - 3, 0)),
    )


@helper
def _row(taps: Any, row: int) -> Any:
    return taps[0, row], taps[1, row], taps[2, row], taps[3, row]


@helper
def _dot(u: Any, v: Any) -> Any:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2] + u[3] * v[3]

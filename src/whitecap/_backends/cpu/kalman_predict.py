"""`kalman_predict` on the CPU: a filter in each lane of a register, or BLAS for large ones."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.radar import Kalman
from . import radar_tuning as tuning
from .compiler import kernel
from .lane_matrices import by_rows, constants, in_lanes, load, multiply, place, store, transposed


def kalman_predict(
    out: tuple[()], x: NDArray[Any], P: NDArray[Any], F: NDArray[Any], Q: NDArray[Any], fading: NDArray[Any],
    B: NDArray[Any] | None, u: NDArray[Any] | None, p: Kalman,
) -> None:  # fmt: skip
    n, control = p.states, [] if B is None or u is None else [B, u]
    if n <= tuning.MOST_LANE_DIMENSION:
        in_lanes(_predict, [x, P, F, Q, fading, *control], 3 + n * n, 2 * n * n * (n + 10), p)
    else:
        x[...] = F @ x + (np.matmul(*control) if control else 0)
        np.add(fading * (F @ P @ F.mT), Q, out=P)


@kernel
def _predict(table: Any, first: int, stop: int, work: int, n: int, inputs: int, real: Any) -> None:
    single = np.int64(1)
    x, P = by_rows(place(table, 0, work), single), by_rows(place(table, 1, work), n)
    F, Q, fading = by_rows(place(table, 2, work), n), by_rows(place(table, 3, work), n), place(table, 4, work)
    B, u = by_rows(place(table, 5, work), inputs), by_rows(place(table, 6, work), single)
    zeros, one, _, spare = constants(place(table, len(table), work), real)
    moved, product = by_rows(spare, single), by_rows(spare, n)
    for group in range(first, stop):
        load(table, group, group == first, work, real)
        multiply(moved, zeros, one, F, x, (n, n, single), real)
        multiply(x, moved, one, B, u, (n, inputs, single), real)
        multiply(product, zeros, one, F, P, (n, n, n), real)
        multiply(P, Q, fading, product, transposed(F), (n, n, n), real)
        store(table, group, work, real)

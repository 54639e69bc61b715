"""`kalman_update` on the CPU: a filter in each lane of a register, or BLAS and LAPACK for large ones."""

import contextlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.radar import Kalman
from . import radar_tuning as tuning
from .compiler import kernel
from .lane_matrices import by_rows, constants, in_lanes, load, multiply, place, solve, store, transposed
from .registers import REGISTER_BYTES, everywhere, put


def kalman_update(
    out: tuple[()],
    x: NDArray[Any],
    P: NDArray[Any],
    H: NDArray[Any],
    R: NDArray[Any],
    z: NDArray[Any],
    p: Kalman,
) -> None:
    n, m = p.states, p.inputs
    if max(n, m) > tuning.MOST_LANE_DIMENSION:
        # One singular filter makes LAPACK refuse them all, whereas in lanes it spoils only itself.
        with contextlib.suppress(np.linalg.LinAlgError):
            cross = P @ H.mT
            gain = np.linalg.solve((H @ cross + R).mT, cross.mT).mT
            rest = np.eye(n, dtype=p.real) - gain @ H
            x += gain @ (z - H @ x)
            np.add(rest @ P @ rest.mT, gain @ R @ gain.mT, out=P)
            return
    spare = 3 + 3 * n * n + n * m + m + m * (m + n) + 1
    in_lanes(_update, [x, P, H, R, z], spare, 3 * (n + m) ** 2 * (n + m + 10), p)


@kernel
def _update(table: Any, first: int, stop: int, work: int, n: int, m: int, real: Any) -> None:
    single, square = np.int64(1), n * n * REGISTER_BYTES
    x, P = by_rows(place(table, 0, work), single), by_rows(place(table, 1, work), n)
    H, R = by_rows(place(table, 2, work), n), by_rows(place(table, 3, work), m)
    z = by_rows(place(table, 4, work), single)
    zeros, one, minus_one, spare = constants(place(table, len(table), work), real)
    identity, rest, product = by_rows(spare, n), by_rows(spare + square, n), by_rows(spare + 2 * square, n)
    weighted = by_rows(spare + 3 * square, m)
    residual = by_rows(weighted[0] + n * m * REGISTER_BYTES, single)
    # The gain K solves K S = P H', so the system holds the transposes of both, side by side.
    system = residual[0] + m * REGISTER_BYTES
    S, gain = transposed(by_rows(system, m + n)), transposed(by_rows(system + m * REGISTER_BYTES, m + n))
    for index in range(n * n):
        put(identity[0], index, everywhere(0 if index % (n + 1) else 1, real))
    for group in range(first, stop):
        load(table, group, group == first, work, real)
        multiply(residual, z, minus_one, H, x, (m, n, single), real)
        multiply(gain, zeros, one, P, transposed(H), (n, n, m), real)
        multiply(S, R, one, H, gain, (m, n, m), real)
        solve(system, m, m + n, real)
        multiply(x, x, one, gain, residual, (n, m, single), real)
        multiply(rest, identity, minus_one, gain, H, (n, m, n), real)
        multiply(product, zeros, one, rest, P, (n, n, n), real)
        multiply(weighted, zeros, one, gain, R, (n, m, m), real)
        multiply(P, zeros, one, weighted, transposed(gain), (n, m, n), real)
        multiply(P, P, one, product, transposed(rest), (n, n, n), real)
        store(table, group, work, real)

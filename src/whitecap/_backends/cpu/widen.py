"""`widen` on the CPU: one flat loop, which the compiler vectorises."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import pool, tuning
from .compiler import ordered_kernel


def widen(out: NDArray[Any], x: NDArray[Any], p: Any) -> None:
    flat, stored = out.reshape(-1), np.require(x, x.dtype.newbyteorder("="), ["C", "A"]).reshape(-1)
    stored.flags.writeable = False  # so that mapped files and plain arrays share one compilation
    zero, gain = out.dtype.type(p.zero), out.dtype.type(p.gain)

    def some(first: int, stop: int) -> None:
        _widen(flat[first:stop], stored[first:stop], zero, gain)

    pool.over_range(some, flat.size, pool.threads_for(flat.size * tuning.MULTIPLIES_PER_MOVE))


@ordered_kernel
def _widen(out: Any, stored: Any, zero: Any, gain: Any) -> None:
    for i in range(out.size):
        out[i] = (out.dtype.type(stored[i]) - zero) * gain

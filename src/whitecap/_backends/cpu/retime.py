"""`retime` on the CPU: a dot product an output, whose interpolated taps serve both channels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import pool
from .compiler import keep_compact, kernel
from .dot_products import read_register, write_totals
from .lines import address_of
from .memory import read, write
from .registers import REGISTER_BYTES, everywhere

_REAL = np.float32(0)


def retime(out: NDArray[Any], x: NDArray[Any], table: NDArray[Any], p: Any) -> None:
    x, depth = np.ascontiguousarray(x), p.depth
    channels = address_of(x), x.nbytes - x[0].nbytes, address_of(out), out.nbytes - out[0].nbytes
    bounds = len(table) // depth - 1, depth, x.shape[1] - depth

    def run(first: int, stop: int, owners: object = (out, x, table)) -> None:
        pair = np.empty(2, np.float32)
        _retime(*channels, address_of(table), *bounds, p.start, p.step, address_of(pair), first, stop)

    pool.over_range(run, p.outputs, pool.threads_for(4 * p.outputs * depth))


@kernel
def _retime(
    x: int, x_gap: int, y: int, y_gap: int, table: int, phases: int, depth: int, latest: int, start: float,
    step: float, pair: int, first: int, stop: int,
) -> None:  # fmt: skip
    """The gaps lead to the second channel. A single channel is its own second."""
    keep_compact()
    for output in range(first, stop):
        time = start + output * step
        whole = min(int(time), latest)  # rounding may carry a time over the edge
        phase = (time - whole) * phases
        row = min(int(phase), phases - 1)
        weight = everywhere(phase - row, _REAL)
        taps, samples = table + 4 * row * depth, x + 4 * whole
        left = right = everywhere(_REAL, _REAL)
        for offset in range(0, 4 * depth, REGISTER_BYTES):
            early = read_register(taps + offset, _REAL)
            tap = early + weight * (read_register(taps + 4 * depth + offset, _REAL) - early)
            left = left + tap * read_register(samples + offset, _REAL)
            right = right + tap * read_register(samples + x_gap + offset, _REAL)
        write_totals(pair, (left, right))
        write(y + 4 * output, read(pair, _REAL))
        write(y + y_gap + 4 * output, read(pair + 4, _REAL))

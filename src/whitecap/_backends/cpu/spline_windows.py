"""What `splat` and `sample_slopes` share. The stages of `sample` find the taps, as doubles and indices.

Their loops run over a chunk's positions innermost, so that one compilation serves every order and rank.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Shape
from ..._core.precision import DOUBLE
from ..._core.splines import Sampling
from ..._core.stencil import dense_steps
from .compiler import helper
from .pointers import pointer_to
from .sample import Plan, plan_for
from .spline_job import FILLED, PARTLY_FILLED, PLAIN
from .spline_tuning import CHUNK
from .stages import call

NOWHERE = -(2**56)  # as the offset of a tap that is `cval`; a sum with others stays negative
_BYTE = np.uint8(0)


def windows_for(shape: Shape, points: NDArray[Any] | None, p: Sampling) -> Plan:
    kind = "" if points is None else points.dtype.char
    return plan_for(shape, dense_steps(shape), DOUBLE, kind, False, p._replace(dtype=DOUBLE))


@helper
def start_chunk(job: Any, item: int) -> tuple[int, int]:
    """Its first position and their count, which may be zero. Items go down a band of rows, then across."""
    rest, row = divmod(item, job.band)
    band, column = divmod(rest, job.chunks)
    position, column = (band * job.band + row) * job.width, column * job.chunk
    job.any_state = PLAIN
    for i in range(CHUNK):
        pointer_to(job.states, _BYTE)[i] = PLAIN
    return position + column, min(job.chunk, job.width - column) if position < job.positions else 0


@helper
def locate(job: Any, axis: Any, count: int) -> None:
    """Fills an axis's tables from coordinates that were brought near, with `NOWHERE` for `cval`."""
    call(job.locate, job, axis, count)
    if job.any_state != PLAIN:
        states, starts = pointer_to(job.states, _BYTE), pointer_to(job.starts + 8 * axis.number * CHUNK, 0.0)
        for tap in range(job.taps):
            offsets = pointer_to(job.offsets + 8 * (axis.number * job.taps + tap) * CHUNK, 0)
            for i in range(count):
                is_beyond = states[i] & PARTLY_FILLED and not 0 <= starts[i] + tap < axis.length
                if is_beyond or states[i] & FILLED:
                    offsets[i] = NOWHERE


@helper
def tap_row(job: Any, line: int, number: int) -> int:
    """A window is lines of taps along the last axis. This is the tables' row for one along another."""
    for _ in range(job.rank - 2 - number):
        line //= job.taps
    return (number * job.taps + line % job.taps) * CHUNK


@helper
def lines_in_window(job: Any) -> int:
    lines = 1
    for _ in range(job.rank - 1):
        lines *= job.taps
    return lines


@helper
def find_line(job: Any, line: int, offsets: Any, weights: Any, count: int) -> None:
    """The offset and the weight that each position's line has from all axes but the last."""
    for i in range(count):
        offsets[i], weights[i] = 0, 1.0
    for number in range(job.rank - 1):
        row = tap_row(job, line, number)
        steps, factors = pointer_to(job.offsets + 8 * row, 0), pointer_to(job.weights + 8 * row, 0.0)
        for i in range(count):
            offsets[i] += steps[i]
            weights[i] *= factors[i]

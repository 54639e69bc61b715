"""`mix` on the CPU."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.integers import ceil_div
from ..._core.mixing import Mixing
from . import pool
from .compiler import kernel
from .lines import address_of, zero_like
from .memory import read, size_of
from .mix_tuning import MIX_MULTIPLIES, MIX_TILE
from .oscillator import SCRATCH, described, job_format, mix_line
from .stages import call

_JOB = job_format("mix", "y", "increments", "tiles")


def mix(out: NDArray[Any], x: NDArray[Any], increments: NDArray[np.int64] | None, p: Mixing) -> None:
    signal, lines, fields = described(x, None, p, planar=False)
    increments = None if increments is None else np.ascontiguousarray(increments)
    tiles, real = ceil_div(out.shape[-1], MIX_TILE), zero_like(p.dtype)
    job = _JOB(signal, *fields, address_of(out), address_of(increments), tiles)

    def run(first: int, stop: int, owners: object = (out, signal, increments)) -> None:
        scratch = np.empty(SCRATCH, real.dtype)
        _mix(job, address_of(scratch), real, first, stop)

    pool.over_range(run, lines * tiles, pool.threads_for(out.nbytes // 8 * MIX_MULTIPLIES))


@kernel
def _mix(jobs: Any, scratch: int, real: Any, first: int, stop: int) -> None:
    job = jobs[0]
    for task in range(first, stop):
        line = task // job.tiles
        begin = (task - line * job.tiles) * MIX_TILE
        increment = read(job.increments + 8 * line, line) if job.increments else job.increment
        if task == first or (job.increments and begin == 0):
            call(job.table_maker, scratch, increment, job.length)
        target = job.y + (line * job.length + begin) * 2 * size_of(real)
        mix_line(job, line, increment, begin, min(begin + MIX_TILE, job.length), target, 0, scratch, real)

"""`lag_products` on the CPU."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.polyphase import Phases, Polyphase, phases_of
from . import pool, tuning
from .compiler import kernel
from .lines import JobFormat, Signal, line_address
from .memory import converted, read

_JOB = JobFormat("lag_products", *Phases._fields)


def lag_products(out: NDArray[Any], x: NDArray[Any], y: NDArray[Any], p: Polyphase) -> None:
    out[...] = 0
    if y.size == 0 or x.size == 0:
        return
    signal, phases = Signal(x, p.axis), phases_of(p)
    job, rows = _JOB(signal, *phases), min(phases.up, phases.tap_count)
    weights = np.ascontiguousarray(y).reshape(-1)

    def run(first: int, stop: int) -> NDArray[Any]:
        sums = np.zeros((2 if x.dtype.kind == "c" else 1, rows, phases.depth), np.result_type(y.dtype, "f8"))
        _accumulate(job, weights, sums, signal.source, first, stop)
        return sums

    threads = pool.threads_for(y.size * phases.depth * tuning.MULTIPLIES_PER_MOVE)
    parts = np.sum(pool.over_range(run, y.size, threads), axis=0)
    sums = parts[0] if len(parts) == 1 else parts[0] - 1j * parts[1]
    out[phases.first_tap :: phases.tap_step] = sums.T[::-1].reshape(-1)[: phases.tap_count]


@kernel
def _accumulate(jobs: Any, weights: Any, sums: Any, source: Any, first: int, stop: int) -> None:
    """Each output adds its window, times its weight, to its phase's row: `sums[part, phase, oldest first]`.

    Sums run over a whole signal, so they are kept in double precision.
    """
    job = jobs[0]
    step, channels = job.step, job.inner // job.parts
    for place in range(first, stop):
        row, channel = divmod(place, channels)
        outer, output = divmod(row, job.outputs)
        oldest, phase = divmod(job.start + output * job.down, job.up)
        oldest += job.origin
        if phase < job.tap_count:
            weight, low, high = weights[place], max(-oldest, 0), min(job.depth, job.length - oldest)
            for part in range(job.parts):
                window = line_address(job, outer * job.inner + channel * job.parts + part) + oldest * step
                for age in range(low, high):
                    sums[part, phase, np.uint64(age)] += weight * converted(
                        read(window + age * step, source), 0.0
                    )

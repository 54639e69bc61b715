"""`lag_products` on the CPU."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.polyphase import Phases, Polyphase, phases_of
from . import pool, tuning
from .compiler import kernel
from .lines import JobFormat, Signal, address_of, line_address, zero_like
from .memory import converted, read
from .pointers import pointer_to

_JOB = JobFormat("lag_products", *Phases._fields)
_TILE = 1024  # outputs whose products are summed in their own precision


def lag_products(out: NDArray[Any], x: NDArray[Any], y: NDArray[Any], p: Polyphase) -> None:
    out[...] = 0
    if y.size == 0 or x.size == 0:
        return
    if p.up == p.down == 1 and p.axis == x.ndim - 1 and x.dtype == y.dtype and x.dtype.kind == "f":
        out[...] = _as_dot_products(x, y, p)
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


def _as_dot_products(x: NDArray[Any], y: NDArray[Any], p: Polyphase) -> NDArray[Any]:
    """At one rate, a tap's sum is the product of two stretches of memory, however few the taps are."""
    x, y = (np.require(each, requirements=["C", "A"]) for each in (x, y))

    def run(first: int, stop: int) -> NDArray[Any]:
        sums, lines = np.zeros(p.tap_count), (address_of(x), x.shape[-1], address_of(y), p.outputs)
        _multiply_tiles(sums, *lines, p.start, zero_like(x.dtype), first, stop)
        return sums

    tiles = y.size // p.outputs * -(-p.outputs // _TILE)
    return np.sum(pool.over_range(run, tiles, pool.threads_for(y.size * p.tap_count)), axis=0)


@kernel
def _multiply_tiles(
    sums: Any, x: int, length: int, y: int, outputs: int, start: int, zero: Any, first: int, stop: int
) -> None:
    samples, weights = pointer_to(x, zero), pointer_to(y, zero)
    for task in range(first, stop):
        line, tile = divmod(task, (outputs + _TILE - 1) // _TILE)
        for tap in range(len(sums)):
            lead, total = start - tap, zero
            for output in range(max(tile * _TILE, -lead), min((tile + 1) * _TILE, outputs, length - lead)):
                total += samples[line * length + lead + output] * weights[line * outputs + output]
            sums[tap] += total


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

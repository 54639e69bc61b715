"""Plans and runs `upfirdn` on the CPU."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import operand_dtype
from ..._core.lines import Lines
from ..._core.memo import ArrayMemo, contents
from ..._core.polyphase import Phases, Polyphase, phases_of
from . import pool, tuning
from .lanes import movers, workspace
from .lines import Signal, address_of, zero_like
from .upfirdn_kernels import BAND, JOB, in_bands, one_by_one

_banks = ArrayMemo()


class _Plan(NamedTuple):
    phases: Phases
    threads: int
    gap: int  # zeros between the bank's rows
    segments: int  # of each line; 0 if outputs are computed one by one
    segment_outputs: int
    vectors: int


def upfirdn(
    out: NDArray[Any],
    x: NDArray[Any],
    taps: NDArray[Any],
    level: NDArray[Any] | None,
    history: NDArray[Any] | None,
    p: Polyphase,
) -> None:
    if taps.dtype.kind == "c":
        _with_complex_taps(out, x, taps, level, history, p)
        return
    signal = Signal(x, p.axis, p.boundary, p.fill, level, history)
    plan = _plan(signal.lines, p, taps.itemsize, 0 if history is None else history.shape[p.axis])
    phases, real = plan.phases, zero_like(taps.dtype)
    bank_key = contents(taps), p.up, phases.tap_step, phases.first_tap, plan.gap
    bank = _banks.get(bank_key, lambda: _bank(taps, phases, plan.gap))
    first_row, pitch = address_of(bank) + plan.gap * bank.itemsize, phases.depth + plan.gap
    stages = movers(signal, taps.dtype) if plan.segments else (0, 0, 0, 0)
    job = JOB(
        signal, *stages, *phases, address_of(out), first_row, pitch, plan.segments, plan.segment_outputs
    )
    owners = out, bank, signal  # a thread that outlives an interrupted caller still needs their memory

    def run_bands(first: int, stop: int, owners: object = owners) -> bool:
        return in_bands(job, workspace(), real, first, stop)

    def run_singly(first: int, stop: int, owners: object = owners) -> None:
        one_by_one(job, signal.source, real, plan.segments > 0, first, stop)

    if not plan.segments or any(pool.over_range(run_bands, plan.vectors, plan.threads)):
        pool.over_range(run_singly, signal.lines.total * p.outputs, plan.threads)


def _with_complex_taps(
    out: NDArray[Any],
    x: NDArray[Any],
    taps: NDArray[Any],
    level: NDArray[Any] | None,
    history: NDArray[Any] | None,
    p: Polyphase,
) -> None:
    """The taps' real and imaginary parts, one after the other."""
    part = np.empty(out.shape, operand_dtype(x.dtype, p.dtype))
    upfirdn(part, x, taps.real, level, history, p)
    out[...] = part
    upfirdn(part, x, taps.imag, level, history, p)
    with np.errstate(invalid="ignore", over="ignore"):
        if level is not None:
            part -= level
        out.imag += part.real
        if part.dtype.kind == "c":
            out.real -= part.imag


def _bank(taps: NDArray[Any], phases: Phases, gap: int) -> NDArray[Any]:
    rows = min(phases.up, phases.tap_count + 1)  # phases beyond the last tap share a row of zeros
    by_age = np.zeros(phases.depth * rows, taps.dtype)
    by_age[: phases.tap_count] = taps[phases.first_tap :: phases.tap_step]
    bank = np.zeros(gap + rows * (phases.depth + gap), taps.dtype)
    bank[gap:].reshape(rows, -1)[:, : phases.depth] = by_age.reshape(-1, rows)[::-1].T
    return bank


@functools.lru_cache(maxsize=512)
def _plan(lines: Lines, p: Polyphase, itemsize: int, before: int) -> _Plan:
    phases = phases_of(p)
    up, down, depth, outputs = phases.up, phases.down, phases.depth, phases.outputs
    terms = min(depth, before + lines.length) if p.is_zero_outside else depth
    moves = (outputs + min(lines.length, outputs * depth)) * tuning.MULTIPLIES_PER_MOVE
    threads = pool.threads_for(lines.total * (outputs * terms + moves) * itemsize // 4)
    lanes = tuning.VECTOR_BYTES // itemsize
    # Bands can skip the zeros outside a signal only where each lane has a whole line.
    mostly_outside = depth > tuning.MOST_OUTSIDE * terms
    if depth * up < tuning.LEAST_OVERLAP * down or (mostly_outside and lines.total < lanes // 2):
        return _Plan(phases, threads, 0, 0, 0, 0)

    if mostly_outside:
        segments = 1
    elif lines.bundle >= lanes:
        # Short segments make a thread sweep across the channels while their pages are at hand.
        segments = -(-outputs // tuning.TILE_OUTPUTS)
    else:
        wanted = lanes * (threads * tuning.RUNS_PER_THREAD if threads > 1 else 1)
        segments = 1 if lines.total >= 8 * wanted else wanted // math.gcd(wanted, lines.total)
        segments = min(segments, max(-(-outputs // (4 * tuning.TILE_OUTPUTS)), lanes // lines.total))
    segment_outputs = -(-outputs // (segments * up)) * up
    segments = -(-outputs // segment_outputs)
    return _Plan(
        phases, threads, phases.spread(BAND), segments, segment_outputs, -(-lines.total * segments // lanes)
    )

"""Plans and runs `recur` on the CPU."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import real_dtype
from ..._core.cascade import MOST_ORDER, Cascade, Recursion
from ..._core.transition import transition_of
from . import pool, recur_tuning, tuning
from .lanes import movers, workspace
from .lines import Signal, address_of, zero_like
from .recur_kernels import JOB, in_lanes, section_runners
from .recur_serial import BIQUADS_AT_ONCE, any_order, biquads, carry

Array = NDArray[Any]


def recur(out: tuple[Array, Array], x: Array, state: Array | None, p: Recursion) -> None:
    y, final = out
    final[...] = 0 if state is None else state
    advance(y, x, final.reshape(-1, p.cascade.states), p)


def advance(y: Array | None, x: Array, states: Array, p: Recursion) -> None:
    """Filters x into y, which may be x itself or absent, and updates `states`, which has a row a line."""
    if p.dtype.kind == "c" and x.dtype.kind != "c":
        x = x.astype(p.dtype)
    little = x.size * max(p.cascade.states, 4) < recur_tuning.LEAST_VECTOR_WORK
    little = little or x.shape[p.axis] < recur_tuning.LEAST_VECTOR_STEPS
    is_serial = little or p.cascade.dtype.kind == "c" or p.cascade.order > MOST_ORDER
    (_serially if is_serial else _in_lanes)(y, x, states, p)


def _serially(y: Array | None, x: Array, states: Array, p: Recursion) -> None:
    length, cascade = x.shape[p.axis], p.cascade
    is_last = p.axis == x.ndim - 1
    lines = x if is_last else np.moveaxis(x, p.axis, -1)
    samples = np.ascontiguousarray(lines[..., ::-1] if p.reverse else lines, p.dtype).reshape(-1, length)
    in_place = y is not None and is_last and not p.reverse and y is not x
    results = y.reshape(-1, length) if y is not None and in_place else np.empty_like(samples)
    rows, held = _rows(cascade, padded=True), states
    if len(rows) > cascade.sections:
        held = np.zeros((len(states), 2 * len(rows)), p.dtype)
        held[:, : cascade.states] = states
    samples = _read_only(samples)  # one compilation then serves writable and read-only input
    kernel = functools.partial(biquads if _as_biquads(cascade) else any_order, rows, samples, results, held)
    pool.over_range(
        kernel, len(states), pool.threads_for(x.size * cascade.states * tuning.MULTIPLIES_PER_MOVE)
    )
    if held is not states:
        states[...] = held[:, : cascade.states]
    if y is not None and not in_place:
        target = np.moveaxis(y, p.axis, -1)
        target[...] = (results[:, ::-1] if p.reverse else results).reshape(target.shape)


def _in_lanes(y: Array | None, x: Array, states: Array, p: Recursion) -> None:
    """Few lines are cut into equal segments, run from rest and then from true states."""
    signal, cascade, real = Signal(x, p.axis), p.cascade, real_dtype(p.dtype)
    lines, length, lanes = signal.lines.total, signal.lines.length, tuning.VECTOR_BYTES // real.itemsize
    threads = pool.threads_for(lines * length * (cascade.states + 2) * tuning.MULTIPLIES_PER_MOVE)
    segments = _segments(lines, length, lanes * threads)
    # Segments a multiple of the page size apart would evict each other from the caches.
    steps = length // segments - (16 if length // segments % 128 == 0 else 0)
    power = _power(cascade, steps) if segments > 1 else None
    if power is None:
        segments, steps = 1, length
    if lines * segments < lanes // 4:
        _serially(y, x, states, p)
        return

    # A complex line is two real ones, each with a state of its own.
    by_part = states.view(real).reshape(len(states), cascade.states, -1).transpose(0, 2, 1)
    by_segment = np.zeros((lines, segments, cascade.states), real)
    initial, rows = by_part.reshape(lines, -1), _rows(cascade)
    stages = movers(signal, real)
    sections = address_of(rows), cascade.sections, cascade.order
    runners = section_runners(real, cascade.order, cascade.sections)

    def run(stores: bool, begin: int, steps: int, held_states: Array) -> None:
        count = held_states.shape[1]
        opening = length - begin - steps if p.reverse else begin
        target = address_of(y) if stores and y is not None else 0
        job = JOB(signal, *stages, target, length, p.reverse, opening, count, steps, *sections, *runners)

        def work(first_vector: int, stop_vector: int, owners: object = (signal, y, rows)) -> None:
            room = np.empty((cascade.states + 1) * tuning.VECTOR_BYTES, np.uint8)
            held = -(-address_of(room) // tuning.VECTOR_BYTES) * tuning.VECTOR_BYTES
            in_lanes(job, workspace(), zero_like(real), held_states, held, first_vector, stop_vector)

        pool.over_range(
            work,
            -(-lines * count // lanes),
            threads if steps > tuning.TILE_OUTPUTS or count == segments else 1,
        )

    if power is not None:
        by_segment[:, 0] = initial
        run(False, 0, steps, by_segment)
        carry(power, by_segment, np.empty((2, cascade.states, 2)))
    by_segment[:, 0] = initial
    run(True, 0, steps, by_segment)
    last = np.ascontiguousarray(by_segment[:, -1:])
    if segments * steps < length:
        run(True, segments * steps, length - segments * steps, last)
    by_part[...] = last.reshape(by_part.shape)


def _segments(lines: int, length: int, all_lanes: int) -> int:
    """Splitting doubles the arithmetic, so it pays only if lines leave half of the lanes idle."""
    if 2 * lines > all_lanes:
        return 1
    wanted = all_lanes * recur_tuning.VECTORS_PER_THREAD
    return max(1, min(wanted // math.gcd(wanted, lines), length // recur_tuning.LEAST_SEGMENT_STEPS))


@functools.lru_cache(maxsize=128)
def _power(cascade: Cascade, steps: int) -> Array | None:
    return transition_of(cascade).power(steps)


def _as_biquads(cascade: Cascade) -> bool:
    return cascade.order == 2 and cascade.sections > 1


@functools.lru_cache(maxsize=128)
def _rows(cascade: Cascade, padded: bool = False) -> Array:
    """Coefficients as kernels take them. If `padded`, sections that change nothing fill the last group."""
    rows = cascade.rows.copy()
    rows[:, cascade.order + 1 :] *= -1
    if padded and _as_biquads(cascade):
        identity = np.eye(1, 5, dtype=rows.dtype)
        rows = np.concatenate([rows, *[identity] * (-len(rows) % BIQUADS_AT_ONCE)])
    return rows


def _read_only(array: Array) -> Array:
    view = array.view() if array.flags.aligned else array.copy()
    view.flags.writeable = False
    return view

"""Launches `recur` on the GPU."""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, real_dtype
from ..._core.boundary import Boundary
from ..._core.cascade import MOST_ORDER, Cascade, Recursion
from ..._core.integers import ceil_div, round_up
from ..._core.lines import Lines
from ..._core.memo import frozen
from ..._core.transition import transition_of
from . import recur_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import Launch, Limits
from .signal import cpp_type, readable, signal_head, signal_tail, words
from .tuning import PLAIN_THREADS

_WIDE = np.dtype(np.complex128)  # the size of `Wide`
_FLAG = np.dtype(np.int32)
_STRETCH_BYTES = 16


class Run(NamedTuple):
    """A `Recursion`, and what the kernels can do besides for either half of a `RoundTrip`."""

    cascade: Cascade
    axis: int
    dtype: DType
    reverse: bool
    boundary: Boundary = Boundary.CONSTANT
    margin: int = 0
    skip: int = 0  # first steps whose outputs are dropped
    steady: bool = False  # the initial state is one for all lines, to be scaled by each one's first sample
    room: int = 0  # places left unwritten after each line's outputs, so that lines can start aligned

    def steps(self, length: int) -> int:
        return length + 2 * self.margin


class _LanesPlan(NamedTuple):
    segments: int
    from_rest: Launch
    storing: Launch
    lanes_fields: bytes  # the end of `LanesJob`
    spoiling: Launch
    spoil_fields: bytes  # the end of `SpoilJob`
    powers: NDArray[Any] | None  # for every round of carrying, if there is any
    rounds: int


class _BlockPlan(NamedTuple):
    launch: Launch
    powers: NDArray[Any]
    fields: bytes  # the end of `BlockJob`


def recur(out: tuple[Array, Array], x: Array, state: Array | None, p: Recursion) -> None:
    launch_run(*out, x, state, Run(*p[:4]))


def launch_run(y: Array, final: Array, x: Array, state: Array | None, p: Run) -> None:
    if p.dtype.kind == "c" and "c" not in (x.dtype.kind, p.cascade.dtype.kind):  # only the state is complex
        x = runtime.compact(x).astype(p.dtype)
    elif x.itemsize < 4:  # too small for an asynchronous copy
        x = runtime.compact(x).astype(np.float32)
    x, lines = readable(x, p.axis)
    if p.reverse:
        x, lines = readable(x[(slice(None),) * p.axis + (slice(None, None, -1),)], p.axis)
    state = None if state is None else runtime.compact(state)
    geometry, plan = _plan(p, lines, x.dtype, runtime.limits())
    arrays = words(0 if state is None else runtime.address(state), runtime.address(y), runtime.address(final))
    run = signal_head(x, p.axis, p.boundary) + geometry + arrays

    if isinstance(plan, _BlockPlan):
        powers = runtime.compact(plan.powers)
        runtime.launch(plan.launch, run + words(runtime.address(powers)) + plan.fields)
    elif isinstance(plan, Launch):
        coefficients, spare = runtime.compact(p.cascade.rows), runtime.empty(final.shape, final.dtype)
        runtime.launch(plan, run + words(runtime.address(coefficients), runtime.address(spare)))
    elif plan.segments == 1:
        runtime.launch(plan.storing, run + words(0, 0) + plan.lanes_fields)
    else:
        carried = None if plan.powers is None else _carried(plan, run, lines.total, p)
        spoiled = runtime.empty((lines.total * plan.segments,), _FLAG)
        scratch = words(0 if carried is None else runtime.address(carried), runtime.address(spoiled))
        runtime.launch(plan.storing, run + scratch + plan.lanes_fields)
        runtime.launch(plan.spoiling, run + words(runtime.address(spoiled)) + plan.spoil_fields)


def _carried(plan: _LanesPlan, run: bytes, lines: int, p: Run) -> Array:
    """The true state at the end of every segment."""
    numbers = _numbers(p)
    size = numbers if p.cascade.dtype.kind == "c" else p.cascade.states
    total = lines * plan.segments * numbers
    states = runtime.empty((total,), _WIDE)
    runtime.launch(plan.from_rest, run + words(runtime.address(states), 0) + plan.lanes_fields)
    spare, powers = runtime.empty((total,), _WIDE), runtime.compact(plan.powers)
    instance = Instance("recur_carry.cu", f"recur_carry<{cpp_type(real_dtype(p.dtype))}>")
    for done in range(plan.rounds):
        these_powers = runtime.address(powers) + done * powers.nbytes // plan.rounds
        job = words(runtime.address(states), runtime.address(spare), these_powers, total, plan.segments)
        job += words(tuning.CARRY_RADIX**done, size, numbers // size)
        runtime.launch(Launch(instance, ceil_div(total, PLAIN_THREADS), PLAIN_THREADS), job)
        states, spare = spare, states
    return states


@functools.lru_cache(maxsize=128)
def _plan(
    p: Run, lines: Lines, stored: DType, limits: Limits
) -> tuple[bytes, _LanesPlan | _BlockPlan | Launch]:
    """The fields of `Recursion` that hold no address, and how to run it."""
    geometry = signal_tail(lines, stored.itemsize)
    geometry += words(p.reverse, p.margin, p.skip, p.steady, p.steps(lines.length), p.cascade.states, p.room)
    run_type = f"Recursion<{cpp_type(stored)}, {cpp_type(p.cascade.dtype)}>"
    if p.cascade.order <= MOST_ORDER:
        return geometry, _in_blocks(p, lines, run_type, limits) or _in_lanes(
            p, lines, stored, run_type, limits
        )
    threads = min(round_up(p.cascade.order, 32), 512)
    return geometry, Launch(Instance("recur_long.cu", f"recur_long<{run_type}>"), lines.total, threads)


def _in_blocks(p: Run, lines: Lines, run_type: str, limits: Limits) -> _BlockPlan | None:
    cascade, steps, threads = p.cascade, p.steps(lines.length), tuning.BLOCK_THREADS
    if not tuning.suits_blocks(lines.total, steps, _numbers(p), limits):
        return None
    segment_steps = 1 << (ceil_div(steps, threads) - 1).bit_length()
    rounds = range((ceil_div(steps, segment_steps) - 1).bit_length())
    matrices = [transition_of(cascade).power(segment_steps << done) for done in rounds]
    powers = [matrix for matrix in matrices if matrix is not None]
    if len(powers) < len(matrices):
        return None
    instance = Instance(
        "recur_block.cu", f"recur_block<{run_type}, {cascade.sections}, {cascade.order}, {threads}>"
    )
    launch = Launch(instance, lines.total, threads, threads * (_numbers(p) | 1) * _WIDE.itemsize)
    return _BlockPlan(launch, frozen(np.ravel(powers)), words(segment_steps) + _padded(cascade))


def _numbers(p: Run) -> int:
    """The reals in one line's state."""
    return p.cascade.states * (2 if p.dtype.kind == "c" else 1)


def _padded(cascade: Cascade) -> bytes:
    return cascade.packed + bytes(-len(cascade.packed) % 8)


def _in_lanes(p: Run, lines: Lines, stored: DType, run_type: str, limits: Limits) -> _LanesPlan:
    cascade, steps = p.cascade, p.steps(lines.length)
    tile, segment_steps, warm_up = tuning.split(cascade, lines.total, steps, p.dtype.itemsize, limits)
    rounds, lead = [], -p.skip % tile
    if segment_steps < steps and not warm_up:
        rounds = _powers(cascade, segment_steps, steps + lead)
    if segment_steps >= steps or not (warm_up or rounds):  # without powers, it is too unstable to split
        segment_steps, warm_up, lead = round_up(steps, tile), 0, 0
    segments = ceil_div(steps + lead, segment_steps)
    abreast = min(1 << lines.bundle.bit_length() - 1, 32)

    def launch(stores: bool) -> Launch:
        shape = cascade.sections, cascade.order, tile, abreast, abreast if lines.inner > 1 else 1, int(stores)
        instance = Instance("recur_lanes.cu", f"recur_lanes<{run_type}, {', '.join(map(str, shape))}>")
        place_bytes = 2 * stored.itemsize + (p.dtype.itemsize if stores and stored != p.dtype else 0)
        shared = 64 * _STRETCH_BYTES + 32 * (tile + 1) * place_bytes
        return Launch(instance, ceil_div(lines.total * segments, 32), 32, shared)

    fields = words(segments, segment_steps, warm_up, lead) + _padded(cascade)
    spoiler = Instance("recur_spoil.cu", f"recur_spoil<{run_type}>")
    spoiling = Launch(spoiler, lines.total, min(round_up(segments, 32), 1024), _FLAG.itemsize)
    powers = frozen(np.ravel(rounds)) if rounds else None
    spoil_fields = words(segments, segment_steps, lead)
    return _LanesPlan(
        segments, launch(False), launch(True), fields, spoiling, spoil_fields, powers, len(rounds)
    )


def _powers(cascade: Cascade, segment_steps: int, steps: int) -> list[list[NDArray[np.float64]]]:
    """Each round's matrices, by columns, as far back as a state matters; none if one grows too large."""
    transition, distance = transition_of(cascade), segment_steps
    rounds: list[list[NDArray[np.float64]]] = []
    while not rounds or distance < min(steps, transition.memory or steps):
        # No segment looks back past the start of its line, so the powers for that are never read.
        matrices = [transition.power(min(back * distance, steps)) for back in range(1, tuning.CARRY_RADIX)]
        rounds.append([matrix.swapaxes(0, 1) for matrix in matrices if matrix is not None])
        if len(rounds[-1]) < len(matrices):
            return []
        distance *= tuning.CARRY_RADIX
    return rounds

"""Packs all of a job that sizes and strides fix, so that a call adds only addresses and scalars."""

import math
import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..._backends.cuda import runtime
from ..._backends.cuda.runtime import WARP, Launch
from ..._backends.cuda.signal import words
from ..._core.integers import round_up
from ..axes import Axis, merged_axes
from ..program import REDUCTIONS, Kernel, Loop, Program
from . import scalars, tuning
from .form import Form, form_of
from .steps import instance_of
from .sweeps import POSITIONS, has_reductions, stores_in_sweep
from .teams import teams_for
from .tiles import Tiling, alignments, item_tiling

_BYTES = np.dtype(np.uint8)
_pack_progress = struct.Struct("=Qq").pack


def prepare(program: Program, loop: Loop) -> Kernel:
    """The runtime compiles at the first launch, for the GPU that is current then."""
    form = form_of(program, loop)
    return (_over_rows if has_reductions(program) else _over_elements)(program, loop, form)


def _over_elements(program: Program, loop: Loop, form: Form) -> Kernel:
    tiling = item_tiling(_axes(program, loop, slice(None)), tuning.THREADS, form)
    plan = Launch(instance_of(program, form), tiling.tile_count, round_up(tiling.lane_count, WARP))
    operands, items = _operand_packer(program, form), _item_packer(program, form, tiling)

    def kernel(addresses: Sequence[int], values: Sequence[Any]) -> None:
        runtime.launch(plan, operands(addresses, values) + items(addresses))

    return kernel


def _over_rows(program: Program, loop: Loop, form: Form) -> Kernel:
    split, sweeps = len(loop.shape) - loop.reduced, max(program.sweeps_before())
    stores_last = bool(stores_in_sweep(program, sweeps))
    outer, row = _axes(program, loop, slice(split)), _axes(program, loop, slice(split, None))
    teams = teams_for(outer, row, form, runtime.limits().processors, revisits=sweeps + stores_last > 1)
    blocks, partials = teams.rows.tile_count, _partial_sizes(program)
    shared_bytes = teams.threads * max(partials) if teams.members > 1 else 0
    plan = Launch(instance_of(program, form), blocks * teams.parts, teams.threads, shared_bytes)
    stride = round_up(plan.blocks * teams.teams * max(partials), 16)
    tail = teams.rows.packed(form) + words(stride) + teams.packed()
    operands, items = _operand_packer(program, form), _item_packer(program, form, teams.row)
    plans = [plan] * sweeps + [plan if stores_last else plan._replace(blocks=blocks)]

    def whole(addresses: Sequence[int], values: Sequence[Any]) -> None:
        runtime.launch(plan, operands(addresses, values) + _pack_progress(0, 0) + items(addresses) + tail)

    def in_parts(addresses: Sequence[int], values: Sequence[Any]) -> None:
        scratch = runtime.empty((stride * len(partials),), _BYTES)
        head, rest = operands(addresses, values), items(addresses) + tail
        for finished, launch in enumerate(plans):
            runtime.launch(launch, head + _pack_progress(runtime.address(scratch), finished) + rest)

    return whole if teams.parts == 1 else in_parts


def _partial_sizes(program: Program) -> list[int]:
    """The most bytes that each reduction's `Partial` takes."""
    return [
        max(4, dtype.itemsize) if op not in POSITIONS else 2 * max(8, program.steps[args[0]].dtype.itemsize)
        for op, dtype, args in program.steps
        if op in REDUCTIONS
    ]


def _axes(program: Program, loop: Loop, chosen: slice) -> list[Axis]:
    """These axes as tiles.py takes them. Positions travel like an array, so a row too may go in any order."""
    counts = any(step.op in POSITIONS for step in program.steps)
    split = len(loop.shape) - loop.reduced
    positions = tuple(
        math.prod(loop.shape[k + 1 :]) * (counts and k >= split) for k in range(len(loop.shape))
    )
    axes, _ = merged_axes(
        Loop(loop.shape[chosen], tuple(each[chosen] for each in (*loop.strides, positions)))
    )
    sizes = [dtype.itemsize for dtype in program.array_dtypes()] + [1]
    return [
        Axis(length, tuple(stride * size for stride, size in zip(strides, sizes, strict=True)))
        for length, strides in reversed(axes)
    ]


def _operand_packer(program: Program, form: Form) -> Callable[[Sequence[int], Sequence[Any]], bytes]:
    pack_addresses, pack_scalars = struct.Struct(f"={form.arrays}Q").pack, scalars.packer(program)
    return lambda addresses, values: pack_addresses(*addresses) + pack_scalars(values)


def _item_packer(program: Program, form: Form, tiling: Tiling) -> Callable[[Sequence[int]], bytes]:
    """Only speed hangs on the choice: a thread checks the alignment of each wide access itself."""
    adjacent, interleaved = (tiling.packed_with_items(form, adjacent=choice) for choice in (True, False))
    wanted = alignments(tiling, [dtype.itemsize for dtype in program.array_dtypes()], form)
    if wanted is None:
        return lambda _: interleaved

    def packed(addresses: Sequence[int]) -> bytes:
        for array, multiple in wanted:
            if addresses[array] % multiple:
                return interleaved
        return adjacent

    return packed

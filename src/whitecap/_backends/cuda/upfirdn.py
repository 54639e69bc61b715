"""Launches `upfirdn` on the GPU, with the kernel and the tile that `tuning` picks."""

import functools
from typing import NamedTuple

from ..._core.arrays import Array, DType, operand_dtype
from ..._core.integers import ceil_div
from ..._core.lines import Lines
from ..._core.polyphase import Polyphase, phases_of
from . import runtime, tuning
from .compiler import Instance
from .runtime import Launch, Limits
from .signal import cpp_type, readable, signal_head, signal_tail, words
from .upfirdn_tiles import BandTile, BranchTile, DirectTile, Work

_MOST_BLOCKS = 2**31 - 1
_UNBOUNDED = 2**62


class Plan(NamedTuple):
    launches: tuple[Launch, ...]
    fields: bytes  # of the job, after the problem and the table's address
    table_size: int = 0


def upfirdn(
    out: Array, x: Array, taps: Array, level: Array | None, history: Array | None, p: Polyphase
) -> None:
    x, lines = readable(x, p.axis)
    taps = runtime.compact(taps)
    level = None if level is None else runtime.compact(level)
    history = None if history is None else runtime.compact(history)
    before = 0 if history is None else history.shape[p.axis]
    geometry, plan = _plan(lines, p, x.dtype, taps.dtype, level is not None, before, runtime.limits())
    start(plan, signal_head(x, p.axis, p.boundary, p.fill, level, history) + geometry, taps, out)


def start(plan: Plan, job: bytes, taps: Array, out: Array) -> None:
    """`job` holds the problem's signal and phases."""
    job += words(runtime.address(taps), runtime.address(out))
    if plan.table_size:
        table = runtime.empty((plan.table_size,), taps.dtype)
        job += words(runtime.address(table))
    for launch in plan.launches:
        runtime.launch(launch, job + plan.fields)


@functools.lru_cache(maxsize=512)
def _plan(
    lines: Lines, p: Polyphase, stored: DType, tap: DType, levelled: bool, before: int, limits: Limits
) -> tuple[bytes, Plan]:
    phases = phases_of(p)
    sample_bytes = operand_dtype(stored, p.dtype).itemsize
    nonzero = range(-before, lines.length) if p.is_zero_outside else None
    work = Work(lines, phases, nonzero, sample_bytes, tap.itemsize, p.dtype.itemsize)
    problem = f"Polyphase<{cpp_type(stored)}, {cpp_type(tap)}, {str(levelled).lower()}>"
    return signal_tail(lines, stored.itemsize) + words(*phases), plan_for(problem, work, limits)


def plan_for(problem: str, work: Work, limits: Limits) -> Plan:
    """`problem` names a `Polyphase`."""
    tile = tuning.upfirdn_tile(work, limits)
    if isinstance(tile, BranchTile):
        return _in_branches(problem, work, tile)
    if isinstance(tile, BandTile):
        return _in_bands(problem, work, tile)
    return _directly(problem, work, tile)


def _directly(problem: str, work: Work, tile: DirectTile) -> Plan:
    instance = Instance("upfirdn_direct.cu", f"upfirdn_direct<{problem}, {tile.threads}>")
    blocks = min(ceil_div(work.outputs * tile.team, tile.threads), _MOST_BLOCKS)
    return Plan(
        (Launch(instance, blocks, tile.threads, tile.threads * work.sum_bytes),),
        words(tile.team, tile.abreast),
    )


def _in_branches(problem: str, work: Work, tile: BranchTile) -> Plan:
    instance = Instance("upfirdn_branches.cu", f"upfirdn_branches<{problem}, BranchTile<{_arguments(tile)}>>")
    tiles, line_groups = tile.grid(work)
    launch = Launch(instance, tiles * line_groups, tile.threads, tile.shared_bytes(work))
    return Plan((launch,), words(work.branches, work.branch_depth, tiles, line_groups))


def _in_bands(problem: str, work: Work, tile: BandTile) -> Plan:
    phases, width = work.phases, work.band_width(tile.band)
    segments, bands = tile.segments(work), ceil_div(tile.segment_outputs, tile.band)
    reach = (-_UNBOUNDED, _UNBOUNDED)
    if segments == 1 and work.nonzero is not None:
        reach = (work.nonzero.start - phases.origin, work.nonzero.stop - phases.origin)
    slices, lane_groups = tile.grid(work)
    fields = words(
        segments, tile.segment_outputs, tile.segment_outputs // phases.up * phases.down, bands, width, *reach,
        slices, tile.block_lanes,
    )  # fmt: skip
    table_size = tile.table_size(work)
    table = Instance("upfirdn_bands.cu", f"band_table<{problem}, {tile.band}>")
    main = Instance("upfirdn_bands.cu", f"upfirdn_bands<{problem}, BandTile<{_arguments(tile[:10])}>>")
    launches = (
        Launch(table, ceil_div(table_size, tuning.PLAIN_THREADS), tuning.PLAIN_THREADS),
        Launch(main, slices * lane_groups, 32 * tile.warps, tile.shared_bytes(work)),
    )
    return Plan(launches, fields, table_size)


def _arguments(integers: tuple[int, ...]) -> str:
    return ", ".join(str(int(each)) for each in integers)

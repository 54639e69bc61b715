"""Which correlation kernel runs, and in what tile. Measured on an H100; any choice gives the same answer."""

import math
from typing import NamedTuple

from ..._core.integers import ceil_div, power_of_two, round_up
from ..._core.stencil import Axis
from .runtime import Limits

DIRECT_THREADS = 256
TILE_THREADS = 128
# Below this, the direct kernel costs little more than its launch, and needs no compiling for each shape.
LEAST_TILED_MULTIPLIES = 2_000_000
SUMS = 16  # real ones in a thread's registers; twice as many repay copying a tile for each plane of taps
PATCH_BYTES = 224  # of taps, likewise
SPARE_REGISTERS = {True: 28, False: 60}  # besides those two, by whether one pass suffices
LONGEST_PASS = 32  # taps along an axis of a plane
# For a tile of one row: taps in a patch and in a pass, and packs in a run, by whether one patch suffices.
LINE_STEP, LONGEST_LINE_PASS = 16, 512
LINE_PACKS = {True: 3, False: 5}


class Work(NamedTuple):
    axes: tuple[Axis, ...]
    sample_bytes: int
    tap_bytes: int
    sum_bytes: int
    sum_parts: int  # two if complex
    ordered: bool  # whether each sum must take its taps in order

    @property
    def outputs(self) -> int:
        return math.prod(axis.outputs for axis in self.axes)

    @property
    def taps(self) -> int:
        return math.prod(axis.taps for axis in self.axes)


class Cut(NamedTuple):
    """How the taps along one axis are cut."""

    step: int  # taps in a patch
    tail: int  # taps left after the last whole patch
    span: int  # taps in a pass


class PlaneTile(NamedTuple):
    vertical: Cut
    horizontal: Cut
    across: int  # threads along a row
    down: int  # rows of threads
    run: int  # a thread's outputs along a row: an odd number of 16-byte packs, which meet no bank twice
    depth: int  # a thread's rows
    blocks: int  # that should fit on a processor
    one_pass: bool
    dense: bool  # whether columns are adjacent in the data and in the result
    packed: bool  # whether a thread can store each run in one piece

    def grid(self, work: Work) -> tuple[int, int, int]:
        """Planes, and tiles down and across each."""
        *outer, rows, columns = work.axes
        down = ceil_div(rows.outputs, self.down * self.depth)
        return math.prod(a.outputs for a in outer), down, ceil_div(columns.outputs, self.across * self.run)

    def shared_bytes(self, work: Work) -> int:
        height, width = self.down * self.depth, self.across * self.run
        samples = (height + self.vertical.span - 1) * round_up(width + self.horizontal.span - 1, 4)
        taps = self.vertical.span * round_up(self.horizontal.span, 4)
        sums = 0 if self.packed else height * width
        return max(samples * work.sample_bytes + taps * work.tap_bytes, sums * work.sum_bytes)


class Teams(NamedTuple):
    team: int  # threads of a block that share an output
    shares: int  # blocks that share it
    along: int  # threads, of all those, that share a row of taps


def correlate_tile(work: Work, limits: Limits) -> PlaneTile | Teams:
    if work.outputs * work.taps >= LEAST_TILED_MULTIPLIES:
        depth = deepest(work)
        tile = plane_tile(work, limits, depth)
        while depth > 2 and math.prod(tile.grid(work)) < limits.processors:
            depth //= 2
            tile = plane_tile(work, limits, depth)
        blocks = math.prod(tile.grid(work))
        places = blocks * TILE_THREADS * tile.run * tile.depth
        if blocks >= limits.processors // 16 and places <= 16 * work.outputs:
            return tile
    return teams(work, limits)


def deepest(work: Work) -> int:
    """The most rows of sums that a thread can hold."""
    has_planes = any(axis.taps > 1 for axis in work.axes[:-2])
    sums = SUMS * (2 if has_planes and work.sum_bytes == 4 else 1)
    return max(1, sums * work.sample_bytes // (16 * work.sum_parts))


def teams(work: Work, limits: Limits) -> Teams:
    """Teams grow until the GPU is full. They span blocks only if that repays a second launch."""
    if work.ordered:
        return Teams(1, 1, 1)
    members = power_of_two(min(limits.processors * 1024 // work.outputs, work.taps // 8))
    if work.taps < 64 * DIRECT_THREADS:
        members = min(members, DIRECT_THREADS)
    team = min(members, DIRECT_THREADS)
    return Teams(team, members // team, min(members, power_of_two(work.axes[-1].taps // 4)))


def plane_tile(work: Work, limits: Limits, depth: int) -> PlaneTile:
    rows, columns = work.axes[-2:]
    pack = 16 // work.sample_bytes
    line_run = LINE_PACKS[columns.taps <= LINE_STEP] * pack
    is_long_row = rows.taps == 1 and columns.outputs >= 3 * TILE_THREADS * line_run
    if rows.outputs < 8 or is_long_row:
        across, run, depth = TILE_THREADS, line_run, 1
        horizontal = _cut(columns.taps, min(columns.taps, LINE_STEP), LONGEST_LINE_PASS)
        vertical = Cut(1, 0, 1)
    else:
        across, run = min(32, max(8, power_of_two(2 * ceil_div(columns.outputs, pack) - 1))), pack
        depth = min(depth, power_of_two(2 * ceil_div(rows.outputs * across, TILE_THREADS) - 1))
        horizontal = _cut(columns.taps, columns.taps if columns.taps <= 13 else 8, LONGEST_PASS)
        most = min(16, max(1, PATCH_BYTES // (horizontal.step * work.sum_bytes)))
        vertical = _cut(rows.taps, ceil_div(rows.taps, ceil_div(rows.taps, most)), LONGEST_PASS)
        if work.ordered and horizontal.step < columns.taps:
            vertical = _cut(rows.taps, 1, LONGEST_PASS if horizontal.span >= columns.taps else 1)
    dense = columns.step == columns.out_step == 1
    packed = run == pack and columns.out_step == 1 and columns.outputs % run == 0
    tile = PlaneTile(
        vertical, horizontal, across, TILE_THREADS // across, run, depth, 1, False, dense, packed
    )
    while tile.shared_bytes(work) > limits.shared_bytes:
        if tile.vertical.span > tile.vertical.step:
            tile = tile._replace(vertical=_cut(rows.taps, vertical.step, tile.vertical.span // 2))
        else:
            tile = tile._replace(depth=tile.depth // 2)
    one_pass = min(rows.taps, tile.vertical.span) * min(columns.taps, horizontal.span) == work.taps
    held = (
        run * tile.depth * work.sum_bytes + min(vertical.step, depth + 1) * horizontal.step * work.tap_bytes
    )
    held += (run + horizontal.step) * work.sample_bytes
    registers = round_up(max(held // 4, 40) + SPARE_REGISTERS[one_pass], 8)
    blocks = min(65536 // (registers * TILE_THREADS), limits.shared_bytes // tile.shared_bytes(work))
    return tile._replace(blocks=max(1, blocks), one_pass=one_pass)


def _cut(taps: int, step: int, longest: int) -> Cut:
    """One pass, or several of nearly equal length and of whole steps."""
    if taps <= longest:
        return Cut(step, taps % step, taps)
    steps = ceil_div(taps, step)
    passes = ceil_div(steps, max(1, longest // step))
    return Cut(step, taps % step, ceil_div(steps, passes) * step)

"""Which kernel runs, and in what tile. Measured on an H100; any choice here gives the same answer."""

import collections
import functools
import math

from ..._core.integers import ceil_div, even_share, power_of_two, round_up
from .runtime import Limits
from .upfirdn_tiles import BandTile, BranchTile, DirectTile, Tile, Work

PLAIN_THREADS = 256  # for kernels with no tile
LAG_THREADS_PER_PROCESSOR = 4096
# Where threads take neighbouring outputs: how far apart those may lie, a thread's sums, and the threads.
LAG_MOST_SPREAD = 4
LAG_SUM_BYTES = 96
LAG_OUTPUTS_ABREAST = 128
LAG_THREADS_ABREAST = 2048
LAG_MOST_TERMS = 4096  # in one thread's sum, which also bounds its rounding error

SMALL_TABLE = 2**21  # taps that may be laid out for bands even if the result is smaller

# Below these, the direct kernel ends before a tiled one's launches would.
_LEAST_BRANCH_MULTIPLIES = 8_000_000
_LEAST_BAND_MULTIPLIES = 32_000_000
_MOST_OUTSIDE = 16  # times the signal's length, for a window whose zeros a tile runs over
_MOST_SUM_BYTES = 192  # in one thread's registers
# Registers a thread, by whether one pass suffices. Fewer would spill, and more would idle the processor.
_REGISTERS = {True: 76, False: 100}
_BAND = 8


def upfirdn_tile(work: Work, limits: Limits) -> Tile:
    phases, lines = work.phases, work.lines.total
    multiplies = work.outputs * work.terms
    # Of the tiles, only bands with a whole line in each lane can skip the zeros outside a signal.
    mostly_inside = phases.depth <= _MOST_OUTSIDE * work.terms
    tile: BranchTile | BandTile
    if (
        mostly_inside
        and multiplies >= _LEAST_BRANCH_MULTIPLIES
        and _sum_bytes(work, packs=1) <= _MOST_SUM_BYTES
    ):
        tile = branch_tile(work, limits)
        # Tiles at a line's ends are slow to fill, so many short lines do better in bands.
        if _fills(tile, work, limits) and (tile.grid(work)[0] >= 4 or lines < 64):
            return tile
    if multiplies >= _LEAST_BAND_MULTIPLIES and 4 * phases.depth * phases.up >= phases.down:
        tile = band_tile(work, limits)
        table_fits = tile.table_size(work) <= max(work.outputs, SMALL_TABLE)
        lanes_pay = lines * tile.segments(work) >= 16 and (mostly_inside or tile.segments(work) == 1)
        if _fills(tile, work, limits) and table_fits and lanes_pay:
            return tile
    return direct_tile(work, limits)


def direct_tile(work: Work, limits: Limits) -> DirectTile:
    """Teams grow until the GPU is full, or until they read a sparse window in one piece."""
    phases = work.phases
    abreast = min(power_of_two(work.lines.inner), 32)
    to_fill = limits.processors * 1024 // work.outputs
    to_coalesce = min(phases.down // phases.up, 32) // abreast
    team = power_of_two(min(max(to_fill, to_coalesce), work.terms // 8, PLAIN_THREADS // abreast))
    return DirectTile(PLAIN_THREADS, team, abreast)


def branch_tile(work: Work, limits: Limits, tile_bytes: int = 36 << 10) -> BranchTile:
    up, periods = work.phases.up, ceil_div(work.phases.outputs, work.phases.up)
    lines = _abreast(work.lines.bundle, max(64 // work.sample_bytes, 4))
    least_span = 32 if lines == 1 else 16
    if up == 1 and 80 * lines * least_span * work.branches <= tile_bytes * 3 // 4:
        packs = 5
    else:
        packs = 3 if _sum_bytes(work, packs=3) <= _MOST_SUM_BYTES else 1
    run, row_bytes = 16 * packs // work.sample_bytes, 16 * packs * lines

    branches = even_share(work.branches, max(1, tile_bytes // (row_bytes * least_span)))
    span = max(power_of_two(min(tile_bytes * 8 // 9 // (row_bytes * branches), 128 // lines)), least_span)
    line_groups = ceil_div(work.lines.total, lines)
    while span > 8 and ceil_div(periods, span * run) * line_groups < 2 * limits.processors:
        span //= 2

    depth = work.branch_depth
    steps = depth if depth <= 32 else round_up(even_share(depth, 24), 4)
    rounds = even_share(ceil_div(depth, steps), max(1, span * run // (2 * steps)))
    one_pass = branches == work.branches and steps * rounds >= depth
    splits = _splits(branches, span * lines, 128 if branches == work.branches else 256)
    threads = span * lines * splits

    along = min(max(ceil_div(32, lines * branches), threads // (lines * branches)), span * run)
    pitch = _pitch(span * run + steps * rounds - 1, lines * branches, work.sample_bytes)
    out_abreast = lines if work.lines.inner > 1 else 1
    out_along = max(ceil_div(32, out_abreast * up), threads // (lines * up))
    out_pitch = _pitch(span * run, out_abreast * up, work.sum_bytes)
    tile = BranchTile(
        up, run, span, lines, splits, branches, steps, rounds, along, pitch, out_abreast, out_along,
        out_pitch, 1, one_pass,
    )  # fmt: skip
    if tile.shared_bytes(work) > limits.shared_bytes and tile_bytes > 1 << 10:
        return branch_tile(work, limits, tile_bytes // 2)
    return tile._replace(blocks=_resident_blocks(threads, one_pass, tile.shared_bytes(work), limits))


def band_tile(work: Work, limits: Limits, tile_bytes: int = 48 << 10) -> BandTile:
    """The largest block whose window fits in one pass; failing that, few warps, as they take turns."""
    most_run = max(1, 16 // work.sum_bytes)
    while most_run > 1 and work.outputs < 32 * most_run * _BAND * 16 * limits.processors:
        most_run //= 2
    for run, warps in [(most_run, 8), (ceil_div(most_run, 2), 8), (ceil_div(most_run, 2), 4), (most_run, 4)]:
        tile = _band_tile(work, run, warps, tile_bytes)
        if tile.one_pass:
            break
    if tile.shared_bytes(work) > limits.shared_bytes:
        return band_tile(work, limits, tile_bytes // 2)
    return tile._replace(
        blocks=_resident_blocks(32 * tile.warps, tile.one_pass, tile.shared_bytes(work), limits)
    )


def _band_tile(work: Work, run: int, most_warps: int, tile_bytes: int) -> BandTile:
    lanes, bundle = 32 * run, work.lines.bundle
    segment_outputs = _segment_outputs(work, _BAND * most_warps, lanes)
    warps = max(even_share(ceil_div(segment_outputs, _BAND), most_warps), 2)
    window = work.band_width(_BAND) + work.phases.spread(_BAND * (warps - 1) + 1)
    chunk = round_up(even_share(window, tile_bytes // (lanes * work.sample_bytes)), 4)
    abreast = _abreast(bundle, 32)
    out_abreast = abreast if work.lines.inner > 1 else 1
    along, out_along = (power_of_two(min(32 // each, 16)) for each in (abreast, out_abreast))
    block_lanes = lanes // abreast * abreast if bundle < 32 else lanes
    return BandTile(
        _BAND, run, warps, abreast, along, out_abreast, out_along, chunk, 1, chunk >= window,
        segment_outputs, block_lanes,
    )  # fmt: skip


def _segment_outputs(work: Work, block_outputs: int, block_lanes: int) -> int:
    """Whole lines if they are short and many; else the few periods that best fill whole blocks."""
    up, outputs = work.phases.up, work.phases.outputs
    if outputs <= max(up, 4096 if work.lines.total >= 8 * block_lanes else 0):
        return outputs
    fewest = ceil_div(block_outputs, up)
    most = max(fewest, min(8 * fewest, 1024 // up, work.outputs // (16 * block_lanes * up)))
    choices = range(fewest * up, most * up + 1, up)
    return min(choices, key=lambda each: round_up(each, block_outputs) / each)


def _fills(tile: BranchTile | BandTile, work: Work, limits: Limits) -> bool:
    return (
        math.prod(tile.grid(work)) >= limits.processors // 8
        and tile.shared_bytes(work) <= limits.shared_bytes
    )


def _sum_bytes(work: Work, packs: int) -> int:
    """What a thread of the branch kernel holds if its run is this many 16-byte packs of samples."""
    return 16 * packs // work.sample_bytes * work.phases.up * work.sum_bytes


def _splits(branches: int, unsplit_threads: int, threads: int) -> int:
    """Shares out the branches evenly, among about this many threads."""

    def cost(splits: int) -> float:
        miss = abs(math.log2(splits * unsplit_threads / threads))
        return round_up(branches, splits) / branches * (1 + 0.1 * miss)

    return min(range(1, max(1, min(branches, 3 * threads // (2 * unsplit_threads))) + 1), key=cost)


def _abreast(bundle: int, most: int) -> int:
    return even_share(bundle, most) if bundle < 4 * most else most


@functools.cache
def _pitch(columns: int, rows: int, element_bytes: int) -> int:
    """The pitch at which threads that go down `rows` rows, column by column, meet the fewest banks twice."""
    pack, banks = 16 // element_bytes, 128 // element_bytes

    def conflicts(pitch: int) -> int:
        places = [(share % rows * pitch + share // rows) % banks for share in range(banks * rows)]
        return sum(
            max(collections.Counter(places[at : at + banks]).values()) for at in range(0, len(places), banks)
        )

    least = round_up(columns, pack)
    return min(range(least, least + banks, pack), key=conflicts)


def _resident_blocks(threads: int, one_pass: bool, shared_bytes: int, limits: Limits) -> int:
    by_registers = 65536 // (_REGISTERS[one_pass] * round_up(threads, 32))
    return max(1, min(by_registers, limits.shared_bytes // shared_bytes, 16))

"""Which kernel runs, and in what tile. Measured on an H100; any choice here gives the same answer."""

import collections
import functools
import math

from .runtime import Limits
from .upfirdn_tiles import BandTile, BranchTile, DirectTile, Tile, Work, ceil_div, round_up

PLAIN_THREADS = 256  # for kernels with no tile
LAG_THREADS_PER_PROCESSOR = 4096
LAG_MOST_TERMS = 4096  # in one thread's sum, which also bounds its rounding error

_LEAST_TILED_MULTIPLIES = 8_000_000  # below this, the launch outlasts even the direct kernel
_LEAST_OVERLAP = 1.0  # windows under a sample
_MOST_BRANCH_UP = 8
SMALL_TABLE = 2**21  # taps that may be laid out for bands even if the result is smaller


def upfirdn_tile(work: Work, limits: Limits) -> Tile:
    phases = work.phases
    small = work.outputs * phases.depth < _LEAST_TILED_MULTIPLIES
    if small or phases.depth * phases.up < _LEAST_OVERLAP * phases.down:
        return direct_tile(work, limits)
    tile: BranchTile | BandTile
    if phases.up <= _MOST_BRANCH_UP and phases.outputs >= 256 * phases.up:
        tile = branch_tile(work, limits)
    else:
        tile = band_tile(work, limits)
        few_lanes = work.lines.total * tile.segments(work) < 16
        if few_lanes or tile.table_size(work) > max(work.outputs, SMALL_TABLE):
            return direct_tile(work, limits)
    return tile if math.prod(tile.grid(work)) >= limits.processors // 8 else direct_tile(work, limits)


def direct_tile(work: Work, limits: Limits) -> DirectTile:
    """Teams grow until the GPU is full, or until they read a sparse window in one piece."""
    phases = work.phases
    abreast = min(_power_of_two(work.lines.inner), 32)
    to_fill = limits.processors * 1024 // work.outputs
    to_coalesce = min(phases.down // phases.up, 32) // abreast
    team = _power_of_two(min(max(to_fill, to_coalesce), phases.depth // 8, PLAIN_THREADS // abreast))
    return DirectTile(PLAIN_THREADS, team, abreast)


def branch_tile(
    work: Work,
    limits: Limits,
    tile_bytes: int = 24 << 10,
    threads: int = 128,
    packs: int = 0,
    registers: int = 80,
    line_bytes: int = 64,
) -> BranchTile:
    up, pack, bundle = work.phases.up, 16 // work.sample_bytes, work.lines.bundle
    packs = packs or (3 if 3 * pack * up * work.sum_bytes <= 192 else 1)
    run, periods = packs * pack, ceil_div(work.phases.outputs, up)
    run_bytes = run * work.sample_bytes

    abreast = _abreast(bundle, max(line_bytes // work.sample_bytes, 4))
    least_span = 32 if abreast == 1 else 16
    branches = _even_share(work.branches, max(1, tile_bytes * 3 // 2 // (run_bytes * abreast * least_span)))
    span = _power_of_two(
        min(max(tile_bytes * 4 // 3 // (run_bytes * abreast * branches), least_span), threads * 2 // abreast)
    )
    span = max(span, 8)
    while (
        span > 8
        and ceil_div(periods, span * run) * ceil_div(work.lines.total, abreast) < 2 * limits.processors
    ):
        span //= 2
    lines = abreast
    # Short lines share a block rather than leave its threads idle.
    while span > 8 and round_up(periods, span * run) > 1.15 * periods and work.lines.total >= 2 * lines:
        span, lines = span // 2, lines * 2
    most_splits = max(1, min(branches, 2 * threads // (span * lines)))
    splits = min(
        range(1, most_splits + 1),
        key=lambda s: (
            round_up(branches, s) / branches * (1 + 0.1 * abs(math.log2(s * span * lines / threads)))
        ),
    )
    threads = span * lines * splits

    depth = work.branch_depth
    steps = depth if depth <= 32 else round_up(_even_share(depth, 24), 4)
    rounds = _even_share(ceil_div(depth, steps), max(1, span * run // (2 * steps)))
    columns = span * run + steps * rounds - 1
    along = min(max(ceil_div(32, abreast * branches), threads // (lines * branches)), span * run)
    out_abreast = abreast if work.lines.inner > 1 else 1
    out_along = max(ceil_div(32, out_abreast * up), threads // (lines * up))
    tile = BranchTile(
        up, run, span, lines, splits, branches, steps, rounds,
        abreast, along, _pitch(columns, abreast * branches, work.sample_bytes),
        out_abreast, out_along, _pitch(span * run, out_abreast * up, work.sum_bytes),
        1, branches == work.branches and steps * rounds >= depth,
    )  # fmt: skip
    if tile.shared_bytes(work) > limits.shared_bytes:
        return branch_tile(work, limits, tile_bytes // 2, 64, 1, registers, 16)
    return tile._replace(blocks=_resident_blocks(threads, registers, tile.shared_bytes(work), limits))


def band_tile(
    work: Work,
    limits: Limits,
    tile_bytes: int = 48 << 10,
    band: int = 8,
    lane_bytes: int = 16,
    most_warps: int = 8,
    along: int = 8,
    registers: int = 80,
) -> BandTile:
    phases, lines = work.phases, work.lines
    run = max(1, lane_bytes // work.sum_bytes)
    while run > 1 and work.outputs < 32 * run * band * most_warps * 2 * limits.processors:
        run //= 2
    segment_outputs = _segment_outputs(work, band * most_warps, 32 * run)
    warps = max(_even_share(ceil_div(segment_outputs, band), most_warps), 2)

    abreast = _abreast(lines.bundle, 32)
    out_abreast = abreast if lines.inner > 1 else 1
    window = work.band_width(band) + phases.spread(band * (warps - 1) + 1)
    chunk = round_up(_even_share(window, tile_bytes // (32 * run * work.sample_bytes)), 4)
    tile = BandTile(
        band, run, warps, abreast, _power_of_two(along // abreast), out_abreast, _power_of_two(along // out_abreast),
        chunk, 1, chunk >= window,
        segment_outputs, 32 * run // abreast * abreast if lines.bundle < 32 else 32 * run,
    )  # fmt: skip
    if tile.shared_bytes(work) > limits.shared_bytes:
        return band_tile(
            work, limits, tile_bytes // 2, band, lane_bytes, max(most_warps // 2, 2), along, registers
        )
    return tile._replace(blocks=_resident_blocks(32 * warps, registers, tile.shared_bytes(work), limits))


def _segment_outputs(work: Work, block_outputs: int, block_lanes: int) -> int:
    """Whole lines if they are short and many; else the few periods that best fill whole blocks."""
    up, outputs = work.phases.up, work.phases.outputs
    if outputs <= max(up, 1024 if work.lines.total >= 8 * block_lanes else 0):
        return outputs
    fewest = ceil_div(block_outputs, up)
    most = max(fewest, min(8 * fewest, 1024 // up, work.outputs // (16 * block_lanes * up)))
    choices = range(fewest * up, most * up + 1, up)
    return min(choices, key=lambda each: round_up(each, block_outputs) / each)


def _abreast(bundle: int, most: int) -> int:
    return _even_share(bundle, most) if bundle < 4 * most else most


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


def _resident_blocks(threads: int, registers: int, shared_bytes: int, limits: Limits) -> int:
    threads = round_up(threads, 32)
    return max(
        1, min(65536 // (registers * threads), limits.shared_bytes // shared_bytes, 1024 // threads, 16)
    )


def _even_share(total: int, most: int) -> int:
    """The size of the fewest equal parts, none above `most`, that cover `total`."""
    return ceil_div(total, ceil_div(total, most))


def _power_of_two(limit: int) -> int:
    """The largest one within the limit, and at least 1."""
    return 1 << max(limit, 1).bit_length() - 1

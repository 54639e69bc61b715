"""Which separable kernel runs, and in what tile. Measured on an H100; any choice gives the same answer."""

from typing import NamedTuple

from ..._core.integers import ceil_div, even_share, power_of_two, round_up
from ..._core.separable import LineFilter, Stage
from .runtime import Limits

# Below this, the direct kernel costs little more than its launch, and needs no compiling for each filter.
LEAST_TILED_PRODUCTS = 400_000
DIRECT_THREADS, RUNNING_THREADS, DOWN_THREADS = 256, 32, 128
RUN = {4: 32, 8: 16}  # a thread's outputs, by the bytes of a sum
MOST_HELD_WEIGHTS, MOST_HELD_BOX = 65, 32  # the longest whose samples stay in registers
CHUNKED_RUN, CHUNK = 16, 8  # for more weights than that; kernels/line_filter.cuh has the same CHUNK
ALONG_RUN = 17
SPARE_REGISTERS, SPARE_REGISTERS_DOWN = 16, 32
PLANE_THREADS = range(96, 513, 32)
WAITING = 0.35  # the time that a block loses at loads and barriers, if it is alone on its processor
UNEVEN_WARPS = 1.025  # the cost of a block that does not spread evenly over the four schedulers
LEAST_PLANE_YIELD = 0.5  # outputs for each thread of a fused tile
# Lines are filtered down, a thread to each, if this many interleave or if they are shorter than this.
LEAST_LINES_DOWN, LEAST_ROWS_ALONG = 64, 17
LINES_ABREAST = 8192
LEAST_BOX_IN_BLOCKS = 128


class Tile(NamedTuple):
    shape: tuple[int, ...]  # a thread's run of outputs; in a volume, the height, width, run and buffers
    threads: int
    blocks: int  # that should fit on a processor
    shared_bytes: int
    fields: tuple[int, ...]  # the last of the kernel's job
    grid: int


def is_small(stage: Stage) -> bool:
    planes, rows, columns, channels = stage.extents
    return planes * rows * columns * channels * stage.filters[0].size < LEAST_TILED_PRODUCTS


def held_size(line: LineFilter) -> int:
    """The size if it is compiled in, and else 0."""
    return line.size if line.size <= (MOST_HELD_WEIGHTS if line.packed_weights else MOST_HELD_BOX) else 0


def along_threads(stage: Stage) -> int:
    """The most in a block. Long halos need long tiles."""
    return 128 if stage.filters[0].size * stage.extents[3] <= 128 else 256


def plane_tile(stage: Stage, limits: Limits) -> Tile | None:
    """None if two passes are better."""
    planes, rows, columns, channels = stage.extents
    down, along = stage.filters
    size = stage.real.itemsize
    run = RUN[size]
    is_held = all(held_size(line) or not line.packed_weights for line in stage.filters)
    if is_small(stage) or not is_held or 2 * rows < run or down.size > 2 * LEAST_BOX_IN_BLOCKS:
        return None
    # Long filters are bound by arithmetic, and gain more from further warps than from spare registers.
    weights = min(len(line.weights) for line in stage.filters) if size == 4 and not stage.merge else 0
    costs, spare = {}, min(SPARE_REGISTERS, max(0, (57 - weights) // 2))
    for threads in PLANE_THREADS:
        width = (threads // channels - along.size + 1) // 8 * 8
        # After the tile: the list of rows, and what the last run reads beyond its row.
        shared = (run * (threads + 1) + along.size * channels) * size + 4 * (run + down.size)
        is_useful = width * channels >= LEAST_PLANE_YIELD * threads
        blocks = _blocks(stage, run, threads, shared, limits, spare)
        if threads % (run * channels) == 0 and is_useful and blocks:
            fields = ceil_div(rows, run), ceil_div(columns, width), width
            tile = Tile((run,), threads, blocks, shared, fields, planes * fields[0] * fields[1])
            costs[tile] = (
                fields[1] * threads * (1 + WAITING / blocks) * (UNEVEN_WARPS if threads % 128 else 1)
            )
    best = min(costs, key=costs.__getitem__, default=None)
    return best if best and 4 * columns * channels >= best.threads else None


def down_tile(stage: Stage, limits: Limits) -> Tile | None:
    (planes, rows, _, channels), (line,) = stage.extents, stage.filters
    is_chunked = line.packed_weights and not held_size(line)
    run = min(CHUNKED_RUN if is_chunked else RUN[stage.real.itemsize], max(4, power_of_two(2 * rows - 1)))
    shared = 4 * (run + line.size + CHUNK)
    if shared > limits.shared_bytes:
        return None
    across = ceil_div(planes * channels, DOWN_THREADS)
    bands, abreast = ceil_div(rows, run), even_share(across, LINES_ABREAST // DOWN_THREADS)
    blocks = _blocks(stage, run, DOWN_THREADS, shared, limits, SPARE_REGISTERS_DOWN)
    return Tile((run,), DOWN_THREADS, blocks, shared, (bands, abreast), bands * round_up(across, abreast))


def along_tile(stage: Stage, limits: Limits) -> Tile | None:
    (planes, rows, _, channels), (line,) = stage.extents, stage.filters
    run = ALONG_RUN
    runs = even_share(ceil_div(rows, run), along_threads(stage) // channels)
    reach = runs * run + line.size + CHUNK
    block_pitch = 0 if line.packed_weights or held_size(line) else reach // run * channels
    # Each row carries on in the banks where the threads of the one before it left off.
    pitch = runs * run * channels + round_up((line.size + CHUNK) * channels + block_pitch, 32)
    row_bytes = pitch * stage.real.itemsize
    if row_bytes > limits.shared_bytes:
        return None
    height = min(
        along_threads(stage) // (runs * channels), max(1, limits.shared_bytes // 2 // row_bytes), planes
    )
    tiles, threads = ceil_div(rows, runs * run), round_up(height * runs * channels, 32)
    blocks = _blocks(stage, run, along_threads(stage), 1, limits, SPARE_REGISTERS)
    fields = runs, height, tiles, pitch, block_pitch
    return Tile((run,), threads, blocks, height * row_bytes, fields, ceil_div(planes, height) * tiles)


def _blocks(stage: Stage, run: int, threads: int, shared: int, limits: Limits, spare: int) -> int:
    """How many fit on a processor without spilling, which for a fused tile may be none."""

    def numbers(line: LineFilter) -> int:
        if held := held_size(line):
            return max(run + held - 1, 2 * run if stage.merge else 0)
        return 4 * run + 3 * CHUNK if line.packed_weights else 2 * run

    registers = round_up(max(map(numbers, stage.filters)) * stage.real.itemsize // 4 + spare, 8)
    warps = 16384 // (32 * registers) * 4  # each quarter of a processor has its own registers
    return min(32 * warps // threads, limits.shared_bytes // shared, 1024 // threads)

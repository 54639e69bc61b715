"""Which separable kernel runs, and in what tile. Measured on an H100; any choice gives the same answer."""

from typing import NamedTuple

from ..._core.integers import ceil_div, even_share, power_of_two, round_up
from ..._core.separable import LineFilter, Stage
from .runtime import Limits

# Below this, the direct kernel costs little more than its launch, and needs no compiling for each filter.
LEAST_TILED_PRODUCTS = 400_000
DIRECT_THREADS, RUNNING_THREADS, DOWN_THREADS, ALONG_THREADS = 256, 32, 128, 256
# By the bytes of a sum: a thread's outputs, and the most weights whose samples fit in its registers as well.
RUN = {4: 32, 8: 16}
MOST_HELD_WEIGHTS = {4: 65, 8: 41}
MOST_HELD_BOX = 32
CHUNKED_RUN, CHUNK = 16, 8  # for more weights than that; kernels/line_filter.cuh has the same CHUNK
ALONG_RUN, SHORT_RUN = 17, 5
SPARE_REGISTERS = 16
PLANE_THREADS = range(96, 513, 32)
WAITING = (
    0.6  # the time that a block spends in loads and barriers, which other blocks on its processor can use
)
LEAST_PLANE_YIELD = 0.5  # outputs for each thread of a fused tile
LEAST_LINES_DOWN = 64  # that interleave
LINES_ABREAST = 8192
LEAST_BOX_IN_BLOCKS = 128


class Tile(NamedTuple):
    run: int
    threads: int
    blocks: int  # that should fit on a processor
    shared_bytes: int
    fields: tuple[int, ...]  # the last of the kernel's job
    grid: int


def is_small(stage: Stage) -> bool:
    planes, rows, columns, channels = stage.extents
    return planes * rows * columns * channels * stage.filters[0].size < LEAST_TILED_PRODUCTS


def held_size(line: LineFilter, stage: Stage) -> int:
    """The size if it is compiled in, and else 0."""
    most = MOST_HELD_WEIGHTS[stage.real.itemsize] if line.packed_weights else MOST_HELD_BOX
    return line.size if line.size <= most else 0


def plane_tile(stage: Stage, limits: Limits) -> Tile | None:
    """None if two passes are better."""
    planes, rows, columns, channels = stage.extents
    down, along = stage.filters
    size = stage.real.itemsize
    run = RUN[size]
    is_held = all(held_size(line, stage) or not line.packed_weights for line in stage.filters)
    if is_small(stage) or not is_held or 2 * rows < run or down.size > 2 * LEAST_BOX_IN_BLOCKS:
        return None
    costs = {}
    for threads in PLANE_THREADS:
        width = (threads // channels - along.size + 1) // 8 * 8
        # After the tile: the list of rows, and what the last run reads beyond its row.
        shared = (run * (threads + 1) + along.size * channels) * size + 4 * (run + down.size)
        is_useful = width * channels >= LEAST_PLANE_YIELD * threads
        if threads % (run * channels) == 0 and is_useful and shared <= limits.shared_bytes:
            fields = ceil_div(rows, run), ceil_div(columns, width), width
            blocks = _blocks(stage, run, threads, shared, limits)
            tile = Tile(run, threads, blocks, shared, fields, planes * fields[0] * fields[1])
            costs[tile] = fields[1] * threads * (1 + WAITING / blocks)
    best = min(costs, key=costs.__getitem__, default=None)
    return best if best and 4 * columns * channels >= best.threads else None


def down_tile(stage: Stage, limits: Limits) -> Tile | None:
    (planes, rows, _, channels), (line,) = stage.extents, stage.filters
    is_chunked = line.packed_weights and not held_size(line, stage)
    run = min(CHUNKED_RUN if is_chunked else RUN[stage.real.itemsize], max(4, power_of_two(2 * rows - 1)))
    shared = 4 * (run + line.size + CHUNK)
    if shared > limits.shared_bytes:
        return None
    across = ceil_div(planes * channels, DOWN_THREADS)
    bands, abreast = ceil_div(rows, run), even_share(across, LINES_ABREAST // DOWN_THREADS)
    blocks = _blocks(stage, run, DOWN_THREADS, shared, limits)
    return Tile(run, DOWN_THREADS, blocks, shared, (bands, abreast), bands * round_up(across, abreast))


def along_tile(stage: Stage, limits: Limits) -> Tile | None:
    (planes, rows, _, channels), (line,) = stage.extents, stage.filters
    run = ALONG_RUN if rows > 2 * SHORT_RUN else SHORT_RUN
    runs = even_share(ceil_div(rows, run), ALONG_THREADS // channels)
    reach = runs * run + line.size + CHUNK
    block_pitch = 0 if line.packed_weights or held_size(line, stage) else reach // run * channels
    # Each row carries on in the banks where the threads of the one before it left off.
    pitch = runs * run * channels + round_up((line.size + CHUNK) * channels + block_pitch, 32)
    row_bytes = pitch * stage.real.itemsize
    if row_bytes > limits.shared_bytes:
        return None
    height = min(ALONG_THREADS // (runs * channels), max(1, limits.shared_bytes // 2 // row_bytes), planes)
    tiles, threads = ceil_div(rows, runs * run), round_up(height * runs * channels, 32)
    blocks = _blocks(stage, run, ALONG_THREADS, 1, limits)
    fields = runs, height, tiles, pitch, block_pitch
    return Tile(run, threads, blocks, height * row_bytes, fields, ceil_div(planes, height) * tiles)


def _blocks(stage: Stage, run: int, threads: int, shared: int, limits: Limits) -> int:
    def numbers(line: LineFilter) -> int:
        if held := held_size(line, stage):
            return max(run + held - 1, 2 * run if stage.merge else 0)
        return 4 * run + 3 * CHUNK if line.packed_weights else 2 * run

    registers = round_up(max(map(numbers, stage.filters)) * stage.real.itemsize // 4 + SPARE_REGISTERS, 8)
    warps = 16384 // (32 * registers) * 4  # each quarter of a processor has its own registers
    return max(1, min(32 * warps // threads, limits.shared_bytes // shared, 1024 // threads))

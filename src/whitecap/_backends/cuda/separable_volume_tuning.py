"""When a volume's three filters share one pass, and in what tile. Measured on an H200."""

import math

from ..._core.boundary import Boundary
from ..._core.integers import ceil_div, round_up
from ..._core.separable import Stage
from .block_fft import PROCESSOR_REGISTERS
from .runtime import Limits
from .separable_tuning import Tile, held_size

THREADS, HEIGHT = 512, 32
BUFFERS = (4, 2)  # planes in shared memory, if there is room
SPARE_REGISTERS = 31
MOST_SLAB_PLANES = 1024
# Microseconds that a processor spends on one plane of a tile: at least, apart from taps, and for each tap.
LEAST_TURN, BARE_TURN, TURN_PER_TAP = 0.7, 0.3, 0.015
TWO_PASSES = 1.35  # for the same outputs
_PACK_BYTES = 16


def volume_tile(stage: Stage, limits: Limits) -> Tile | None:
    """None if more passes are better, or if the filters do not commute, as the kernel takes them backward."""
    has_fill = stage.fill != 0 and any(line.boundary is Boundary.CONSTANT for line in stage.filters)
    if stage.out.kind != "f" or stage.stored != stage.out or has_fill or max(stage.extents) >= 2**30:
        return None
    (volumes, planes, rows, columns), size = stage.extents, stage.out.itemsize
    deep, down, along = (line.size for line in stage.filters)
    run = _PACK_BYTES // size
    width, high = THREADS * run // HEIGHT, HEIGHT + down - 1
    numbers = run * (deep - 1) + max(along + 4 * run, down + 2 * run)
    blocks = PROCESSOR_REGISTERS // THREADS // (numbers * size // 4 + SPARE_REGISTERS)
    if not (blocks and high <= 2 * HEIGHT and all(map(held_size, stage.filters))):
        return None

    def shared_bytes(buffers: int) -> int:
        wide, narrow = ((ceil_div(length, run) | 1) * run for length in (width + along - 1, width))
        samples = buffers * round_up(high * wide, THREADS) + 2 * high * narrow
        return samples * size + 4 * (min(planes, MOST_SLAB_PLANES) + deep)

    buffers = next((count for count in BUFFERS if shared_bytes(count) <= limits.shared_bytes), 0)
    if not buffers:
        return None
    blocks = min(blocks, limits.shared_bytes // shared_bytes(buffers))
    tiles = ceil_div(rows, HEIGHT), ceil_div(columns, width)
    across, places = volumes * math.prod(tiles), limits.processors * blocks

    def turns(slab: int) -> int:
        return ceil_div(across * ceil_div(planes, slab), places) * (slab + deep + 1)

    least = ceil_div(planes, MOST_SLAB_PLANES)
    slab = min((ceil_div(planes, slabs) for slabs in range(least, least + places)), key=turns)
    turn = max(LEAST_TURN, BARE_TURN + TURN_PER_TAP * (deep + down + along * high / HEIGHT))
    if turn * turns(slab) * places * HEIGHT * width > TWO_PASSES * math.prod(stage.extents):
        return None
    slabs = ceil_div(planes, slab)
    shape, fields = (HEIGHT, width, run, buffers), (slabs, *tiles, slab)
    return Tile(shape, THREADS, blocks, shared_bytes(buffers), fields, across * slabs)

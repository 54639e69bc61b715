"""How the GPU splits a recursive filter along time. Measured on an H100."""

from typing import NamedTuple

from ..._core.cascade import Cascade
from ..._core.integers import ceil_div, round_up
from ..._core.transition import transition_of
from .runtime import Limits

WARPS_PER_PROCESSOR = 4
TILE_BYTES = 512  # of one segment; less wastes DRAM pages, and more leaves room for too few warps
CARRY_RADIX = 4  # as in recur_carry.cu
CARRY_STEPS = 1500  # that take as long as the further launches of carrying
LEAST_SPLIT_STEPS = 1024
BLOCK_THREADS = 128  # of recur_block.cu
_ROOMY_SHARED_BYTES = 128 << 10
_CACHED_BYTES = 32 << 20


class Split(NamedTuple):
    tile: int  # steps
    segment_steps: int  # whole tiles
    warm_up: int  # whole tiles; 0 if states are carried, or a segment is a whole line


def suits_blocks(lines: int, steps: int, state_numbers: int, limits: Limits) -> bool:
    return (
        lines <= limits.processors
        and 2 * BLOCK_THREADS <= steps <= 64 * BLOCK_THREADS
        and state_numbers <= 16
    )


def split(cascade: Cascade, lines: int, steps: int, value_bytes: int, limits: Limits) -> Split:
    tile = TILE_BYTES // value_bytes
    if limits.shared_bytes < _ROOMY_SHARED_BYTES:
        tile //= 4
    elif lines * steps * value_bytes < _CACHED_BYTES or steps < 2 * tile:
        tile //= 2
    segments = limits.processors * WARPS_PER_PROCESSOR * 32 // lines
    if segments < 3 or steps < LEAST_SPLIT_STEPS:
        return Split(tile, round_up(steps, tile), 0)
    segment_steps, memory = round_up(ceil_div(steps, segments), tile), transition_of(cascade).memory
    if memory is not None and memory <= 0.8 * segment_steps + CARRY_STEPS:
        return Split(tile, segment_steps, min(round_up(memory, tile), round_up(steps, tile)))
    # The states, at 16 bytes a number and twice over, stay well below the output's size.
    return Split(tile, max(segment_steps, round_up(max(128, 16 * cascade.states), tile)), 0)

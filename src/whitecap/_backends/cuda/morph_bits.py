"""Launches binary morphology on the GPU: pack, step, unpack."""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np

from ..._core.arrays import Array, Shape
from ..._core.integers import ceil_div, even_share
from ..._core.packed_bits import BLOCK_WORDS, Layout, Morphing, Reach, Step, iterate, steps_of, value_bits
from . import morph_bits_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import Launch, Limits
from .signal import cpp_type, words
from .tuning import PLAIN_THREADS

_FILE = "morph_bits.cu"
_WORD, _WORD_BITS = np.dtype(np.uint32), 32
_MOST_AXES = 40
_TILE_WORDS = 30  # that are kept of each row


class _Plan(NamedTuple):
    layout: Layout
    described: bytes
    steps: list[Step]
    unpack: Launch


def morph_bits(out: Array, x: Array, mask: Array | None, params: Morphing) -> None:
    layout, described, steps, unpack = _plan(x.shape or (1,), params, mask is not None)
    images = runtime.empty((3, layout.total), _WORD)
    newer = runtime.address(images)
    older, live = newer + 4 * layout.total, newer + 8 * layout.total
    _pack(x, (newer, older, live if mask is None else 0), params.border, layout, described)
    if mask is not None:
        _pack(mask, (live, 0, 0), False, layout, described)

    def advance(step: Step, terms: Array, count: int) -> None:
        nonlocal newer, older
        for launch, tail in _launches(
            layout, step.reach, step.neighbours, step.inverted, count, runtime.limits()
        ):
            runtime.launch(launch, words(newer, older, live, runtime.address(terms)) + tail)
            newer, older = older, newer

    for step in steps:
        iterate(step.iterations, functools.partial(advance, step, runtime.compact(step.terms)), images)
    runtime.launch(unpack, words(runtime.address(out), newer, out.size) + described)


@functools.lru_cache(maxsize=256)
def _plan(shape: Shape, params: Morphing, masked: bool) -> _Plan:
    layout, steps = steps_of(shape, params, masked, _WORD_BITS, tuning.STEP_COST)
    axes = words(*itertools.chain(*zip(layout.lengths[::-1], layout.spaced[::-1], strict=True)))
    head = words(layout.width, layout.pitch, layout.guard, layout.total, len(layout.lengths))
    unpack = _plain(f"unpack<{PLAIN_THREADS}>", ceil_div(math.prod(shape), 16))
    return _Plan(layout, head + axes.ljust(16 * _MOST_AXES, b"\0"), steps, unpack)


def _plain(expression: str, threads: int) -> Launch:
    return Launch(Instance(_FILE, expression), ceil_div(threads, PLAIN_THREADS), PLAIN_THREADS)


def _pack(x: Array, targets: tuple[int, int, int], border: bool, layout: Layout, described: bytes) -> None:
    dense = runtime.compact(x)
    head = words(runtime.address(dense), *targets, x.size, value_bits(x.dtype), -border)
    runtime.launch(_packing(x.itemsize, layout.total), head + described)


@functools.lru_cache(maxsize=256)
def _packing(itemsize: int, total: int) -> Launch:
    return _plain(f"pack<{cpp_type(np.dtype(f'u{itemsize}'))}, {PLAIN_THREADS}>", total)


@functools.lru_cache(maxsize=256)
def _launches(
    layout: Layout, reach: Reach, neighbours: int, inverted: bool, count: int, limits: Limits
) -> list[tuple[Launch, bytes]]:
    """Those that take `count` steps, each with its job's fields after the pointers."""
    common = words(neighbours, -inverted, layout.pitch, layout.guard, layout.body)
    most = min(tuning.MOST_RIM // max(reach.rows, 1), _WORD_BITS // max(reach.bits, 1), count)
    if most > 1:
        repeats, rows = even_share(count, most), tuning.TILE_WARPS * tuning.TILE_RUN
        across = ceil_div(layout.pitch, _TILE_WORDS)
        instance = Instance(_FILE, f"steps_in_tile<{tuning.TILE_WARPS}, {tuning.TILE_RUN}>")

        def in_tiles(repeats: int) -> tuple[Launch, bytes]:
            tiles = across * ceil_div(ceil_div(layout.body, layout.pitch), rows - 2 * repeats * reach.rows)
            launch = Launch(instance, tiles, 32 * tuning.TILE_WARPS, 128 * (rows + 2 * reach.rows + 2))
            return launch, common + words(repeats, reach.rows, across)

        launches = [in_tiles(min(repeats, count - done)) for done in range(0, count, repeats)]
        if launches[0][0].blocks <= max(limits.processors, tuning.MOST_WASTE * layout.body // (32 * rows)):
            return launches
    single = _plain(f"step<{PLAIN_THREADS}, {BLOCK_WORDS}>", layout.body // BLOCK_WORDS * 32)
    return [(single, common + words(1, 0, 0))] * count

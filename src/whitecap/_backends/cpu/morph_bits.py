"""Binary morphology on the CPU, on the layout that _core/packed_bits.py describes.

A step skips each block of words near which nothing changed in the step before, so a front that creeps through
an image costs its length and not the image's area.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, Shape
from ..._core.packed_bits import BLOCK_WORDS, Layout, Morphing, Step, iterate, steps_of, value_bits
from . import morph_bits_tuning as tuning
from . import pool
from .compiler import kernel
from .lines import address_of
from .memory import read, write
from .morph_bits_vectors import GROUP_WORDS, nonzero_bits, step_group, write_bits

_WORD_BITS = 64


class _Sweep(NamedTuple):
    iterations: int | None
    inverted: int
    terms: NDArray[np.int64]  # as `step_group` takes them
    near: NDArray[np.int64]  # the distances to the blocks that a block reads


def morph_bits(out: Array, x: Array, mask: Array | None, params: Morphing) -> None:
    layout, axes, sweeps = _plan(x.shape or (1,), params, mask is not None)
    images = np.empty((3, layout.total), np.int64)
    newer, older, live = (address_of(images) + 8 * (row * layout.total + layout.guard) for row in range(3))
    images[:2, : layout.guard] = images[:2, -layout.guard :] = -params.border
    threads = pool.threads_for(x.size * tuning.PACKING_COST)

    def pack(image: Array, target: int, border: bool) -> None:
        dense = np.ascontiguousarray(image)
        source = address_of(dense), dense.size, dense.itemsize, value_bits(dense.dtype)
        work = functools.partial(_pack, *source, target, live, -border, layout.width, layout.pitch, axes)
        pool.over_range(work, layout.body, threads)

    def advance(sweep: _Sweep, count: int) -> None:
        nonlocal newer, older
        blocks, margin = layout.body // BLOCK_WORDS, layout.guard // BLOCK_WORDS
        changed = np.zeros((2, blocks + 2 * margin), np.uint8)
        changed[0] = 1
        work_in_step = layout.body * (len(sweep.terms) + tuning.STEP_COST) * tuning.NEIGHBOUR_COST
        busy, turn = blocks, 0
        while count and busy:
            # Threads must meet after each step; one thread goes on by itself.
            sharing = pool.threads_for(work_in_step * busy // blocks)
            repeats = count if sharing == 1 else 1
            flags = address_of(changed[turn]) + margin, address_of(changed[1 - turn]) + margin
            rule = sweep.terms, sweep.inverted, sweep.near
            work = functools.partial(_steps, newer, older, live, *flags, *rule, repeats)
            busy, count = sum(pool.over_range(work, blocks, sharing)), count - repeats
            if repeats % 2:
                newer, older, turn = older, newer, 1 - turn

    pack(x, newer, params.border)
    if mask is not None:
        pack(mask, live, False)
    for sweep in sweeps:
        iterate(sweep.iterations, functools.partial(advance, sweep), images)
    unpack = functools.partial(_unpack, address_of(out), newer, layout.width, layout.pitch, axes)
    pool.over_range(unpack, out.size, threads)


@functools.lru_cache(maxsize=256)
def _plan(shape: Shape, params: Morphing, masked: bool) -> tuple[Layout, NDArray[Any], list[_Sweep]]:
    layout, steps = steps_of(shape, params, masked, _WORD_BITS, tuning.STEP_COST)
    axes = np.array([layout.lengths[::-1], layout.spaced[::-1]], np.int64)
    return layout, axes, [_sweep(step, layout.pitch) for step in steps]


def _sweep(step: Step, pitch: int) -> _Sweep:
    rows, words, shifts, flips = step.terms.reshape(-1, 4).T
    distances = rows * pitch + words
    ends = np.concatenate([[0], distances, distances + (shifts != 0) + BLOCK_WORDS - 1])
    terms = np.ascontiguousarray(np.stack([8 * distances, shifts, flips], axis=1))
    return _Sweep(step.iterations, -step.inverted, terms, np.unique(ends // BLOCK_WORDS))


@kernel
def _pack(
    x: int,
    size: int,
    itemsize: int,
    value_bits: int,
    target: int,
    live: int,
    border: int,
    width: int,
    pitch: int,
    axes: Any,
    first: int,
    stop: int,
) -> None:
    """Words `first` up to `stop` of the body. A mask's `target` is `live` itself."""
    for row in range(first // pitch, (stop - 1) // pitch + 1):
        rest, start, stride, samples = row, 0, width, width
        for axis in range(axes.shape[1]):
            place, rest = rest % axes[1, axis], rest // axes[1, axis]
            start, stride = start + place * stride, stride * axes[0, axis]
            if place >= axes[0, axis]:
                samples = 0
        if rest:
            samples = 0
        begin, end = max(first, row * pitch), min(stop, (row + 1) * pitch)
        whole = max(begin, min(end, row * pitch + samples // _WORD_BITS)) if itemsize == 1 else begin
        for index in range(begin, whole):  # the usual case, with nothing to decide
            write(live + 8 * index, -1)
            write(
                target + 8 * index,
                nonzero_bits(x + start + (index - row * pitch) * _WORD_BITS, -1, np.uint8(0)),
            )
        for index in range(whole, end):
            column = (index - row * pitch) * _WORD_BITS
            count, address = samples - column, x + (start + column) * itemsize
            found, inside = 0, -1 if count >= _WORD_BITS else (1 << max(count, 0)) - 1
            if count <= 0:
                pass
            elif start + column + _WORD_BITS > size:
                for byte in range(count * itemsize):
                    if read(address + byte, np.uint8(0)) & value_bits >> byte % itemsize * 8:
                        found |= 1 << byte // itemsize
            elif itemsize == 1:
                found = nonzero_bits(address, -1, np.uint8(0))
            elif itemsize == 2:
                found = nonzero_bits(address, value_bits, np.uint16(0))
            elif itemsize == 4:
                found = nonzero_bits(address, value_bits, np.uint32(0))
            else:
                found = nonzero_bits(address, value_bits, np.uint64(0))
            write(live + 8 * index, inside)
            write(target + 8 * index, found & inside | border & ~inside)


@kernel
def _steps(
    source: int,
    target: int,
    live: int,
    changed: int,
    changing: int,
    terms: Any,
    inverted: int,
    near: Any,
    repeats: int,
    first: int,
    stop: int,
) -> int:
    """How many blocks changed in the last step. With none, the two images are equal, and it ends early."""
    busy = 0
    for _ in range(repeats):
        busy = 0
        for block in range(first, stop):
            stirred, moved = 0, False
            for each in range(len(near)):
                stirred |= read(changed + block + near[each], np.uint8(0))
            if stirred:
                for at in range(8 * BLOCK_WORDS * block, 8 * BLOCK_WORDS * (block + 1), 8 * GROUP_WORDS):
                    moved |= step_group(
                        source + at, target + at, live + at, terms.ctypes.data, len(terms), inverted
                    )
            write(changing + block, np.uint8(moved))
            busy += moved
        if not busy:
            break
        source, target, changed, changing = target, source, changing, changed
    return busy


@kernel
def _unpack(out: int, bits: int, width: int, pitch: int, axes: Any, first: int, stop: int) -> None:
    """Samples `first` up to `stop`. What a row's last word writes past its end, the next row puts right."""
    for row in range(first // width, (stop - 1) // width + 1):
        rest, words, stride = row, bits, 8 * pitch
        for axis in range(axes.shape[1]):
            words, stride = words + rest % axes[0, axis] * stride, stride * axes[1, axis]
            rest //= axes[0, axis]
        start = row * width
        # Whole words, as far as they stay within this share, and single samples before and after them.
        begin, end = max(first - start, 0), min(stop - start, width)
        low = begin + _WORD_BITS - 1 & -_WORD_BITS
        high = max(low, min(end + _WORD_BITS - 1, stop - start) & -_WORD_BITS)
        for word in range(low // _WORD_BITS, high // _WORD_BITS):
            write_bits(out + start + word * _WORD_BITS, read(words + 8 * word, 0))
        for since, until in ((begin, min(low, end)), (high, end)):
            for column in range(since, until):
                bit = read(words + column // _WORD_BITS * 8, 0) >> column % _WORD_BITS & 1
                write(out + start + column, np.uint8(bit))

"""Connected components by union-find over runs of set pixels, for `label` and `flood`.

The image is one string of bits, with no padding between rows. Runs are nodes, numbered from 1 in the order of
their pixels, and a parent never follows its child. Each thread links a strip of rows, whose nodes no other
touches; the seams between strips follow.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array
from ..._core.integers import ceil_div
from ..._core.neighbours import Rows
from ..._core.packed_bits import value_bits
from . import pool
from . import runs_tuning as tuning
from .bit_counts import lowest_one, ones_in
from .compiler import helper, keep_compact, kernel
from .faces import faces_at
from .lines import address_of
from .memory import read, size_of, write
from .morph_bits_vectors import nonzero_bits
from .pointers import pointer_to
from .run_painting import PAINTED, paint_pixels
from .unions import OUTSIDE, number, unite

_PIECE = 55  # pixels that one unaligned read holds, with one more on either side


class Forest(NamedTuple):
    # A row each for the bits, for those that start a run, for the runs before each word, and for the seeds.
    # Each has a word of margin at either end.
    words: NDArray[np.int64]
    parents: NDArray[Any]  # with a margin for `paint_pixels`
    threads: int

    def row(self, number: int) -> int:
        return address_of(self.words) + number * self.words.strides[0] + 8

    def paint(self, out: Array, outside: int, step: int, background: int) -> int:
        """Objects get their values from `number`. Returns the last."""
        parents, like = self.parents, out.dtype.type
        values = parents if parents.dtype == out.dtype else np.empty(len(parents), out.dtype)
        last = number(parents, values, len(parents) - PAINTED, outside, step)
        places = address_of(out), address_of(values), self.row(0), self.row(1), self.row(2)
        work = functools.partial(_paint, *places, out.size, like(background))
        pool.over_range(work, ceil_div(out.size, 64), self.threads)
        return last


def forest_of(x: Array, rows: Rows, seeds: Array | None = None, complement: bool = False) -> Forest:
    count, threads = ceil_div(x.size, 64), pool.threads_for(x.size * tuning.PIXEL_COST)
    forest = Forest(np.empty((3 + (seeds is not None), count + 2), np.int64), np.empty(0), threads)
    bits, starts, earlier = map(forest.row, range(3))
    seeded = 0 if seeds is None else forest.row(3)
    for image, target in ((x, bits), (seeds, seeded)):
        if image is not None:
            dense = np.ascontiguousarray(image)
            like = np.dtype(f"u{dense.itemsize}").type(0)
            work = functools.partial(_pack, address_of(dense), x.size, value_bits(dense.dtype), like, target)
            pool.over_range(work, count, threads)
    nodes = 1 + _find_runs(bits, starts, earlier, seeded, x.size, rows.width, rows.joined, -complement)
    parents = np.arange(nodes + PAINTED, dtype=np.int32 if nodes + PAINTED < 2**31 else np.int64)
    link = functools.partial(
        _link, parents, bits, starts, earlier, rows.extents, rows.earlier, rows.joined, seeded, rows.open_axes
    )
    reach = int(rows.earlier[:, 0].max(initial=0))
    strips = max(1, min(threads, rows.total // max(4 * reach, 1)))
    ends = [rows.total * strip // strips for strip in range(strips + 1)]

    def link_strips(first: int, stop: int) -> None:
        link(ends[first], ends[stop], ends[first], ends[stop], strips == 1)

    pool.over_range(link_strips, strips, strips)
    if strips > 1:
        for seam in ends[1:-1]:
            link(seam, seam + reach, 0, seam, False)
        if seeded or rows.open_axes:
            link(0, rows.total, 0, 0, True)
    return forest._replace(parents=parents)


@kernel
def _pack(x: int, size: int, significant: int, like: Any, target: int, first: int, stop: int) -> None:
    for word in range(first, stop):
        address, bits = x + 64 * word * size_of(like), 0
        if 64 * word + 64 <= size:
            bits = nonzero_bits(address, significant, like)
        else:
            for bit in range(size - 64 * word):
                value = np.int64(read(address + bit * size_of(like), like))
                bits |= int(value & significant != 0) << bit
        write(target + 8 * word, bits)


@kernel
def _find_runs(
    bits: int, starts: int, earlier: int, seeds: int, size: int, width: int, joined: bool, complement: int
) -> int:
    """Returns their number. If pixels in a row are not joined, each is a run."""
    count = carry = row_start = 0
    for word in range((size + 63) >> 6):
        own = read(bits + 8 * word, 0) ^ complement | (read(seeds + 8 * word, 0) if seeds else 0)
        if size - 64 * word < 64:
            own &= (1 << size - 64 * word) - 1
        continued = own << 1 | carry if joined else 0
        while row_start < 64 * word + 64:
            continued &= ~(1 << (row_start & 63))
            row_start += width
        write(bits + 8 * word, own)
        write(starts + 8 * word, own & ~continued)
        write(earlier + 8 * word, count)
        count, carry = count + ones_in(own & ~continued), own >> 63 & 1
    return count


@helper
def _around(bits: int, pixel: int) -> int:
    """At least 57 bits, from the one before this pixel."""
    return read(bits + (pixel - 1 >> 3), 0) >> (pixel - 1 & 7)


@helper
def _run_at(starts: int, earlier: int, pixel: int) -> int:
    word = 8 * (pixel >> 6)
    return read(earlier + word, 0) + ones_in(read(starts + word, 0) << (~pixel & 63))


@kernel
def _link(
    nodes: Any,
    bits: int,
    starts: int,
    earlier: int,
    extents: Any,
    earlier_rows: Any,
    joined: bool,
    seeds: int,
    open_axes: int,
    first: int,
    stop: int,
    lowest: int,
    beyond: int,
    with_seeds: bool,
) -> None:
    """Unites runs of these rows with those of rows from `lowest` up to `beyond`, once for each contact."""
    parents, width, repeats = pointer_to(nodes.ctypes.data, nodes[0]), extents[0], -np.int64(joined)
    for row in range(first, stop):
        low, high = faces_at(row, extents)
        for other in range(len(earlier_rows) + (with_seeds and (seeds | open_axes) != 0)):
            is_seeding, back, sides = other == len(earlier_rows), 0, 2
            if not is_seeding:
                back, sides = earlier_rows[other, 0], earlier_rows[other, 3]
                is_outside = low & earlier_rows[other, 1] | high & earlier_rows[other, 2]
                if is_outside or not lowest <= row - back < beyond:
                    continue
            for column in range(0, width, _PIECE):
                pixel, left = row * width + column, min(width - column, _PIECE + 1)
                in_row = (2 << left) - 1 - (column == 0)
                own = _around(bits, pixel) & in_row
                if not is_seeding:
                    theirs = _around(bits, pixel - back * width) & in_row
                elif (low | high) & open_axes:
                    theirs = own
                else:
                    theirs = _around(seeds, pixel) if seeds else 0
                    theirs |= (np.int64(column == 0) << 1 | 1 << left) & -(open_axes & 1)
                waiting = sides
                while waiting:
                    side, waiting = lowest_one(waiting), waiting & waiting - 1
                    contacts = own & theirs << 1 >> side
                    # A diagonal contact adds nothing if either run also touches the other straight across.
                    if side != 1 and sides & 2 & repeats:
                        contacts &= ~theirs & ~(own << 1 >> side)
                    contacts = (contacts & ~(contacts << 1 & repeats)) >> 1 & (1 << _PIECE) - 1
                    while contacts:
                        place, contacts = pixel + lowest_one(contacts), contacts & contacts - 1
                        partner = _run_at(starts, earlier, place - back * width + side - 1)
                        unite(parents, _run_at(starts, earlier, place), OUTSIDE if is_seeding else partner)


@kernel
def _paint(
    out: int,
    values: int,
    bits: int,
    starts: int,
    earlier: int,
    size: int,
    background: Any,
    first: int,
    stop: int,
) -> None:
    item = size_of(background)
    for word in range(first, stop):
        own, begun, run = read(bits + 8 * word, 0), read(starts + 8 * word, 0), read(earlier + 8 * word, 0)
        target = out + 64 * word * item
        if 64 * word + 64 <= size:
            for bit in range(0, 64, PAINTED):
                later = begun >> bit & 0xFE
                run += begun >> bit & 1
                paint_pixels(target + bit * item, values + run * item, own >> bit, later, background)
                run += ones_in(later)
        else:
            _paint_end(target, values + run * item, own, begun, size - 64 * word, background)


@helper
def _paint_end(target: int, value: int, bits: int, starts: int, count: int, background: Any) -> None:
    keep_compact()
    for bit in range(count):
        value += (starts >> bit & 1) * size_of(background)
        write(target + bit * size_of(background), read(value, background) if bits >> bit & 1 else background)

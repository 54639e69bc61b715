"""The CPU's sliding minimum and maximum, as a program of operations on rows.

A thread walks down a strip. It brings each row of each plane that the window meets into its scratch, with
the boundary's samples at both ends, and runs the steps that widen it along the row. The results wait in a
ring as tall as the window. An output row is then the greatest of some look-ups in the ring or, for a tall
box, of a running suffix and prefix (van Herk; Gil and Werman).
"""

from typing import Any

import numpy as np

from ..._core import boundary
from ..._core.boundary import Boundary
from .compiler import helper, keep_compact, kernel
from .extremum_vectors import BLOCK_BYTES, greatest_of_rows
from .memory import converted, read, size_of, write
from .pointers import pointer_to

AXIS = np.dtype([(name, "i8") for name in ("length", "extent", "centre", "boundary")])
# Places are distances in the scratch; one in the ring is that in its first slot. A step takes `count` taps
# from the `first` on, and its result is `lost` bytes shorter than a whole row.
STEP = np.dtype([(name, "i8") for name in ("source", "target", "first", "count", "lost")])
JOB = np.dtype(
    [
        *(
            (name, "i8")
            for name in ("kind", "flip", "fill", "itemsize", "channels", "strip", "strips", "slot")
        ),
        # Places of tables: of two rows, of the margins' sources, of the feeds' planes and of the look-ups.
        *((name, "i8") for name in ("pair", "margins", "planes", "table")),
        # Places of rows: the running prefix, a result too short for vectors, and the ring, which comes last.
        *((name, "i8") for name in ("prefix", "short", "ring")),
    ]
)
_boundary_terms = helper(boundary.boundary_terms)


@helper
def _source(axis: Any, index: int) -> int:
    """The index of the sample that stands at `index`, or -1 for the fill value."""
    keep_compact()
    if 0 <= index < axis.length:
        return index
    return -1 if axis.boundary == Boundary.CONSTANT else _boundary_terms(axis.boundary, index, axis.length)[0]


@helper
def _greatest(kind: int, target: int, base: int, table: int, count: int, size: int, flip: int) -> None:
    keep_compact()
    greatest_of_rows(kind, target, base, table, count, max(size, BLOCK_BYTES), flip)


@helper
def _of_two(pair: int, first: int, second: int) -> int:
    write(pair, first)
    write(pair + 16, second)
    return pair


@helper
def _copy(target: int, source: int, size: int, flip: int, pair: int) -> None:
    keep_compact()
    if size >= BLOCK_BYTES:
        write(pair, 0)
        _greatest(0, target, source, pair, 1, size, flip)
        return
    for place in range(0, size - 7, 8):
        write(target + place, read(source + place, 0) ^ flip)
    for place in range(size & -8, size):
        write(target + place, np.uint8(read(source + place, np.uint8(0)) ^ flip >> place % 8 * 8))


@helper
def _bring(
    job: Any, target: int, row: int, before: int, inside: int, size: int, start: int, scratch: int
) -> None:
    """`size` bytes from `start` on: `before` of margin, `inside` of the row, and margin. Row 0 is fill."""
    keep_compact()
    itemsize, fill, flip = job.itemsize, job.fill, job.flip
    if row == 0:
        for place in range(0, size, 8):
            write(target + place, fill ^ flip)
        return
    # A margin's sample is written as a word, in rising order, so that what follows puts the excess right.
    entry, place = scratch + job.margins, 0
    for stop in (before, size):
        while place < stop:
            source = read(entry, 0)
            if source < 0:
                value = fill
            elif itemsize == 1:
                value = np.int64(read(row + source, np.uint8(0)))
            elif itemsize == 2:
                value = np.int64(read(row + source, np.uint16(0)))
            elif itemsize == 4:
                value = np.int64(read(row + source, np.uint32(0)))
            else:
                value = read(row + source, 0)
            write(target + place, value ^ flip)
            entry, place = entry + 8, place + itemsize
        if place == before:
            _copy(target + before, row + start + before, inside, flip, scratch + job.pair)
            place += inside


@kernel
def filter_rows(
    jobs: Any,
    axes: Any,
    feeds: Any,
    steps: Any,
    taps: Any,
    lookups: Any,
    x: int,
    out: int,
    scratch: int,
    first: int,
    stop: int,
) -> None:
    """Rows `first` up to `stop`, counted down each strip of each plane.

    A feed is the place for a plane's rows, and that plane's place on each outer axis of the window.
    With no look-ups, the window is a tall box.
    """
    job, down, along = jobs[0], axes[len(axes) - 2], axes[len(axes) - 1]
    kind, itemsize, pixel = job.kind, job.itemsize, job.channels * job.itemsize
    width, height, pair = along.length * pixel, down.extent, scratch + job.pair
    ring, table = scratch + job.ring, scratch + job.table
    while first < stop:
        top, plane = first % down.length, first // down.length // job.strips
        left = first // down.length % job.strips * job.strip
        rows, kept = min(stop - first, down.length - top), min(job.strip, width - left)
        start, size = left - along.centre * pixel, kept + (along.extent - 1) * pixel
        before = max(-start, 0)
        inside = min(start + size, width) - start - before
        for entry in range((size - inside) // itemsize):
            place = start + entry * itemsize + (inside if entry * itemsize >= before else 0)
            source = _source(along, place // pixel)
            write(scratch + job.margins + 8 * entry, -1 if source < 0 else source * pixel + place % pixel)
        for feed in range(len(feeds)):
            address, stride, rest = x, down.length * width, plane
            for number in range(len(axes) - 3, -1, -1):
                axis = axes[number]
                source = _source(axis, rest % axis.length + feeds[feed, 1 + number] - axis.centre)
                address = address + source * stride if address and source >= 0 else 0
                stride, rest = stride * axis.length, rest // axis.length
            write(scratch + job.planes + 8 * feed, address)
        for each in range(len(lookups)):
            write(table + 16 * each, lookups[each, 0])
            write(table + 16 * each + 8, lookups[each, 1])

        target, turn, prefix = out + (plane * down.length + top) * width + left, 0, 0
        for row in range(rows + height - 1):
            source, slot = _source(down, top + row - down.centre), turn * job.slot
            for feed in range(len(feeds)):
                address, place = read(scratch + job.planes + 8 * feed, 0), feeds[feed, 0]
                address = address + source * width if address and source >= 0 else 0
                _bring(
                    job,
                    scratch + place + slot * (place >= job.ring),
                    address,
                    before,
                    inside,
                    size,
                    start,
                    scratch,
                )
            for each in range(len(steps)):
                step = steps[each]
                base = scratch + step.source + slot * (step.source >= job.ring)
                place = scratch + step.target + slot * (step.target >= job.ring)
                _greatest(
                    kind, place, base, taps.ctypes.data + 16 * step.first, step.count, size - step.lost, 0
                )

            base, entries, count = ring, table, len(lookups)
            if count == 0:
                if turn == 0:
                    prefix = ring
                else:
                    _greatest(kind, scratch + job.prefix, 0, _of_two(pair, prefix, ring + slot), 2, kept, 0)
                    prefix = scratch + job.prefix
                base, entries, count = (
                    0,
                    _of_two(pair, prefix, ring + slot + job.slot),
                    1 if turn == height - 1 else 2,
                )
            if row >= height - 1:
                if kept >= BLOCK_BYTES:
                    _greatest(kind, target, base, entries, count, kept, job.flip)
                else:
                    _greatest(kind, scratch + job.short, base, entries, count, kept, 0)
                    _copy(target, scratch + job.short, kept, job.flip, pair)
                target += width
                for each in range(len(lookups)):
                    place = read(table + 16 * each, 0) + job.slot
                    write(
                        table + 16 * each, place if place < height * job.slot else place - height * job.slot
                    )
            turn += 1
            if turn == height:
                turn = 0
                if len(lookups) == 0:
                    for place in range(ring + (height - 2) * job.slot, ring, -job.slot):
                        _greatest(kind, place, 0, _of_two(pair, place, place + job.slot), 2, kept, 0)
        first += rows


@kernel
def settle(
    out: int,
    firsts: int,
    others: int,
    height: float,
    sign: float,
    like: Any,
    stored: Any,
    first: int,
    stop: int,
) -> None:
    """The extreme of the first member's exact sum and the others' result. `sign` is 0 if there are none."""
    results, own, rest = pointer_to(out, stored), pointer_to(firsts, like), pointer_to(others, like)
    for index in range(first, stop):
        value, other = own[index] + height, np.float64(rest[index])
        if sign * other > sign * value:
            value = other
        is_whole = converted(0.5, stored) == 0 and (value < 0 or size_of(stored) < 8)
        results[index] = converted(np.int64(value), stored) if is_whole else converted(value, stored)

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
_ZERO, _ONE, _TWO = np.arange(3).astype(np.int64)  # Numba would compile a helper anew for each literal
_boundary_terms = helper(boundary.boundary_terms)


@helper
def _source(axis: Any, index: int) -> int:
    """The index of the sample that stands at `index`, or -1 for the fill value."""
    keep_compact()
    if 0 <= index < axis.length:
        return index
    return -1 if axis.boundary == Boundary.CONSTANT else _boundary_terms(axis.boundary, index, axis.length)[0]


@helper
def _greatest(
    kind: int, target: int, base: int, table: int, count: int, size: int, flip: int, ahead: int
) -> None:
    keep_compact()
    greatest_of_rows(kind, target, base, table, count, max(size, BLOCK_BYTES), flip, ahead)


@helper
def _copy(target: int, source: int, size: int, flip: int, pair: int) -> None:
    keep_compact()
    if size >= BLOCK_BYTES:
        _greatest(_ZERO, target, source, pair, _ONE, size, flip, source)
        return
    for place in range(0, size - 7, 8):
        write(target + place, read(source + place, 0) ^ flip)
    for place in range(size & -8, size):
        write(target + place, np.uint8(read(source + place, np.uint8(0)) ^ flip >> place % 8 * 8))


@helper
def _bring(
    job: Any, scratch: int, target: int, row: int, start: int, before: int, inside: int, size: int
) -> None:
    """`size` bytes from `start` on: `before` of margin, `inside` of the row, and margin. Row 0 is fill."""
    keep_compact()
    itemsize, fill, flip = job.itemsize, job.fill, job.flip
    # A sample is written as a word, in rising order, so that what follows puts the excess right.
    entry, place = scratch + job.margins, 0
    while place < size:
        if row == 0:
            value, place_after = fill, place + 8
        elif place == before:
            _copy(target + before, row + start + before, inside, flip, scratch + job.pair)
            place += inside
            continue
        else:
            source, entry, place_after = read(entry, 0), entry + 8, place + itemsize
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
        place = place_after


@helper
def _list_margins(job: Any, along: Any, table: int, start: int, before: int, inside: int, size: int) -> None:
    """Where in its row each sample of the margins comes from, or -1."""
    keep_compact()
    pixel = job.channels * job.itemsize
    for place in range(0, size - inside, job.itemsize):
        wanted = start + place + (inside if place >= before else 0)
        source = _source(along, wanted // pixel)
        write(table, -1 if source < 0 else source * pixel + wanted % pixel)
        table += 8


@helper
def _list_planes(axes: Any, feeds: Any, table: int, x: int, plane: int, plane_bytes: int) -> None:
    """The address of each feed's plane, or 0 if it is all fill."""
    keep_compact()
    for feed in range(len(feeds)):
        address, stride, rest = x, plane_bytes, plane
        for number in range(len(axes) - 3, -1, -1):
            axis = axes[number]
            source = _source(axis, rest % axis.length + feeds[feed, 1 + number] - axis.centre)
            address = address + source * stride if address and source >= 0 else 0
            stride, rest = stride * axis.length, rest // axis.length
        write(table + 8 * feed, address)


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
    kind, pixel, height, slot = job.kind, job.channels * job.itemsize, down.extent, job.slot
    width, ring, table = along.length * pixel, scratch + job.ring, scratch + job.table
    pair, other = scratch + job.pair, scratch + job.pair + 16  # two rows: the base itself, and another
    write(pair, 0)
    while first < stop:
        top, plane = first % down.length, first // down.length // job.strips
        left = first // down.length % job.strips * job.strip
        rows, kept = min(stop - first, down.length - top), min(job.strip, width - left)
        start, size = left - along.centre * pixel, kept + (along.extent - 1) * pixel
        before = max(-start, 0)
        inside = min(start + size, width) - start - before
        _list_margins(job, along, scratch + job.margins, start, before, inside, size)
        _list_planes(axes, feeds, scratch + job.planes, x, plane, down.length * width)
        for each in range(len(lookups)):
            write(table + 16 * each, lookups[each, 0])
            write(table + 16 * each + 8, lookups[each, 1])

        target, newest, prefix, upcoming = out + (plane * down.length + top) * width + left, 0, ring, ring
        for row in range(rows + height - 1):
            source = _source(down, top + row - down.centre)
            for feed in range(len(feeds)):
                address, place = read(scratch + job.planes + 8 * feed, 0), feeds[feed, 0]
                address = address + source * width if address and source >= 0 else 0
                place += scratch + newest * (place >= job.ring)
                _bring(job, scratch, place, address, start, before, inside, size)
                upcoming = address + width + left if address else ring
            for each in range(len(steps)):
                step = steps[each]
                base = scratch + step.source + newest * (step.source >= job.ring)
                place = scratch + step.target + newest * (step.target >= job.ring)
                entries, ahead = taps.ctypes.data + 16 * step.first, base if each else upcoming
                _greatest(kind, place, base, entries, step.count, size - step.lost, _ZERO, ahead)

            base, entries, count = ring, table, len(lookups)
            is_last = newest == (height - 1) * slot
            if count == 0:
                if newest:
                    write(other, ring + newest - prefix)
                    _greatest(kind, scratch + job.prefix, prefix, pair, _TWO, kept, _ZERO, target)
                prefix = scratch + job.prefix if newest else ring
                write(other, ring + newest + slot - prefix)
                base, entries, count = prefix, pair, 2 - is_last
            if row >= height - 1:
                if kept >= BLOCK_BYTES:
                    ahead = target + width if len(steps) else upcoming
                    _greatest(kind, target, base, entries, count, kept, job.flip, ahead)
                else:
                    _greatest(kind, scratch + job.short, base, entries, count, kept, _ZERO, ring)
                    _copy(target, scratch + job.short, kept, job.flip, pair)
                target += width
                for each in range(len(lookups)):
                    place = read(table + 16 * each, 0) + slot
                    write(table + 16 * each, place if place < height * slot else place - height * slot)
            if is_last and len(lookups) == 0:  # the rows in the ring become suffixes
                write(other, slot)
                for place in range(ring + newest - slot, ring, -slot):
                    _greatest(kind, place, place, pair, _TWO, kept, _ZERO, place - slot)
            newest = 0 if is_last else newest + slot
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
        if converted(0.5, stored) != 0:
            results[index] = converted(value, stored)
            continue
        # As x86 converts: what is out of the range of its 32 or 64 bits becomes the lowest of them.
        is_signed = converted(-1, stored) < 0
        limit = 2.0**31 if size_of(stored) + (not is_signed) <= 4 else 2.0**63
        if not is_signed and value >= 2.0**63:
            value -= 2.0**64
        results[index] = converted(np.int64(value if abs(value) < limit else -limit), stored)

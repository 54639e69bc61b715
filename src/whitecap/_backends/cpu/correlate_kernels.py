"""Direct correlation on the CPU.

A tile of one plane is copied with its halo into a dense buffer, which settles strides and boundaries once.
Two rows of two vectors of sums then stay in registers while the taps go by, so that each unaligned load
serves two rows. Large stencils, and those of higher rank, take several passes over the tile's sums.
"""

import functools
from typing import Any

import numpy as np

from ..._core.boundary import Boundary
from ..._core.separable import Form
from ..._core.stencil import NEGLIGIBLE, Axis
from .compiler import helper, keep_compact, kernel
from .correlate_tuning import LEAST_TAPS_PER_OUTPUT
from .correlate_vectors import add_product, copy_bytes, prefetch
from .memory import converted, read, size_of, write
from .row_casts import load_row, store_row
from .row_sums import sum_rows
from .sources import source_of
from .tuning import VECTOR_BYTES
from .vectors import read_vector, splat

STRIP_BYTES = 2 * VECTOR_BYTES
AXIS = np.dtype([(name, "i8") for name in Axis._fields])  # the steps of x and y count bytes
_FIELDS = (
    "boundary skips_outside adds tap_planes abreast down across "
    "height width high wide "  # outputs in a tile, and taps in a pass
    "pitch sum_pitch sums_offset taps_offset "  # of a thread's buffers, in bytes; the samples come first
    "stored out keeps_sums "  # two type codes, and whether y has the type of the sums
    "skips_zeros is_listed is_one_pass is_turned"
)
JOB = np.dtype([(name, "i8") for name in _FIELDS.split()])
_FREE = int(Form.FREE)
_pruned = functools.partial(kernel, no_rewrites=False)  # of the branches that `real is None` rules out


@_pruned
def in_tiles(
    jobs: Any, axes: Any, x: int, taps: int, y: int, fill: Any, real: Any, samples: int, first: int, stop: int
) -> None:
    """Computes the tiles from `first` up to `stop`. `fill` also names the type of the sums.

    So does `real`, which compiles in conversions and listed taps. It is None where neither is needed.
    """
    keep_compact()
    job, outer, size = jobs[0], len(axes) - 2, size_of(fill)
    rows, columns = axes[outer], axes[outer + 1]
    patch = samples + job.taps_offset
    for number in range(first, stop):
        tile = number // job.abreast
        band = tile // job.across
        plane = band // job.down * job.abreast + number % job.abreast
        first_row, first_column = band % job.down * job.height, tile % job.across * job.width
        height = min(job.height, rows.outputs - first_row)
        width = min(job.width, columns.outputs - first_column)
        target = y + first_row * rows.out_step + first_column * columns.out_step
        target += _meeting(job, axes, plane, 0)[2]
        # A dense result needs no buffer for its sums, if strips fit it or may overlap.
        is_whole = width * size % (2 * STRIP_BYTES) == 0 and (height == 1 or height % 2 == 0)
        overlaps = job.is_one_pass and not job.is_listed and width * size >= 2 * STRIP_BYTES
        is_in_place = (is_whole or overlaps) and columns.out_step == size and job.keeps_sums and not job.adds
        sums, sum_pitch = (
            (target, rows.out_step) if is_in_place else (samples + job.sums_offset, job.sum_pitch)
        )
        is_fresh = True
        for tap_plane in range(job.tap_planes):
            offset, corner, _, is_fill = _meeting(job, axes, plane, tap_plane)
            for tap_row in range(0, rows.taps, job.high):
                for tap_column in range(0, columns.taps, job.wide):
                    high, wide = min(job.high, rows.taps - tap_row), min(job.wide, columns.taps - tap_column)
                    top, left = rows.origin + first_row + tap_row, columns.origin + first_column + tap_column
                    bottom, right = top + height + high - 1, left + width + wide - 1
                    is_outside = top >= rows.length or bottom <= 0 or left >= columns.length or right <= 0
                    if job.skips_outside and not is_fresh and (is_fill or is_outside):
                        continue
                    for row in range(top, bottom):
                        found = -1 if is_fill else source_of(job.boundary, row, rows.length)
                        line = x + offset + found * rows.step if found >= 0 else 0
                        _stage(job, columns, samples + (row - top) * job.pitch, line, left, right, fill, real)
                    for row in range(high):
                        start = corner + (tap_row + row) * rows.tap_step + tap_column * columns.tap_step
                        place, step = (row, high) if job.is_turned else (row * wide, 1)
                        source = taps + start * size
                        _copy(patch + place * size, step * size, source, columns.tap_step * size, wide, fill)
                    extents = height, width, high, wide
                    if real is not None and job.is_listed:
                        _add_listed(job, sums, sum_pitch, samples, patch, extents, is_fresh, real)
                    elif width * size < VECTOR_BYTES and wide >= LEAST_TAPS_PER_OUTPUT * width:
                        _add_dots(sums, sum_pitch, samples, job.pitch, patch, extents, is_fresh, fill)
                    else:
                        ahead = x + offset + bottom * rows.step + left * columns.step, rows.step
                        _add_strips(
                            sums,
                            sum_pitch,
                            samples,
                            job.pitch,
                            patch,
                            extents,
                            is_fresh,
                            overlaps,
                            ahead,
                            fill,
                        )
                    is_fresh = False
        for row in range(0 if is_in_place else height):
            _store(
                job, target + row * rows.out_step, columns.out_step, sums + row * sum_pitch, width, fill, real
            )


@helper
def _meeting(job: Any, axes: Any, output: int, tap: int) -> tuple[int, int, int, bool]:
    """For a plane of outputs and one of taps: offsets in x, the taps and y, and whether x is all fill."""
    keep_compact()
    offset, corner, target, is_fill = 0, 0, 0, False
    for index in range(len(axes) - 3, -1, -1):
        axis = axes[index]
        i, k = output % axis.outputs, tap % axis.taps
        output, tap = output // axis.outputs, tap // axis.taps
        found = source_of(job.boundary, axis.origin + i + k, axis.length)
        offset, is_fill = offset + found * axis.step, is_fill or found < 0
        corner, target = corner + k * axis.tap_step, target + i * axis.out_step
    return offset, corner, target, is_fill


@helper
def _copy(target: int, target_step: int, source: int, step: int, count: int, like: Any) -> None:
    keep_compact()
    if step == size_of(like) and target_step == step:
        copy_bytes(target, source, count * step)
    else:
        for i in range(count):
            write(target + i * target_step, read(source + i * step, like))


@helper
def _stage(
    job: Any, columns: Any, target: int, line: int, left: int, right: int, fill: Any, real: Any
) -> None:
    """Copies a stretch of the line at an address, or of the fill value if that is zero."""
    keep_compact()
    size, index = size_of(fill), left
    while index < right:
        at = target + (index - left) * size
        if line and 0 <= index < columns.length:
            count = min(right, columns.length) - index
            _load(job, at, line + index * columns.step, columns.step, count, fill, real)
        elif line and job.boundary != Boundary.CONSTANT:
            count = 1
            _load(
                job,
                at,
                line + source_of(job.boundary, index, columns.length) * columns.step,
                columns.step,
                1,
                fill,
                real,
            )
        else:
            count = (min(right, 0) if line and index < 0 else right) - index
            for i in range(count):
                write(at + i * size, fill)
        index += count


@_pruned
def _load(job: Any, target: int, source: int, step: int, count: int, like: Any, real: Any) -> None:
    if real is None:
        _copy(target, size_of(like), source, step, count, like)
    else:
        load_row(job.stored, target, source, step, count, real)


@_pruned
def _store(job: Any, target: int, step: int, sums: int, count: int, like: Any, real: Any) -> None:
    keep_compact()
    if job.adds:
        for i in range(count):
            total = read(target + i * step, like) + read(sums + i * size_of(like), like)
            write(target + i * step, converted(total, like))
    elif real is None:
        _copy(target, step, sums, size_of(like), count, like)
    else:
        store_row(job.out, sums, target, step, count, real)


@helper
def _add_listed(
    job: Any, sums: int, sum_pitch: int, samples: int, taps: int, extents: Any, is_fresh: bool, like: Any
) -> None:
    """Adds the products one by one, in order, from a list of the taps that count."""
    keep_compact()
    height, width, high, wide = extents
    size, count = size_of(like), 0
    table, span = taps + (high * wide + 1) * size, -(-width * size // VECTOR_BYTES) * VECTOR_BYTES
    for k in range(high * wide):
        tap = read(taps + k * size, like)
        if abs(tap) > NEGLIGIBLE or not job.skips_zeros:
            write(taps + count * size, tap)
            i, j = (k % high, k // high) if job.is_turned else (k // wide, k % wide)
            write(table + 8 * count, i * job.pitch + j * size)
            count += 1
    write(taps + count * size, converted(1, like))  # for the sums so far, which come first by being last
    for row in range(height):
        line, target = samples + row * job.pitch, sums + row * sum_pitch
        for at in range(0, span if is_fresh else 0, VECTOR_BYTES):
            write(target + at, splat(converted(0, like)))
        write(table + 8 * count, target - line)
        sum_rows(_FREE, target, line, table, count + 1, taps, span, like)


@helper
def _add_strips(
    sums: int,
    sum_pitch: int,
    samples: int,
    pitch: int,
    taps: int,
    extents: Any,
    is_fresh: bool,
    overlaps: bool,
    ahead: Any,
    like: Any,
) -> None:
    """Two strips at a time: one above the other, or side by side if there is only one row."""
    keep_compact()
    height, width, high, wide = extents
    size, zero = size_of(like), splat(converted(0, like))
    tap_pitch, is_line = wide * size, height == 1
    below, sums_below = (STRIP_BYTES, STRIP_BYTES) if is_line else (pitch, sum_pitch)
    stride = (1 + is_line) * STRIP_BYTES
    for pair in range(0, height, 2):
        row = max(0, min(pair, height - 2)) if overlaps else pair
        for start in range(0, width * size, stride):
            offset = min(start, width * size - stride) if overlaps else start
            for at in range(offset, offset + STRIP_BYTES, 64):
                prefetch(ahead[0] + row * ahead[1] + at)
                prefetch(ahead[0] + (row + 1) * ahead[1] + at)
            line, target = samples + row * pitch + offset, sums + row * sum_pitch + offset
            upper = lower = (zero, zero)
            # Rows of samples that only one strip needs go in pairs, to keep all the sums busy.
            for k in range(high if is_line else 1):
                last = k if is_line else high - 1
                at, other = line + k * pitch, line + below + last * pitch
                for step in range(0, tap_pitch, size):
                    upper = _add_scaled(
                        upper, _read_strip(at + step, like), read(taps + k * tap_pitch + step, like)
                    )
                    lower = _add_scaled(
                        lower, _read_strip(other + step, like), read(taps + last * tap_pitch + step, like)
                    )
            for k in range(1, 1 if is_line else high):
                at, tap = line + k * pitch, taps + k * tap_pitch
                for step in range(0, tap_pitch, size):
                    window = _read_strip(at + step, like)
                    upper = _add_scaled(upper, window, read(tap + step, like))
                    lower = _add_scaled(lower, window, read(tap - tap_pitch + step, like))
            _keep(target, upper, is_fresh, like)
            _keep(target + sums_below, lower, is_fresh, like)


@helper
def _read_strip(address: int, like: Any) -> Any:
    return read_vector(address, like), read_vector(address + VECTOR_BYTES, like)


@helper
def _add_scaled(sums: Any, strip: Any, factor: Any) -> Any:
    tap = splat(factor)
    return add_product(sums[0], strip[0], tap), add_product(sums[1], strip[1], tap)


@helper
def _keep(target: int, sums: Any, is_fresh: bool, like: Any) -> None:
    """Each pass is summed apart and then added, which loses less to rounding."""
    if not is_fresh:
        sums = _add_scaled(sums, _read_strip(target, like), converted(1, like))
    write(target, sums[0])
    write(target + VECTOR_BYTES, sums[1])


@helper
def _add_dots(
    sums: int, sum_pitch: int, samples: int, pitch: int, taps: int, extents: Any, is_fresh: bool, like: Any
) -> None:
    """For rows with fewer outputs than a vector has lanes: the lanes run along the taps instead."""
    keep_compact()
    height, width, high, wide = extents
    size, zero, one = size_of(like), converted(0, like), converted(1, like)
    whole = wide * size // VECTOR_BYTES * VECTOR_BYTES
    for row in range(height):
        spare = sums + row * sum_pitch + VECTOR_BYTES
        for column in range(width):
            target = sums + row * sum_pitch + column * size
            lanes, total = splat(zero), zero if is_fresh else read(target, like)
            for k in range(high):
                line, tap = samples + (row + k) * pitch + column * size, taps + k * wide * size
                for at in range(0, whole, VECTOR_BYTES):
                    lanes = add_product(lanes, read_vector(line + at, like), read_vector(tap + at, like))
                for at in range(whole, wide * size, size):
                    total = add_product(total, read(line + at, like), read(tap + at, like))
            write(spare, lanes)
            for at in range(0, VECTOR_BYTES, size):
                total = add_product(total, read(spare + at, like), one)
            write(target, total)

"""Direct correlation on the CPU.

A tile of one plane is copied with its halo into a dense buffer, which settles dtypes, strides and boundaries
once. A stage of `correlate_sums` then adds a patch of taps to the tile's sums. Large stencils, and those of
higher rank, take several such passes.
"""

from typing import Any

import numpy as np

from ..._core.boundary import Boundary
from ..._core.stencil import Axis
from .compiler import helper, keep_compact, kernel
from .correlate_sums import STRIP_BYTES
from .sources import source_of
from .stages import call

AXIS = np.dtype([(name, "i8") for name in Axis._fields])  # the steps of x and y count bytes
_FIELDS = (
    "boundary skips_outside size tap_planes abreast down across "  # `size` is that of a sum
    "height width high wide "  # outputs in a tile, and taps in a pass
    "pitch sum_pitch sums_offset taps_offset "  # of a thread's buffers, in bytes; the samples come first
    "fill load copy add store "  # addresses of the fill value, and of stages
    "may_overlap may_be_in_place"
)
JOB = np.dtype([(name, "i8") for name in _FIELDS.split()])


@kernel
def in_tiles(
    jobs: Any, axes: Any, passes: Any, x: int, taps: int, y: int, samples: int, first: int, stop: int
) -> None:
    """Computes the tiles from `first` up to `stop`. `passes` holds one PASS, which this thread may change."""
    keep_compact()
    job, now, outer = jobs[0], passes[0], len(axes) - 2
    rows, columns, size = axes[outer], axes[outer + 1], job.size
    now.samples, now.pitch, now.taps, now.ahead_pitch = (
        samples,
        job.pitch,
        samples + job.taps_offset,
        rows.step,
    )
    for number in range(first, stop):
        tile = number // job.abreast
        band = tile // job.across
        plane = band // job.down * job.abreast + number % job.abreast
        first_row, first_column = band % job.down * job.height, tile % job.across * job.width
        now.height = height = min(job.height, rows.outputs - first_row)
        now.width = width = min(job.width, columns.outputs - first_column)
        target = y + first_row * rows.out_step + first_column * columns.out_step
        target += _meeting(job, axes, plane, np.int64(0))[2]
        # A dense result needs no buffer for its sums, if strips fit it or may overlap.
        is_whole = width * size % (2 * STRIP_BYTES) == 0 and (height == 1 or height % 2 == 0)
        now.overlaps = job.may_overlap and width * size >= 2 * STRIP_BYTES
        is_in_place = job.may_be_in_place and (is_whole or now.overlaps)
        now.sums = target if is_in_place else samples + job.sums_offset
        now.sum_pitch, now.is_fresh = rows.out_step if is_in_place else job.sum_pitch, True
        for tap_plane in range(job.tap_planes):
            offset, corner, _, is_fill = _meeting(job, axes, plane, tap_plane)
            for tap_row in range(0, rows.taps, job.high):
                for tap_column in range(0, columns.taps, job.wide):
                    high, wide = min(job.high, rows.taps - tap_row), min(job.wide, columns.taps - tap_column)
                    top, left = rows.origin + first_row + tap_row, columns.origin + first_column + tap_column
                    bottom, right = top + height + high - 1, left + width + wide - 1
                    is_outside = top >= rows.length or bottom <= 0 or left >= columns.length or right <= 0
                    if job.skips_outside and not now.is_fresh and (is_fill or is_outside):
                        continue
                    for row in range(top, bottom):
                        found = -1 if is_fill else source_of(job.boundary, row, rows.length)
                        line = x + offset + found * rows.step if found >= 0 else 0
                        _stage(job, columns, samples + (row - top) * job.pitch, line, left, right)
                    for row in range(high):
                        start = corner + (tap_row + row) * rows.tap_step + tap_column * columns.tap_step
                        call(
                            job.copy,
                            now.taps + row * wide * size,
                            taps + start * size,
                            columns.tap_step * size,
                            wide,
                        )
                    now.high, now.wide = high, wide
                    now.ahead = x + offset + bottom * rows.step + left * columns.step
                    call(job.add, now)
                    now.is_fresh = False
        for row in range(0 if is_in_place else height):
            call(
                job.store,
                now.sums + row * now.sum_pitch,
                target + row * rows.out_step,
                columns.out_step,
                width,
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
def _stage(job: Any, columns: Any, target: int, line: int, left: int, right: int) -> None:
    """Copies a stretch of the line at an address, or of the fill value if that is zero."""
    keep_compact()
    index = left
    while index < right:
        at = target + (index - left) * job.size
        if line and (0 <= index < columns.length or job.boundary != Boundary.CONSTANT):
            count = min(right, columns.length) - index if 0 <= index < columns.length else 1
            source = line + source_of(job.boundary, index, columns.length) * columns.step
            call(job.load, at, source, columns.step, count)
        else:
            count = (min(right, 0) if line and index < 0 else right) - index
            call(job.copy, at, job.fill, 0, count)
        index += count

"""Separable filters on the CPU.

A tile's rows are converted once, into a ring that stays in cache. A batch of lines is filtered down from the
ring, and each line is then filtered along itself and stored, so that two axes cost one pass over memory.
"""

import math
from typing import Any

import numpy as np

from ..._core.arrays import DType
from ..._core.boundary import Boundary
from ..._core.separable import Merge
from .compiler import helper, keep_compact, kernel
from .memory import read, size_of, write
from .pointers import pointer_to
from .separable_tuning import ROWS_PER_PART
from .sources import source_of
from .stages import Stage, call, stage
from .tuning import VECTOR_BYTES

_FIELDS = (
    "rows columns channels plane_step row_step step "  # `step` is between the numbers of a row
    "out_plane_step out_row_step out_step adds "
    "rounds is_direct "  # between the filters; whether the last sums go straight into the result
    "down_size down_centre down_boundary along_size along_centre along_boundary "
    "down across height width batch slots chunk pitch "  # tiles, their extents, and the ring's
    "lines spare margins picks "  # offsets in a thread's buffers, after the ring
    "ring_table down_weights along_weights "  # addresses
    "load store reload total sum_down add_to_groups merge"  # of stages; `reload` reads the result
)
JOB = np.dtype([*((name, "i8") for name in _FIELDS.split()), ("fills", "f8", 2)])
# One `row_sums` of the filter along a line. Offsets count from the line; it ends `beyond` the outputs.
SUM = np.dtype([(name, "i8") for name in ("function", "target", "table", "count", "beyond")])
_CONSTANT = int(Boundary.CONSTANT)


@kernel
def in_tiles(jobs: Any, sums: Any, x: int, y: int, like: Any, ring: int, first: int, stop: int) -> None:
    """Computes the tiles from `first` up to `stop`, in the precision of `like`."""
    keep_compact()
    job = jobs[0]
    size, lines, pitch = size_of(like), ring + job.lines, job.pitch
    for number in range(first, stop):
        band = number // job.across
        plane, first_row, first_column = (
            band // job.down,
            band % job.down * job.height,
            number % job.across * job.width,
        )
        height, width = min(job.height, job.rows - first_row), min(job.width, job.columns - first_column)
        left, pixels = first_column - job.along_centre, width + job.along_size - 1
        begin, end = max(-left, 0), min(pixels, job.columns - left)
        stretch = left, begin, end, pixels
        for i in range(begin + pixels - end):
            write(
                ring + job.margins + 8 * i,
                source_of(job.along_boundary, left + (i if i < begin else i - begin + end), job.columns),
            )
        span = -(-pixels * job.channels * size // VECTOR_BYTES) * VECTOR_BYTES
        corner = y + plane * job.out_plane_step + first_row * job.out_row_step
        corner += first_column * job.channels * job.out_step
        staged = 0
        for row in range(0, height, job.batch):
            batch = min(job.batch, height - row)
            while staged < row + batch + job.down_size - 1:
                index = source_of(job.down_boundary, first_row - job.down_centre + staged, job.rows)
                source = x + plane * job.plane_step + index * job.row_step if index >= 0 else 0
                _stage(
                    job,
                    ring + staged % job.slots * pitch if job.slots else lines,
                    source,
                    ring,
                    stretch,
                    like,
                )
                if job.add_to_groups:
                    call(job.add_to_groups, job, ring, staged, span)
                staged += 1
            if job.slots and not job.add_to_groups:
                table = job.ring_table + row % job.slots * 8
                for at in range(0, span, job.chunk):
                    for b in range(batch):
                        call(
                            job.sum_down,
                            lines + b * pitch + at,
                            ring + at,
                            table + 8 * b,
                            job.down_size,
                            job.down_weights,
                            min(job.chunk, span - at),
                        )
            for b in range(batch):
                target = corner + (row + b) * job.out_row_step
                _finish(job, sums, target, lines + b * pitch, ring, stretch, like)


@helper
def _fill(job: Any, line: int, first: int, stop: int, like: Any) -> None:
    keep_compact()
    numbers = pointer_to(line, like)
    for i in range(first * job.channels, stop * job.channels):
        numbers[i] = job.fills[i & 1]


@helper
def _stage(job: Any, line: int, source: int, ring: int, stretch: Any, like: Any) -> None:
    """Converts the row at an address, or the fill value if that is zero. Margins of fill come later."""
    keep_compact()
    left, begin, end, pixels = stretch
    if not source:
        _fill(job, line, begin, end, like)
    channels, numbers = job.channels, pointer_to(line, like)
    pixel, jump = channels * size_of(like), channels * job.step
    if source:
        call(
            job.load, line + begin * pixel, source + (left + begin) * jump, job.step, (end - begin) * channels
        )
    for i in range(0 if job.along_boundary == _CONSTANT else begin + pixels - end):
        place, column = i if i < begin else i - begin + end, read(ring + job.margins + 8 * i, 0)
        twin = column - left if source else begin
        if begin <= twin < end:
            for channel in range(channels):
                numbers[place * channels + channel] = numbers[twin * channels + channel]
        else:
            call(job.load, line + place * pixel, source + column * jump, job.step, channels)


@helper
def _finish(job: Any, sums: Any, target: int, line: int, ring: int, stretch: Any, like: Any) -> None:
    """Filters a line along itself, and stores it."""
    keep_compact()
    _, begin, end, pixels = stretch
    size, spare = size_of(like), ring + job.spare
    count = (pixels - job.along_size + 1) * job.channels
    if job.rounds:
        call(job.store, line, spare, job.out_step, pixels * job.channels)
        call(job.reload, line, spare, job.out_step, pixels * job.channels)
    if job.along_boundary == _CONSTANT:
        _fill(job, line, np.int64(0), begin, like)  # a literal would compile it again
        _fill(job, line, end, pixels, like)
    values = line
    for number in range(len(sums)):
        each = sums[number]
        is_direct = job.is_direct and number == len(sums) - 1 and count * size >= VECTOR_BYTES
        values = target if is_direct else line + each.target
        call(
            each.function, values, line, each.table, each.count, job.along_weights, count * size + each.beyond
        )
    if job.adds:
        call(job.reload, spare, target, job.out_step, count)
    if job.merge:
        call(job.merge, values, spare, count)
    if values != target:
        call(job.store, values, target, job.out_step, count)


@stage(JOB)
def box_in_groups() -> Stage:
    """A step of a box down the rows, which are taken in groups of its size.

    A window is the end of one group and the start of the next. Once a group is whole, each row becomes
    the sum from there to its end; the next group takes over those slots as they are used up.
    """

    def run(job: Any, ring: int, staged: int, span: int) -> None:
        keep_compact()
        slot, pitch, table = staged % job.slots, job.pitch, ring + job.picks
        picks, part, parts = pointer_to(table, 0), job.lines - pitch, job.lines - 2 * pitch
        count = 1
        if slot == job.slots - 1:
            for back in range(1, job.slots):
                row, within = (slot - back) * pitch, back % ROWS_PER_PART
                picks[0], picks[1] = row, row + pitch
                if back >= ROWS_PER_PART:
                    picks[1] = part
                    call(job.total, ring + part, ring, table, 2 if within else 1, 0, span)
                    picks[0] = row + (within + 1) * pitch
                call(job.total, ring + row, ring, table, 2, 0, span)
            picks[0] = 0
        elif staged >= job.slots:
            if slot and slot % ROWS_PER_PART == 0:
                picks[0], picks[1] = part, parts
                call(job.total, ring + parts, ring, table, 2 if slot > ROWS_PER_PART else 1, 0, span)
            picks[0], picks[1], picks[2] = slot * pitch, part, parts
            call(job.total, ring + part, ring, table, 2 if slot % ROWS_PER_PART else 1, 0, span)
            picks[0], count = (slot + 1) * pitch, 3 if slot >= ROWS_PER_PART else 2
        else:
            return
        call(job.sum_down, ring + job.lines, ring, table, count, job.down_weights, span)

    return run


@stage()
def merger(merge: int, real: DType) -> Stage:
    like = real.type(0)
    squares, adds, roots = (bool(merge & flag) for flag in Merge)

    def run(line: int, earlier: int, count: int) -> None:
        values, others = pointer_to(line, like), pointer_to(earlier, like)
        for i in range(count):
            value = values[i] * values[i] if squares else values[i]
            value = value + others[i] if adds else value
            values[i] = math.sqrt(value) if roots else value

    return run

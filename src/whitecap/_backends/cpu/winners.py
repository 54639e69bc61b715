"""`winners` on the CPU. Member by member, a chunk of a row is compared with the best so far, in vectors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.integers import ceil_div
from ..._core.winning import Contest, Goal, Spanned, search_of
from . import pool
from .compiler import helper, kernel
from .lines import address_of
from .memory import converted, size_of
from .pointers import pointer_to
from .sources import source_of
from .tuning import MULTIPLIES_PER_MOVE

_CHUNK = 1024
_AXIS = np.dtype([(name, "i8") for name in Spanned._fields])
_JOB = np.dtype([(name, "i8") for name in ("x", "targets", "heights", "sources", "members", "size", "goal")])


def winners(out: tuple[NDArray[Any], ...], x: NDArray[Any], targets: Any, heights: Any, p: Contest) -> None:
    search = search_of(x.shape, p.window, p.boundaries)
    arrays = [None if each is None else np.require(each, None, ["C", "A"]) for each in (x, targets, heights)]
    addresses = map(address_of, [*arrays, out[0], out[1] if p.with_members else None])
    job, axes = np.array([(*addresses, x.size, p.goal)], _JOB), np.array(list(search.axes), _AXIS)
    table, fill = search.flat_table.reshape(-1, len(axes) + 2), x.dtype.type(p.fill)
    width = search.axes[-1].length * search.axes[-1].step

    def work(first: int, stop: int) -> None:
        scratch = np.empty((3, _CHUNK), x.dtype), np.empty(_CHUNK, np.int32), np.empty(len(table), np.int64)
        _search(job, axes, table, fill, *scratch, first, stop)

    threads = pool.threads_for(x.size * (len(table) + MULTIPLIES_PER_MOVE) * 4)
    pool.over_range(work, x.size // width * ceil_div(width, _CHUNK), threads)


@kernel
def _search(
    jobs: Any, axes: Any, table: Any, fill: Any, spare: Any, leaders: Any, rows: Any, first: int, stop: int
) -> None:
    """A row is the last spanned axis with all that follow it. `rows` gets the start of each member's."""
    job, along, staged = jobs[0], axes[len(axes) - 1], spare[2]
    x, size, width = pointer_to(job.x, fill), size_of(fill), along.length * along.step
    for item in range(first, stop):
        row, chunk = divmod(item, -(-width // _CHUNK))
        row, column = row * width, chunk * _CHUNK
        count = min(_CHUNK, width - column)
        for i in range(count):
            leaders[i], spare[0, i] = len(table) - 1 if job.goal == Goal.EQUAL else 0, -np.inf
        for turn in range(len(table)):
            rows[turn] = start = _row_start(axes, table, turn, row)
            shifted = column + table[turn, len(axes) + 1] * along.step
            values = pointer_to(job.x + (start + shifted) * size, fill)
            if start < 0 or shifted < 0 or shifted + count > width:
                low = count if start < 0 else min(max(-shifted, 0), count)
                high = max(low, min(width - shifted, count))
                for i in range(low, high):
                    staged[np.uint64(i)] = values[i]
                for outside in range(count - high + low):
                    i = outside if outside < low else outside - low + high
                    source = _source(along, start, shifted + i)
                    staged[i] = fill if source < 0 else x[source]
                values = pointer_to(staged.ctypes.data, fill)
            if job.goal == Goal.EQUAL:
                targets = pointer_to(job.targets + (row + column) * size, fill)
                _match(values, targets, leaders, turn, len(table) - 1, count)
            else:
                height = pointer_to(job.heights, fill)[table[turn, 0]] if job.heights else converted(0, fill)
                sign = converted(1 if job.goal == Goal.GREATEST else -1, fill)
                _compare(values, height, sign, spare[turn % 2], spare[1 - turn % 2], leaders, turn, count)
        for i in range(count):
            turn = leaders[i]
            source = _source(along, rows[turn], column + i + table[turn, len(axes) + 1] * along.step)
            pointer_to(job.sources, 0)[row + column + i] = job.size if source < 0 else source
            if job.members:
                pointer_to(job.members, 0)[row + column + i] = table[turn, 0]


@helper
def _row_start(axes: Any, table: Any, turn: int, row: int) -> int:
    """The flat index at which a member's row starts, or -1 if it holds only the fill value."""
    start = row
    for number in range(len(axes) - 1):
        axis = axes[number]
        index = row // axis.step % axis.length
        source = source_of(axis.boundary, index + table[turn, number + 2], axis.length)
        if source < 0:
            return -1
        start += (source - index) * axis.step
    return start


@helper
def _source(along: Any, start: int, column: int) -> int:
    if start < 0 or 0 <= column < along.length * along.step:
        return -1 if start < 0 else start + column
    index, channel = divmod(column, along.step)
    source = source_of(along.boundary, index, along.length)
    return -1 if source < 0 else start + source * along.step + channel


# Neither loop stores a value back where it came from: that compiles to masked stores, which are slow.
@helper
def _match(values: Any, targets: Any, leaders: Any, turn: int, last: int, count: int) -> None:
    for i in range(count):
        value, target = values[i], targets[i]
        is_equal = (value == target) | ((value != value) & (target != target))
        leaders[i] = min(leaders[i], np.int32(turn) if is_equal else np.int32(last))


@helper
def _compare(
    values: Any, height: Any, sign: Any, records: Any, renewed: Any, leaders: Any, turn: int, count: int
) -> None:
    for i in range(count):
        score, record = sign * (values[i] + height), records[i]
        wins = (record == record) & (not score <= record)
        renewed[i] = score if wins else record
        leaders[i] = max(leaders[i], np.int32(turn) if wins else np.int32(0))

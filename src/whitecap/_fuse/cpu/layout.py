"""Which axis a kernel's lanes lie on, and how its loop is cut into items of work.

An item is one row, if the lanes lie along it; or else a tile of neighbouring rows, one in each lane. Where
items are few, they are cut into pieces along the row. None of this depends on the number of threads.
"""

import math
from typing import NamedTuple

from ..axes import Axis, merged_axes
from ..program import Loop
from . import tuning
from .lanes import WORD
from .memory import Spacing
from .schedule import Schedule

_LEAST_ITEM_AXES = 3  # fewer are padded, so that most loops share a compilation


class Pattern(NamedTuple):
    """All that the code knows of a loop."""

    along_rows: bool
    spacings: tuple[Spacing, ...]
    item_axes: int
    row_axes: int


class Sizes(NamedTuple):
    lane_length: int  # of the lanes' axis
    tile: int
    row_length: int
    piece_length: int
    pieces: int
    tiles: int  # or rows: the items of one piece


class Layout(NamedTuple):
    """Strides are in bytes. An item's have two more, for where its tile and its piece start."""

    pattern: Pattern
    sizes: Sizes
    lanes: Axis
    items: tuple[Axis, ...]
    row: tuple[Axis, ...]

    def words(self) -> list[int]:
        axes = (self.lanes, *self.items, *self.row)
        return [*self.sizes, *(word for axis in axes for word in (axis.length, *axis.strides))]


def revisits_rows(loop: Loop) -> bool:
    """Not where they would be too few to share among threads."""
    outer, row = merged_axes(loop)
    rows = _size(outer)
    if outer and row and loop.strides and abs(outer[-1].strides[0]) < abs(row[-1].strides[0]):
        rows //= tuning.LEAST_SHARED_TILE
    return _size(row) <= tuning.LONGEST_REVISITED or rows >= tuning.LEAST_REVISITED_ITEMS


def longest_tile(schedule: Schedule) -> int:
    """States, and values for each row, stay on the stack."""
    if not schedule.reductions:
        return tuning.TILE
    return _whole_vectors(tuning.TILE_BYTES // (WORD.itemsize * (schedule.state_parts + len(schedule.kept))))


def layout_of(schedule: Schedule, loop: Loop) -> Layout:
    outer, row = _axes_in_bytes(schedule, loop)
    single = Axis(1, tuple(dtype.itemsize for dtype in schedule.dtypes))
    item_axes = max(len(outer) + 1, _LEAST_ITEM_AXES)
    along_rows, lanes = _lanes_axis(schedule, outer, row) or (bool(schedule.reductions), single)
    others = [axis for axis in (row if along_rows else outer) if axis is not lanes]
    if along_rows:
        row, tile = [*others, lanes], 1
        items = [_extended(axis) for axis in outer]
    else:
        row = row or [single]
        tile = _tile(schedule, lanes, others, row)
        tiles = Axis(-(-lanes.length // tile), (*(stride * tile for stride in lanes.strides), tile, 0))
        # Axes that come back to a tile's cache lines go inside it.
        inside = [axis for axis in others if _shares_lines(schedule, lanes, axis)]
        items = [*(_extended(axis) for axis in others if axis not in inside), tiles, *map(_extended, inside)]
    is_interleaved = along_rows and any(_shares_lines(schedule, lanes, axis) for axis in outer)
    piece_length = _piece_length(schedule, _size(row), _size(items), tile, is_interleaved)
    pieces = Axis(-(-_size(row) // piece_length), (*(0 for _ in lanes.strides), 0, piece_length))
    sizes = Sizes(lanes.length, tile, _size(row), piece_length, pieces.length, _size(items))
    items = [axis for axis in (pieces, *items) if axis.length > 1]
    spacings = tuple(
        Spacing.SAME if along_rows and array not in schedule.swept else _spacing(schedule, lanes, array)
        for array in range(len(lanes.strides))
    )
    return Layout(
        Pattern(along_rows, spacings, item_axes, len(row)),
        sizes,
        lanes,
        (*[_extended(single)] * (item_axes - len(items)), *items),
        tuple(row),
    )


def _size(axes: tuple[Axis, ...] | list[Axis]) -> int:
    return math.prod(axis.length for axis in axes)


def _extended(axis: Axis) -> Axis:
    return Axis(axis.length, (*axis.strides, 0, 0))


def _whole_vectors(count: int) -> int:
    return max(count // tuning.MOST_LANES, 1) * tuning.MOST_LANES


def _axes_in_bytes(schedule: Schedule, loop: Loop) -> tuple[list[Axis], list[Axis]]:
    strides = tuple(
        tuple(stride * dtype.itemsize for stride in each)
        for each, dtype in zip(loop.strides, schedule.dtypes, strict=True)
    )
    reduced = loop.reduced if schedule.reductions else 0
    outer, row = merged_axes(Loop(loop.shape, strides, reduced))
    if reduced and not schedule.needs_order:
        row, _ = merged_axes(Loop(loop.shape[-reduced:], tuple(each[-reduced:] for each in strides)))
    return list(outer), list(row)


def _spacing(schedule: Schedule, axis: Axis, array: int) -> Spacing:
    if axis.strides[array] == schedule.dtypes[array].itemsize:
        return Spacing.ADJACENT
    return Spacing.SAME if axis.strides[array] == 0 and array < schedule.inputs else Spacing.APART


def _apart(schedule: Schedule, axis: Axis) -> list[int]:
    return [array for array in schedule.swept if _spacing(schedule, axis, array) is Spacing.APART]


def _line_bytes(axis: Axis, array: int) -> int:
    """How much of the cache each element takes."""
    return min(abs(axis.strides[array]), tuning.CACHE_LINE)


def _shares_lines(schedule: Schedule, lanes: Axis, axis: Axis) -> bool:
    return any(0 < _line_bytes(axis, array) < _line_bytes(lanes, array) for array in _apart(schedule, lanes))


def _lanes_axis(schedule: Schedule, outer: list[Axis], row: list[Axis]) -> tuple[bool, Axis] | None:
    """Whether the cheapest axis lies along the rows, and which it is."""
    counts_lengths = _size(outer) * _size(row) >= tuning.LEAST_SHAPED

    def cost(choice: tuple[bool, Axis]) -> float:
        along_rows, axis = choice
        moves = sum(
            (1 + _line_bytes(axis, array) / tuning.CACHE_LINE) * (1 if array < schedule.inputs else 1.5)
            for array in _apart(schedule, axis)
        )
        element = schedule.cost + tuning.MOVE_APART * moves
        if not counts_lengths:
            return element
        padded = -(-axis.length // tuning.TYPICAL_LANES) * tuning.TYPICAL_LANES
        folds = tuning.FOLD * len(schedule.reductions) / _size(row) if along_rows else 0
        return (element * padded + tuning.RUN_START * len(schedule.swept)) / axis.length + folds

    along = row[-1:] if schedule.needs_order else row
    choices = [*((False, axis) for axis in outer), *((True, axis) for axis in along)]
    return min(reversed(choices), key=cost, default=None)


def _tile(schedule: Schedule, lanes: Axis, others: list[Axis], row: list[Axis]) -> int:
    tile = longest_tile(schedule)
    if any(_shares_lines(schedule, lanes, axis) for axis in (*others, *row)):
        lines = sum(_line_bytes(lanes, array) for array in schedule.swept)
        tile = min(tile, tuning.TILE_BYTES // lines)
    if schedule.reductions and not schedule.can_cut_rows:
        tile = min(tile, max(lanes.length * _size(others) // tuning.ENOUGH_ITEMS, tuning.LEAST_SHARED_TILE))
    return _whole_vectors(min(tile, lanes.length + tuning.MOST_LANES - 1))


def _piece_length(schedule: Schedule, row_length: int, items: int, tile: int, is_interleaved: bool) -> int:
    if not schedule.can_cut_rows:
        return row_length
    pieces = -(-tuning.ENOUGH_ITEMS // items)
    length = max(-(-row_length // pieces), tuning.LEAST_PIECE // tile, tuning.LEAST_PIECE_LENGTH)
    if is_interleaved:
        length = min(length, tuning.LONGEST_SHARED_PIECE)
    return _whole_vectors(length + tuning.MOST_LANES - 1)

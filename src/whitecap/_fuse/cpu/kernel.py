"""A program's code.

The innermost loop takes a vector at a time, and a second copy of its body takes the short one at the end.
With lanes along a row, states stay in registers, and the lanes merge at the row's end. With a row in each
lane, a tile's states stay in the L1 cache, while memory is read in long runs.
"""

import enum
import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack

import numpy as np

from ..._backends.cpu.tuning import VECTOR_BYTES
from ..._core.arrays import DType
from . import tuning
from .assembly import Function
from .casts import cast, held_as
from .control import Variables, counting, when
from .lanes import DOUBLE, WORD, Lanes, Parts, Value, lane_numbers, parts_of, value_of, where, where_parts
from .layout import Pattern, Sizes, longest_tile
from .memory import Elements, Spacing, decoded, encoded, first_lanes, load, reserve, store
from .operations import apply
from .reductions import folded, started
from .schedule import Pass, Schedule
from .walks import Extent, Place, places, runs

Values = dict[int, Value]  # by the position of their steps, like the next
States = dict[int, Parts]


class Stage(enum.IntEnum):
    """If rows are cut, one call leaves each piece's states in a workspace, and a second merges them."""

    WHOLE_ROWS = 0
    PIECES = 1
    MERGE = 2


def source(schedule: Schedule, pattern: Pattern) -> str:
    """It takes `Layout.words`, the addresses and scalars, a workspace, a `Stage`, and a range of items."""
    writer = _AlongRows if pattern.along_rows else _AcrossRows
    return writer(schedule, pattern).text()


def _lane_count(schedule: Schedule, pattern: Pattern) -> int:
    varying = (
        step.dtype for step, per_row in zip(schedule.steps, schedule.per_row, strict=True) if not per_row
    )
    widest = max((max(dtype.itemsize, held_as(dtype).itemsize) for dtype in varying), default=WORD.itemsize)
    moves_apart = any(pattern.spacings[array] is Spacing.APART for array in schedule.swept)
    return min(VECTOR_BYTES // widest, tuning.MOST_LANES_APART if moves_apart else tuning.MOST_LANES)


class _Writer:
    def __init__(self, schedule: Schedule, pattern: Pattern) -> None:
        self.schedule, self.pattern, self.count = schedule, pattern, _lane_count(schedule, pattern)
        adjacent = [array for array, spacing in enumerate(pattern.spacings) if spacing is Spacing.ADJACENT]
        self.passes = schedule.passes(adjacent)
        numbers = "workspace", "stage", "first", "stop"
        self.code = Function(["ptr %layout", "ptr %arguments", *(f"i64 %{name}" for name in numbers)])
        self.workspace, self.stage, self.first, self.stop = (
            Lanes(self.code, WORD, 1, f"%{name}") for name in numbers
        )
        arrays, words = len(schedule.dtypes), (load(address, WORD) for address in self._table("layout"))
        self.sizes = {name: next(words) for name in Sizes._fields}

        def extents(count: int, strides: int) -> list[Extent]:
            return [Extent(next(words), list(itertools.islice(words, strides))) for _ in range(count)]

        (self.lanes,) = extents(1, arrays)
        self.items, self.row = extents(pattern.item_axes, arrays + 2), extents(pattern.row_axes, arrays)
        arguments = self._table("arguments")
        self.origin = [load(next(arguments), WORD) for _ in range(arrays)]
        self.constants = {
            step: self._scalar(arguments, schedule.steps[step].dtype) for step in schedule.scalars
        }
        self.compute(schedule.constants, self.constants)

    def text(self) -> str:
        zero = self.first.like(0)
        with places(self.items, [*self.origin, zero, zero], self.first, self.stop) as (item, offsets):
            *addresses, first_lane, first = offsets
            stop = (first + self.sizes["piece_length"]).at_most(self.sizes["row_length"])
            if self.schedule.can_cut_rows:
                stop = where(self.stage.equals(Stage.MERGE), first, stop)
            else:
                first = zero
            self.write_item(Place(item, addresses), first_lane, first, stop)
        return self.code.text()

    def write_item(self, item: Place, first_lane: Lanes, first: Lanes, stop: Lanes) -> None:
        """Over the elements of its rows from `first` to `stop`."""
        raise NotImplementedError

    def _table(self, name: str) -> Iterator[Lanes]:
        start = Lanes(self.code, WORD, 1, self.code.value(f"ptrtoint ptr %{name} to i64"))
        return (start + offset for offset in itertools.count(0, WORD.itemsize))

    @staticmethod
    def _scalar(words: Iterator[Lanes], dtype: DType) -> Value:
        stored = DOUBLE if dtype.kind in "fc" else WORD
        return cast(value_of([load(next(words), stored) for _ in range(1 + (dtype.kind == "c"))]), dtype)

    def compute(self, steps: Iterable[int], values: Values) -> None:
        for position in steps:
            op, dtype, args = self.schedule.steps[position]
            values[position] = apply(op, dtype, [values[arg] for arg in args])

    def elements(self, array: int, addresses: list[Lanes], offset: Lanes, count: int) -> Elements:
        dtype, spacing = self.schedule.dtypes[array], self.pattern.spacings[array]
        stride = offset.like(dtype.itemsize) if spacing is Spacing.ADJACENT else self.lanes.strides[array]
        return Elements(addresses[array] + offset * stride, stride, spacing, dtype, count)

    def sweep(
        self,
        work: Pass,
        values: Values,
        addresses: list[Lanes],
        length: Lanes,
        row_values: Callable[[Lanes], Values],
        accumulate: Callable[[Values, Lanes, Lanes | None], None],
    ) -> None:
        """One run along the lanes' axis. The two functions get the offset of each vector in it."""
        values, steps = dict(values), self.schedule.steps
        for step, array in work.reads.items():
            if self.pattern.spacings[array] is Spacing.SAME:
                values[step] = decoded(
                    self.elements(array, addresses, length.like(0), 1).read(), steps[step].dtype
                )
        # What is the same in every lane is computed before the loop, as a scalar.
        self.compute((step for step in work.steps if all(arg in values for arg in steps[step].args)), values)

        def write_vector(offset: Lanes, remaining: Lanes | None) -> None:
            known = values | row_values(offset)
            for step, array in work.reads.items():
                if step not in known:
                    parts = self.elements(array, addresses, offset, self.count).read(remaining)
                    known[step] = decoded(parts, steps[step].dtype)
            self.compute((step for step in work.steps if step not in known), known)
            self.write(self.encode(work.writes, known, self.count), addresses, offset, remaining)
            accumulate(known, offset, remaining)

        whole = length & -self.count
        with counting(0, whole, self.count) as offset:
            write_vector(offset, None)
        with when(whole < length):
            write_vector(whole, length - whole)

    def encode(self, writes: dict[int, int], values: Values, count: int) -> dict[int, Parts]:
        return {
            array: encoded(values[step], self.schedule.dtypes[array], count) for array, step in writes.items()
        }

    def write(
        self, results: dict[int, Parts], addresses: list[Lanes], offset: Lanes, remaining: Lanes | None
    ) -> None:
        for array, parts in results.items():
            self.elements(array, addresses, offset, parts[0].count).write(parts, remaining)

    def reduced(self, step: int, values: Values) -> Parts:
        """What a reduction takes from one vector."""
        return tuple(part.spread(self.count) for part in parts_of(values[self.schedule.steps[step].args[0]]))

    def settle(
        self, work: Pass, states: States, values: Values, item: Place, offset: Lanes, remaining: Lanes | None
    ) -> None:
        """Ends a pass, for one row or a vector of them: adds their values, and writes the outputs."""
        count = 1 if remaining is None else self.count
        with ExitStack() as scope:
            if self.schedule.can_cut_rows:
                otherwise = scope.enter_context(when(self.stage.equals(Stage.PIECES)))
                for step, slots in self._slots(item.position, offset).items():
                    for slot, part in zip(slots, states[step], strict=True):
                        store(slot, part)
                otherwise()
                states = self._with_pieces(states, item.position, offset)
            values |= {step: self.schedule.reductions[step].finish(state) for step, state in states.items()}
            self.compute(work.row_steps, values)
            results = self.encode(work.row_writes, values, count)
            if remaining is None:
                self.write(results, item.addresses, offset, None)
            else:
                with when(remaining < self.count) as otherwise:
                    self.write(results, item.addresses, offset, remaining)
                    otherwise()
                    self.write(results, item.addresses, offset, None)

    def _slots(self, item: Lanes, offset: Lanes) -> dict[int, list[Lanes]]:
        """In the workspace, each item has a word for each part of a state and each row of its tile."""
        numbers = itertools.count()
        first = item * self.schedule.state_parts

        def slot() -> Lanes:
            return self.workspace + ((first + next(numbers)) * self.sizes["tile"] + offset) * WORD.itemsize

        return {step: [slot() for _ in each.initial] for step, each in self.schedule.reductions.items()}

    def _with_pieces(self, states: States, item: Lanes, offset: Lanes) -> States:
        held = {step: Variables(state) for step, state in states.items()}
        with counting(0, where(self.stage.equals(Stage.MERGE), self.sizes["pieces"], 0)) as piece:
            for step, slots in self._slots(item + piece * self.sizes["tiles"], offset).items():
                state = held[step].get()
                other = tuple(
                    load(slot, part.dtype, part.count) for slot, part in zip(slots, state, strict=True)
                )
                held[step].set(self.schedule.reductions[step].merge(state, other))
        return {step: each.get() for step, each in held.items()}


class _AlongRows(_Writer):
    def write_item(self, item: Place, first_lane: Lanes, first: Lanes, stop: Lanes) -> None:
        values = dict(self.constants)
        for work in self.passes:
            self.settle(
                work, self._states(work, values, item, first, stop), values, item, first.like(0), None
            )

    def _states(self, work: Pass, values: Values, item: Place, first: Lanes, stop: Lanes) -> States:
        reductions = {step: self.schedule.reductions[step] for step in work.reductions}
        held = {
            step: Variables(started(each, self.code, self.count if each.merges else 1))
            for step, each in reductions.items()
        }
        with runs(self.row, item.addresses, first, stop) as (start, length):

            def accumulate(values: Values, offset: Lanes, remaining: Lanes | None) -> None:
                positions = lane_numbers(self.code, WORD, self.count) + (start.position + offset)
                used = (
                    positions.equals(positions) if remaining is None else first_lanes(remaining, self.count)
                )
                for step, reduction in reductions.items():
                    state, parts = held[step].get(), self.reduced(step, values)
                    for lanes in [range(self.count)] if reduction.merges else np.ndindex(self.count):
                        is_used, position, *value = (each.picked(lanes) for each in (used, positions, *parts))
                        state = where_parts(is_used, reduction.add(state, value_of(value), position), state)
                    held[step].set(state)

            self.sweep(work, values, start.addresses, length, lambda offset: {}, accumulate)
        return {step: folded(each, held[step].get()) for step, each in reductions.items()}


class _Tile:
    """Lanes on the stack, for each row of a tile."""

    def __init__(self, like: Parts, length: int) -> None:
        self._parts = [(part, reserve(part.code, length * part.dtype.itemsize)) for part in like]

    def get(self, offset: Lanes) -> Parts:
        return tuple(
            load(start + offset * like.dtype.itemsize, like.dtype, like.count) for like, start in self._parts
        )

    def set(self, offset: Lanes, parts: Parts) -> None:
        for part, (_, start) in zip(parts, self._parts, strict=True):
            store(start + offset * part.dtype.itemsize, part)


class _AcrossRows(_Writer):
    def write_item(self, item: Place, first_lane: Lanes, first: Lanes, stop: Lanes) -> None:
        length = (self.sizes["lane_length"] - first_lane).at_most(self.sizes["tile"])
        if not self.schedule.reductions:
            self.sweep(self.passes[0], self.constants, item.addresses, length, lambda _: {}, lambda *_: None)
            return
        kept: dict[int, _Tile] = {}
        for work in self.passes:
            self._write_pass(work, kept, item, length, first, stop)

    def _write_pass(
        self, work: Pass, kept: dict[int, _Tile], item: Place, length: Lanes, first: Lanes, stop: Lanes
    ) -> None:
        reductions, longest = self.schedule.reductions, longest_tile(self.schedule)
        initial = {step: started(reductions[step], self.code, self.count) for step in work.reductions}
        states = {step: _Tile(state, longest) for step, state in initial.items()}
        with counting(0, length, self.count) as offset:
            for step, state in initial.items():
                states[step].set(offset, state)

        def row_values(offset: Lanes) -> Values:
            return {step: value_of(tile.get(offset)) for step, tile in kept.items()}

        with places(self.row, item.addresses, first, stop) as (position, addresses):

            def accumulate(values: Values, offset: Lanes, remaining: Lanes | None) -> None:
                for step, tile in states.items():
                    value = value_of(self.reduced(step, values))
                    tile.set(
                        offset, reductions[step].add(tile.get(offset), value, position.spread(self.count))
                    )

            self.sweep(work, self.constants, addresses, length, row_values, accumulate)
        with counting(0, length, self.count) as offset:
            values = self.constants | row_values(offset)
            self.settle(
                work,
                {step: tile.get(offset) for step, tile in states.items()},
                values,
                item,
                offset,
                length - offset,
            )
            for step in (*work.reductions, *work.row_steps):
                if step in self.schedule.kept and work is not self.passes[-1]:
                    kept[step] = _Tile(parts_of(values[step]), longest)
                    kept[step].set(offset, parts_of(values[step]))

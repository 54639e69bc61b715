"""A tape's kernels, compiled and ready to run on any arrays and scalars."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .._core.arrays import Array
from . import tuning
from .grouping import Group, grouped
from .place import Place
from .planner import Planner
from .program import Kernel
from .rules import GIVEN, Entry


class _Launch(NamedTuple):
    new: list[tuple[int, Callable[[], Array]]]  # the slots to allocate first
    kernel: Kernel
    arrays: list[tuple[int, int]]  # slots and offsets
    scalars: list[int]
    spent: list[int]  # the slots to free afterwards


class Plan:
    def __init__(self, place: Place, tape: Sequence[Entry], live: Sequence[int]) -> None:
        """`live` has the slots of the new blocks that are needed afterwards."""
        planner = Planner(tape, live)
        self.place, self._forms = place, planner.forms
        self.given = given = [slot for slot, entry in enumerate(tape) if entry[0] is GIVEN]
        self.groups = grouped(planner.stores, planner.graph, place.emitter, [*given, *live])
        slots = [{access.slot for access in group.accesses} for group in self.groups]
        self._launches = [
            self._launch(
                group,
                new=slots[at].difference(given, *slots[:at]),
                spent=slots[at].difference(live, *slots[at + 1 :]),
            )
            for at, group in enumerate(self.groups)
        ]
        self._untouched = self._allocators(set(live).difference(*slots))

    def _allocators(self, slots: set[int]) -> list[tuple[int, Callable[[], Array]]]:
        return [(slot, self.place.allocator(whole)) for slot in slots if (whole := self._forms[slot])]

    def _launch(self, group: Group, new: set[int], spent: set[int]) -> _Launch:
        return _Launch(
            self._allocators(new),
            self.place.emitter.prepare(group.program, group.loop),
            [(access.slot, access.offset) for access in group.accesses],
            [node.source for node in group.nodes if node.op == "scalar"],
            list(spent),
        )

    def run(self, arrays: dict[int, Array], scalars: list[Any]) -> None:
        """`arrays` has the given arrays at the start, by slot, and the live ones at the end."""
        address = self.place.address
        for new, kernel, accesses, positions, spent in self._launches:
            for slot, allocate in new:
                arrays[slot] = allocate()
            kernel(
                [address(arrays[slot]) + offset for slot, offset in accesses],
                [scalars[at] for at in positions],
            )
            for slot in spent:
                del arrays[slot]
        for slot, allocate in self._untouched:
            arrays[slot] = allocate()


plan_for = functools.lru_cache(tuning.MOST_PLANS)(Plan)

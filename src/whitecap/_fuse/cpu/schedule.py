"""A program as passes over a row. Each pass ends in the reductions that the next one needs."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from ..._backends.cpu.tuning import MULTIPLIES_PER_MOVE
from ..program import REDUCTIONS, Program
from . import tuning
from .operations import is_costly
from .reductions import reduction_of


class Pass(NamedTuple):
    """Steps are named by their positions, and arrays by theirs in `Loop.strides`."""

    reads: dict[int, int]  # the array of each step that is read
    steps: list[int]  # computed for each element
    writes: dict[int, int]  # the step of each array that is written
    reductions: list[int]
    row_steps: list[int]  # computed for each row, afterwards
    row_writes: dict[int, int]


class Schedule:
    def __init__(self, program: Program) -> None:
        self.steps = steps = program.steps
        self.reductions = {
            position: reduction_of(step.op, steps[step.args[0]].dtype)
            for position, step in enumerate(steps)
            if step.op in REDUCTIONS
        }
        self.scalars = [position for position, step in enumerate(steps) if step.op == "scalar"]
        loads = [position for position, step in enumerate(steps) if step.op == "load"]
        self.dtypes = program.array_dtypes()
        self.inputs = len(loads)
        self._loaded = {position: array for array, position in enumerate(loads)}
        self._stored = program.outputs()
        self.per_row = program.per_row()
        # The arrays that have an element for each of the loop's, as opposed to one for each row.
        self.swept = [
            *range(len(loads)),
            *(array for array, step in self._stored.items() if not (self.reductions and self.per_row[step])),
        ]
        self._waits = program.sweeps_before()
        self._pass_count = max(
            *(self._waits[position] for position in self.reductions),
            *(self._waits[step] + (array in self.swept) for array, step in self._stored.items()),
            1,
        )
        self.constants = self._row_steps(0)
        # The values for each row that a later pass uses.
        self.kept = {
            arg
            for position, step in enumerate(steps)
            for arg in step.args
            if self.per_row[arg]
            and self._waits[arg]
            and (self._waits[position] > self._waits[arg] or not self.per_row[position])
        }
        self.needs_order = any(each.needs_order for each in self.reductions.values())
        self.can_cut_rows = (
            bool(self.reductions)
            and self._pass_count == 1
            and all(each.merges for each in self.reductions.values())
        )
        self.state_parts = sum(len(each.initial) for each in self.reductions.values())
        self.cost = MULTIPLIES_PER_MOVE * len(self.swept) + sum(
            tuning.COSTLY_STEP if is_costly(step.op) else tuning.PLAIN_STEP
            for position, step in enumerate(steps)
            if position in self.reductions or not self.per_row[position]
        )

    def passes(self, adjacent: Collection[int]) -> list[Pass]:
        """A costly value that a later pass needs again waits in an output, one of `adjacent`, until then."""
        found: list[Pass] = []
        for number in range(self._pass_count):
            reductions = [position for position in self.reductions if self._waits[position] == number + 1]
            writes = {
                array: step
                for array, step in self._stored.items()
                if array in self.swept and self._waits[step] == number
            }
            wanted = [*writes.values(), *(self.steps[position].args[0] for position in reductions)]
            reads = self._loaded | {
                step: array
                for array, step in self._stored.items()
                if array in self.swept and array in adjacent and self._waits[step] < number
            }
            for array in (array for array in writes if array in adjacent):
                self._lend(array, found, wanted, reads)
            needed = self._needed(wanted, reads)
            row_writes = {
                array: step
                for array, step in self._stored.items()
                if array not in self.swept and max(self._waits[step], 1) == number + 1
            }
            found.append(
                Pass(
                    {step: reads[step] for step in needed if step in reads},
                    [step for step in needed if step not in reads],
                    writes,
                    reductions,
                    self._row_steps(number + 1),
                    row_writes,
                )
            )
        return found

    def _lend(self, array: int, earlier: list[Pass], wanted: list[int], reads: dict[int, int]) -> None:
        for step in reversed(self._needed(wanted, reads)):
            if (
                step not in reads
                and is_costly(self.steps[step].op)
                and self.steps[step].dtype == self.dtypes[array]
            ):
                for each in earlier:
                    if step in each.steps:
                        each.writes[array], reads[step] = step, array
                        return

    def _needed(self, wanted: Iterable[int], reads: Collection[int]) -> list[int]:
        """The steps that vary along a row and lead to the wanted ones."""
        needed = set(wanted)
        for position in reversed(range(len(self.steps))):
            if position in needed and position not in reads and not self.per_row[position]:
                needed.update(self.steps[position].args)
        return sorted(position for position in needed if not self.per_row[position])

    def _row_steps(self, waits: int) -> list[int]:
        return [
            position
            for position, step in enumerate(self.steps)
            if self.per_row[position]
            and self._waits[position] == waits
            and step.args
            and position not in self.reductions
        ]

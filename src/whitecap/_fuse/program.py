"""What the planner hands to an emitter: the steps of one kernel, and the loop that runs them.

A `Program` holds no size and no value, so that neither can cause a compilation.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from .._core.arrays import DType, Shape

DTYPES = frozenset(map(np.dtype, "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()))  # noqa: SIM905
REDUCTIONS = frozenset({"sum", "prod", "max", "min", "argmax", "argmin"})


class Step(NamedTuple):
    """One value, made from the earlier steps whose positions are `args`.

    | op | The value |
    |---|---|
    | "load", "scalar" | An element of the next input array; the next scalar |
    | "cast" | As `astype`; never from a complex number to another kind but bool |
    | "where" | Of a bool, and two values of `dtype` |
    | "real", "imag" | A part of a complex number |
    | A ufunc's `__name__` | NumPy's or `scipy.special`'s, on arguments already cast for one of its loops |
    | One of `REDUCTIONS` | Over a row. Positions are int64, and the others keep their argument's dtype |
    """

    op: str
    dtype: DType
    args: tuple[int, ...] = ()


class Program(NamedTuple):
    steps: tuple[Step, ...]
    stored: tuple[int, ...]  # for each output array, the position of its step

    def per_row(self) -> tuple[bool, ...]:
        """For each step, whether it has one value along a row, since it is made of reductions and scalars."""
        found: list[bool] = []
        for op, _, args in self.steps:
            found.append(op in REDUCTIONS or (op != "load" and all(found[arg] for arg in args)))
        return tuple(found)

    def sweeps_before(self) -> list[int]:
        """For each step, how many sweeps along a row must end before its value is known."""
        counts: list[int] = []
        for op, _, args in self.steps:
            counts.append(max((counts[arg] for arg in args), default=0) + (op in REDUCTIONS))
        return counts

    def array_dtypes(self) -> list[DType]:
        """In the order of `Loop.strides`."""
        inputs = [step.dtype for step in self.steps if step.op == "load"]
        return inputs + [self.steps[position].dtype for position in self.stored]

    def outputs(self) -> dict[int, int]:
        """The step of each output array, by its position in `Loop.strides`."""
        return dict(enumerate(self.stored, sum(step.op == "load" for step in self.steps)))


class Loop(NamedTuple):
    """Where the elements lie. No axis is empty; an emitter may merge axes, and visit them in any order.

    A row is the last `reduced` axes, in C order, and an output of values `per_row` has strides of zero along
    it. Arrays are aligned to their items and in the machine's byte order. An output overlaps an input only
    element for element, and only in a program without reductions.
    """

    shape: Shape
    strides: tuple[tuple[int, ...], ...]  # in items, of any sign or zero: the inputs', then the outputs'
    reduced: int = 0


# Takes the address of each array's first element, in the order of `Loop.strides`, and then the scalars: each
# a Python or NumPy number that its step's dtype holds exactly.
Kernel = Callable[[Sequence[int], Sequence[Any]], None]


class Emitter(Protocol):
    """The packages `cpu` and `cuda`. On a GPU, the caller has made the data's device the current one."""

    def supports(self, op: str, dtypes: tuple[DType, ...]) -> bool:
        """Whether it has a ufunc for arguments of these dtypes. It has every other step for all `DTYPES`."""

    def revisits_rows(self, loop: Loop) -> bool:
        """Whether a step that varies along a row may use a reduction, as a softmax does.

        If not, the planner stores the reduction, and goes on in another kernel.
        """

    def prepare(self, program: Program, loop: Loop) -> Kernel:
        """Compiles, unless the program has met this pattern of strides. Any thread may run the result."""

    def source(self, program: Program, loop: Loop) -> str:
        """The generated code, for `explain`."""

"""Recursive filters as cascades of sections in transposed direct form II, and one run of such a filter."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Array, DType, Shape
from .boundary import Boundary

# What the vector kernels hold in registers. A longer cascade is run in parts, and a higher order serially.
MOST_SECTIONS = 8
MOST_ORDER = 32
# How far a trained a[0] may be from 1. It has no effect, but a check by finite differences will move it.
_LEADING_SLACK = 1e-5


class Cascade(NamedTuple):
    """Hashable, so that plans and powers can be kept by it."""

    packed: bytes
    dtype: DType
    sections: int
    order: int

    @classmethod
    def of(cls, rows: NDArray[Any]) -> "Cascade":
        """From one row a section: `b[0], ..., b[order], a[1], ..., a[order]`, where `a[0]` is 1."""
        return cls(rows.tobytes(), rows.dtype, rows.shape[0], rows.shape[1] // 2)

    @property
    def rows(self) -> NDArray[Any]:
        return np.frombuffer(self.packed, self.dtype).reshape(self.sections, -1)

    @property
    def states(self) -> int:
        return self.sections * self.order


class TrainedCascade(NamedTuple):
    """Coefficients that stay in a tensor, since they need a gradient. A row is `b`, then `a` with its 1."""

    rows: Array

    @property
    def sections(self) -> int:
        return self.rows.shape[0]

    @property
    def states(self) -> int:
        return self.sections * (self.rows.shape[1] // 2 - 1)


def cascade_of(rows: NDArray[Any]) -> Cascade:
    """From rows like those of a `TrainedCascade`."""
    leading = rows.shape[1] // 2
    if not all(abs(value - 1) <= _LEADING_SLACK for value in rows[:, leading].tolist()):
        raise ValueError(
            "each section of sos must have a0, its fourth coefficient, equal to 1, "
            "and a denominator's a[0] must be finite and not zero"
        )
    return Cascade.of(np.concatenate([rows[:, :leading], rows[:, leading + 1 :]], axis=1))


def full_rows(cascade: Cascade) -> NDArray[Any]:
    """The inverse of `cascade_of`."""
    return np.insert(cascade.rows, cascade.order + 1, 1, axis=1)


class Course(NamedTuple):
    """A `Recursion` without its coefficients."""

    axis: int
    dtype: DType
    reverse: bool

    @property
    def turned(self) -> "Course":
        return self._replace(reverse=not self.reverse)


class Recursion(NamedTuple):
    """A run takes steps along each line, from its end if `reverse`."""

    cascade: Cascade
    axis: int
    dtype: DType  # of the outputs and the state
    reverse: bool = False  # outputs still lie in the order of the samples
    resumes: bool = False  # whether the caller uses the final state, which may otherwise be None

    def state_shape(self, shape: Shape) -> Shape:
        return (*shape[: self.axis], *shape[self.axis + 1 :], self.cascade.states)


class RoundTrip(NamedTuple):
    """A forward run over each line and its margins, and a backward run over the result."""

    forward: Recursion
    boundary: Boundary  # EDGE, REFLECT or ANTIREFLECT if there is a margin
    margin: int  # steps before and after the line; fewer than its length

"""Recursive filters as cascades of sections in transposed direct form II, and one run of such a filter."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import DType, Shape
from .boundary import Boundary

# What the vector kernels hold in registers. A longer cascade is run in parts, and a higher order serially.
MOST_SECTIONS = 8
MOST_ORDER = 32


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


class Recursion(NamedTuple):
    """A run takes steps along each line, from its end if `reverse`."""

    cascade: Cascade
    axis: int
    dtype: DType  # of the outputs and the state
    reverse: bool = False  # outputs still lie in the order of the samples

    def state_shape(self, shape: Shape) -> Shape:
        return (*shape[: self.axis], *shape[self.axis + 1 :], self.cascade.states)


class RoundTrip(NamedTuple):
    """A forward run over each line and its margins, and a backward run over the result."""

    forward: Recursion
    boundary: Boundary  # EDGE, REFLECT or ANTIREFLECT if there is a margin
    margin: int  # steps before and after the line; fewer than its length

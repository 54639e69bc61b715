"""The samples around an output that morphology looks at."""

import math
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from .arrays import Shape

Value = TypeVar("Value")


class Window(NamedTuple):
    extents: Shape  # of its box
    centres: Shape  # the place in the box that lies over the output
    members: bytes | None = None  # the box as booleans in C order, or None if it is full

    @property
    def population(self) -> int:
        return math.prod(self.extents) if self.members is None else self.members.count(1)

    def footprint(self) -> NDArray[np.bool_]:
        if self.members is None:
            return np.ones(self.extents, bool)
        return np.frombuffer(self.members, bool).reshape(self.extents)

    def offsets(self) -> NDArray[np.int64]:
        """From the output to each member, a row for each, in C order."""
        return np.argwhere(self.footprint()) - np.array(self.centres, np.int64)

    def steps(self) -> tuple[Shape, ...] | None:
        """The offsets before the centre, if the members are it and opposite pairs of its neighbours."""
        moves = self.offsets()
        if len(moves) % 2 == 0 or np.abs(moves).max(initial=0) > 1 or (moves != -moves[::-1]).any():
            return None
        return tuple(map(tuple, moves[: len(moves) // 2].tolist()))

    def reflected(self) -> "Window":
        centres = tuple(extent - 1 - at for extent, at in zip(self.extents, self.centres, strict=True))
        return Window(self.extents, centres, self.members and self.members[::-1])

    def transposed(self, order: Shape) -> "Window":
        members = self.members and self.footprint().transpose(order).tobytes()
        return Window(reordered(self.extents, order), reordered(self.centres, order), members)


def reordered(values: tuple[Value, ...], order: Shape) -> tuple[Value, ...]:
    return tuple(values[axis] for axis in order)


def last_spanned(extents: Shape) -> int:
    """The last axis along which a window spans anything, or else the first."""
    return max((axis for axis, extent in enumerate(extents) if extent > 1), default=0)

"""What the distance transforms compute. A feature is a pixel that is zero."""

import enum
from typing import NamedTuple

from .arrays import Shape
from .neighbours import Steps, steps_across_faces


class Euclidean(NamedTuple):
    """Of equally near features, the one that comes first in Fortran order wins.

    An array with no feature is measured from (-1, 0, 0, ...), as in SciPy.
    """

    spacings: tuple[float, ...]
    distances: bool
    indices: bool


class Ties(enum.Enum):
    SCAN = enum.auto()  # the feature that a scan forward and a scan backward carry to the pixel first
    LAST = enum.auto()  # the last in C order


class Chamfer(NamedTuple):
    """The fewest steps to a feature, or -1. A GPU takes only named metrics."""

    steps: Steps
    ties: Ties | None  # None if no indices are wanted

    def name(self, rank: int) -> str | None:
        """Of a metric that treats all axes alike, and so can be computed along each in turn."""
        if self.steps == steps_across_faces(rank):
            return "taxicab"
        return "chessboard" if len(self.steps) == 3**rank // 2 else None


def long_axes(shape: Shape) -> list[int]:
    """Those along which a distance can be other than zero; at least one."""
    return [axis for axis, length in enumerate(shape) if length > 1] or [0]

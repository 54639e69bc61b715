"""What the distance transforms compute. A feature is a pixel that is zero."""

import enum
from typing import NamedTuple

from .arrays import DType, Shape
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


class DistancePass(NamedTuple):
    """Along one axis, each pixel takes the cost of the first cheapest pixel, the way there included.

    Costs are doubles, and squares if Euclidean. Booleans stand for 0 and infinity.
    """

    metric: str  # "euclidean", or one that `Chamfer.name` gives
    axis: int
    spacing: float
    stride: int  # of the axis in the whole array
    sources: DType | None  # of flat indices, which have no share yet of the axes to come


def long_axes(shape: Shape) -> list[int]:
    """Those along which a distance can be other than zero; at least one."""
    return [axis for axis, length in enumerate(shape) if length > 1] or [0]


def shared_spacing(shape: Shape, spacings: tuple[float, ...]) -> float | None:
    """That of all long axes, if they agree. It is applied last, since whole squares tie exactly."""
    first, *others = (spacings[axis] for axis in long_axes(shape))
    return first if all(each == first for each in others) else None

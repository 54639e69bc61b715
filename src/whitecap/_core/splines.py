"""Parameters of `prefilter`, which finds a B-spline through samples, and of `sample`, which evaluates one."""

import decimal
import enum
import functools
import math
import operator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import DType, Shape
from .boundary import Boundary
from .memo import frozen

HIGHEST_ORDER = 5
# The spline's values at the integers, from its centre outward, up to a factor.
_KNOT_VALUES = {2: (6, 1), 3: (4, 1), 4: (230, 76, 1), 5: (66, 26, 1)}
# Prefiltered values carry rounding errors, which must not decide a tie or turn a true into a false.
SLACK = 2.0**-40


class Mode(enum.IntEnum):
    """What becomes of a coordinate outside the samples. kernels/spline.cuh has the twin."""

    CONSTANT = 0
    GRID_CONSTANT = 1
    NEAREST = 2
    MIRROR = 3
    REFLECT = 4
    WRAP = 5
    GRID_WRAP = 6

    @property
    def repeats(self) -> bool:
        return self >= Mode.MIRROR

    @property
    def boundary(self) -> Boundary:
        """How a line of coefficients repeats."""
        if self in (Mode.NEAREST, Mode.REFLECT):
            return Boundary.SYMMETRIC
        return Boundary.WRAP if self is Mode.GRID_WRAP else Boundary.REFLECT


def repetition(boundary: Boundary, length: int) -> tuple[int, int]:
    """`period, turn`: an index modulo the period is a sample's, or else `turn` less a sample's."""
    if boundary is Boundary.SYMMETRIC:
        return 2 * length, 2 * length - 1
    period = max(1, length if boundary is Boundary.WRAP else 2 * length - 2)
    return period, period


@functools.cache
def poles(order: int) -> tuple[float, ...]:
    """Those of the filter that undoes the spline's blur, the slowest to decay first."""
    with decimal.localcontext(decimal.Context(prec=40)):  # so that they are rounded only once
        centre, near, *far = map(decimal.Decimal, _KNOT_VALUES[order])
        root = (near**2 - 4 * (centre - 2)).sqrt() if far else 0
        sums = ((root - near) / 2, (-root - near) / 2) if far else (-centre,)  # of a pole and its reciprocal
        return tuple(float((each + (each * each - 4).sqrt()) / 2) for each in sums)


@functools.cache
def reaches(order: int, dtype: DType) -> tuple[int, ...]:
    """For each pole, the distance beyond which a sample weighs less than a rounding error."""
    return tuple(int(math.log(np.finfo(dtype).epsneg) / math.log(-pole)) for pole in poles(order))


@functools.lru_cache(maxsize=64)
def short_matrix(length: int, order: int, boundary: Boundary, dtype: DType) -> NDArray[Any]:
    """The prefilter of a short line as a matrix, flattened: the inverse of the spline's blur."""
    knots, (period, turn) = _KNOT_VALUES[order], repetition(boundary, length)
    blur, rows = np.zeros((length, length)), np.arange(length)
    for offset in range(1 - len(knots), len(knots)):
        phases = (rows + offset) % period
        blur[rows, np.where(phases < length, phases, turn - phases)] += knots[abs(offset)]
    return frozen(np.linalg.inv(blur / blur[0].sum()).astype(dtype).ravel())


class Prefilter(NamedTuple):
    """A sample that is not finite makes NaN of the coefficients within the first pole's reach."""

    axes: Shape  # ascending, and none of length 1 unless there is a margin
    order: int
    boundary: Boundary  # of the axes with their margins
    dtype: DType  # float32 or float64
    margin: int = 0  # samples added at both ends of each of the axes
    fill: float | None = None  # their value, or None to repeat the edge

    def is_short(self, length: int) -> bool:
        """Whether each sample of such a line reaches every coefficient. Halos would be most of the work."""
        return not self.margin and length <= reaches(self.order, self.dtype)[0] + 1

    def padded(self, shape: Shape, axes: Shape) -> Shape:
        return tuple(length + 2 * self.margin * (axis in axes) for axis, length in enumerate(shape))


class Coordinate(NamedTuple):
    """Along one input axis, output `i` lies at `min(start + sum((i + lead) * slopes), limit)`.

    Kernels round after each operation, from left to right, so that ties and borders fall as in SciPy.
    """

    slopes: tuple[float, ...] = ()  # for each output axis
    start: float = 0.0
    lead: float = 0.0
    limit: float = math.inf  # at least the last index


class Part(NamedTuple):
    """Where a call lies within a larger one, in whose indices all coordinates are computed.

    The input must hold every sample that an output takes. Past the end of an axis, it goes on from the start.
    """

    lengths: Shape  # of the larger call's sampled axes
    firsts: Shape  # along them, the index of the input's first sample
    origin: Shape  # the index of the first output

    def offset(self, strides: Shape) -> int:
        """From where the larger input would begin to the first sample."""
        return sum(map(operator.mul, self.firsts, strides))


class Sampling(NamedTuple):
    """A run of the input's axes gives way to axes of this `shape`; the axes around them are carried along.

    If the primitive is given an array of points, the coordinates have no slopes.
    """

    first_axis: int
    coordinates: tuple[Coordinate, ...]
    shape: Shape
    order: int
    mode: Mode
    cval: float
    margin: int  # added to every coordinate
    real: DType  # of the weights and the sums
    dtype: DType
    exact: bool  # every product and sum is rounded as in SciPy, so that equal integers come out
    part: Part | None = None
    chunks: tuple[Shape, ...] | None = None  # along `shape`, those that the caller prefers

    @property
    def axes(self) -> slice:
        return slice(self.first_axis, self.first_axis + len(self.coordinates))

    def placed(self, shape: Shape) -> Part:
        return self.part or Part(shape[self.axes], (0,) * len(self.coordinates), (0,) * len(self.shape))

    def batch(self, shape: Shape) -> tuple[int, int]:
        """How many elements the carried axes make up, before and after the sampled ones."""
        return math.prod(shape[: self.first_axis]), math.prod(shape[self.axes.stop :])

    @property
    def sums_far_taps(self) -> bool:
        """Whether a window of nothing but `cval` must be summed, because its rounding decides a tie."""
        return (
            self.exact
            and self.cval != 0
            and abs((abs(self.cval) + self.rounding()[0] + 0.5) % 1 - 0.5) < 1e-6
        )

    def rounding(self) -> tuple[float, int, int]:
        """For an integer or boolean result: what a magnitude gains before it is cut, and its two bounds."""
        slack = 0.0 if self.exact else SLACK
        if self.dtype.kind == "b":
            return slack, 1, 1
        if self.dtype.kind == "f":
            return 0.0, 0, 0
        return 0.5 + slack, -np.iinfo(self.dtype).min, np.iinfo(self.dtype).max


class Splatting(NamedTuple):
    """The transpose of a sampling, in the precision of its weights."""

    sampling: Sampling  # of a whole array
    shape: Shape  # of that array

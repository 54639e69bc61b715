"""The arithmetic of a direct N-d correlation, and the order in which kernels take its axes."""

import math
from typing import NamedTuple

from .arrays import DType, Shape
from .boundary import Boundary

NEGLIGIBLE = 2.0**-52  # to SciPy's image filters
_LONG_ROW, _LONG_COLUMN = 16, 8


class Stencil(NamedTuple):
    """Parameters of `y[i] = sum(x[origin + i + k] * taps[k] for all k)`, with every index a vector."""

    origin: Shape
    outputs: Shape
    dtype: DType  # of y. Integers wrap around; under taps that are floats, the sum is cut to a whole number
    flipped: bool = False  # whether the taps count from their far corner, which makes it a convolution
    boundary: Boundary = Boundary.CONSTANT  # or a mode that only repeats samples: WRAP up to REFLECT
    fill: complex = 0  # what x holds outside, if the boundary is CONSTANT; complex only if x is
    skips_zeros: bool = False  # whether taps of up to NEGLIGIBLE are left out, so that they spread no NaN
    ordered: bool = False  # whether real products are rounded, and added one by one in the order of the taps

    @property
    def is_zero_outside(self) -> bool:
        return self.boundary is Boundary.CONSTANT and self.fill == 0


class Axis(NamedTuple):
    """The steps of x and y are in the caller's unit. The taps' step counts elements of a C-ordered array."""

    length: int = 1
    step: int = 0
    outputs: int = 1
    out_step: int = 0
    taps: int = 1
    tap_step: int = 0
    origin: int = 0

    @property
    def is_batch(self) -> bool:
        return self.taps == 1 and self.origin == 0 and self.outputs == self.length


def dense_steps(shape: Shape) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def arranged_axes(
    shape: Shape, steps: Shape, out_steps: Shape, tap_shape: Shape, p: Stencil
) -> tuple[Axis, ...]:
    """Axes that number planes, then the rows and the columns of a plane, which kernels cut into tiles.

    Columns are the last long axis, so that a few interleaved channels become planes.
    """
    tap_steps = [-step if p.flipped else step for step in dense_steps(tap_shape)]
    axes: list[Axis] = []
    for axis in map(Axis, shape, steps, p.outputs, out_steps, tap_shape, tap_steps, p.origin):
        if axis.is_batch and axis.length == 1:
            continue
        if axes and _continues(axes[-1], axis):
            length = axes.pop().length * axis.length
            axis = axis._replace(length=length, outputs=length)
        axes.append(axis)
    axes = [Axis()] * (2 - len(axes)) + axes

    def extent(index: int, enough: int) -> int:
        return min(max(axes[index].outputs, axes[index].taps), enough)

    natural = tuple(axes)
    columns = axes.pop(max(range(len(axes)), key=lambda i: (extent(i, _LONG_ROW), i)))
    rows = axes.pop(max(range(len(axes)), key=lambda i: (extent(i, _LONG_COLUMN), axes[i].taps > 1, i)))
    arranged = (*axes, rows, columns)
    if p.ordered and [axis for axis in arranged if axis.taps > 1] != [
        axis for axis in natural if axis.taps > 1
    ]:
        return natural
    return arranged


def _continues(slow: Axis, fast: Axis) -> bool:
    joined = fast.step * fast.length, fast.out_step * fast.length
    return slow.is_batch and fast.is_batch and (slow.step, slow.out_step) == joined

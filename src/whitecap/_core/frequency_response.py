"""The gains that Fourier filters apply. kernels/frequency_response.cu is the CUDA twin."""

import enum
import math
from typing import NamedTuple

from .arrays import DType, Shape


class Law(enum.StrEnum):
    """Each value names the CUDA functor. `a` is a bin's signed number times its axis's scale."""

    GAUSSIAN = "Gaussian"  # the product of exp(-a**2)
    BOX = "Box"  # the product of sin(a) / a
    SHIFT = "Shift"  # the product of exp(1j * a)
    DISC = "Disc"  # 2 * J1(r) / r, where r is the length of the vector of all a
    BALL = "Ball"  # 3 * (sin(r) - r * cos(r)) / r**3


class Response(NamedTuple):
    law: Law
    scales: tuple[float, ...]  # an infinite one passes only the first bin of a BOX
    ascents: tuple[int, ...]  # the number of bins along each axis before the negative frequencies
    dtype: DType  # of the data too
    # If the data is a part of the spectrum: along each axis, its first bin and the whole spectrum's length.
    part: tuple[tuple[int, int], ...] = ()

    def places(self, shape: Shape) -> tuple[tuple[int, int], ...]:
        return self.part or tuple((0, length) for length in shape)


def row_axes(shape: Shape, least_columns: int) -> int:
    """Kernels see a matrix whose rows are this many leading axes, and whose columns are the others."""
    return next((axis for axis in reversed(range(len(shape))) if math.prod(shape[axis:]) >= least_columns), 0)

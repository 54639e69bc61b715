"""Left and right from the sum, the difference and the pilot of an FM broadcast, each already at baseband."""

from typing import NamedTuple

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Primitive


class Pilot(NamedTuple):
    spacing: int  # samples from one of its values to the next
    absent: float  # up to this amplitude, the difference is left out
    full: float  # and from this one on, it counts in full


def stereo_matrix(total: Array, difference: Array, pilot: Array, params: Pilot) -> Array:
    """The rows `total.real + side` and `total.real - side`, of complex64 vectors.

    `side` is a share of `imag(difference * conj(p / abs(p))**2)`, where p runs in straight lines through the
    pilot's values. Those start at the first sample and end just after the last.
    """
    return run(_STEREO_MATRIX, (total, difference, pilot), params)


class _StereoMatrix(Primitive[Pilot]):
    name = "stereo_matrix"

    def result(self, shape: Shape, params: Pilot) -> tuple[Shape, DType]:
        return (2, *shape), np.dtype(np.float32)


_STEREO_MATRIX = _StereoMatrix()

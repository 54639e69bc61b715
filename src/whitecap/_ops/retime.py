"""Resampling of one or two channels by any ratio, also one whose terms are too large for `upfirdn`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Primitive

DEPTH_UNIT = 16  # a table's rows are whole registers on every processor


class Times(NamedTuple):
    """Output m lies at `start + m * step`, counted in samples."""

    start: float
    step: float
    outputs: int
    depth: int  # samples under each


def retime(x: Array, table: NDArray[np.float32], times: Times) -> Array:
    """`y[c, m] = x[c, whole : whole + depth] @ taps`, where `whole` is the whole part of output m's time.

    The flat table's rows are the taps for evenly spaced fractions from 0 to 1 inclusive, and between them
    taps are interpolated linearly. x is float32, and holds every sample that is needed.
    """
    return run(_RETIME, (x, table), times)


class _Retime(Primitive[Times]):
    name = "retime"

    def result(self, shape: Shape, params: Times) -> tuple[Shape, DType]:
        return (shape[0], params.outputs), np.dtype(np.float32)


_RETIME = _Retime()

"""`list_marked` on the CPU."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.peaks import Columns
from .marks import list_marks


def list_marked(
    out: tuple[NDArray[Any], ...], marks: NDArray[Any], tallies: NDArray[Any], params: Columns
) -> None:
    indices = list_marks(marks, out[0])
    for axis in range(len(out) - 1, 0, -1):
        outer = indices // params.shape[axis]
        np.subtract(indices, outer * params.shape[axis], out=out[axis])
        indices[...] = outer

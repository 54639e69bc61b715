"""`keep_marked` on the CPU."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .marks import list_marks


def keep_marked(
    out: tuple[NDArray[Any], ...], marks: NDArray[Any], tallies: NDArray[Any], *columns_and_params: Any
) -> None:
    rows = list_marks(marks, np.empty(len(out[0]), np.int64))
    for kept, column in zip(out, columns_and_params[:-1], strict=True):
        column.take(rows, out=kept, mode="clip")  # the default mode would copy through a buffer

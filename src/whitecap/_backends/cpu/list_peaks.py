"""`list_peaks` on the CPU."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.peaks import Columns
from .compiler import kernel
from .marks import list_marks, plain


def list_peaks(
    out: tuple[NDArray[Any], ...],
    x: NDArray[Any],
    marks: NDArray[Any],
    tallies: NDArray[Any],
    params: Columns,
) -> None:
    middles, heights, *edges = out
    firsts, lasts = edges or (middles, middles)
    _measure(plain(x), list_marks(marks, firsts), lasts, middles, heights)


@kernel
def _measure(x: Any, firsts: Any, lasts: Any, middles: Any, heights: Any) -> None:
    """The three arrays of indices may be one, which then ends up with the middles."""
    for row in range(len(firsts)):
        first = last = firsts[row]
        height = x[np.uint64(first)]
        while x[np.uint64(last + 1)] == height:
            last += 1
        heights[row], lasts[row] = height, last
        middles[row] = (first + last) >> 1

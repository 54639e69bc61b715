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
    _measure(plain(x), list_marks(marks, out[0]), *out[1:])


@kernel
def _measure(x: Any, peaks: Any, heights: Any, firsts: Any, lasts: Any, left: Any, right: Any) -> None:
    """`peaks` comes with each peak's first sample, and leaves with its middle."""
    for row in range(len(peaks)):
        first = last = peaks[row]
        height = x[np.uint64(first)]
        while x[np.uint64(last + 1)] == height:
            last += 1
        middle = (first + last) >> 1
        peaks[row], heights[row] = middle, height
        if len(firsts):
            firsts[row], lasts[row] = first, last
        if len(left):
            left[row] = np.float64(height) - x[np.uint64(middle - 1)]
            right[row] = np.float64(height) - x[np.uint64(middle + 1)]

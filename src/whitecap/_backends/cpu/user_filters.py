"""The compiled loops of `generic_filter` and `generic_filter1d`, over a block of doubles."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.low_level import CFunction
from .c_calls import call_c
from .compiler import kernel

_FAILED = "the filter's function reported a failure"


def window_rows(patch: NDArray[np.float64], members: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The samples under the footprint, a row for each place where it fits in the patch."""
    _, line_starts, width, offsets = layout = _layout(patch, members)
    rows = np.empty((len(line_starts) * width, len(offsets)))
    _copy_windows(rows, *layout)
    return rows


def over_windows(function: CFunction, patch: NDArray[np.float64], members: NDArray[np.bool_]) -> NDArray[Any]:
    """What the function makes of each of those rows."""
    _, line_starts, width, offsets = layout = _layout(patch, members)
    out = np.empty(len(line_starts) * width)
    if not _call_on_windows(*function, out.ctypes.data, np.empty(len(offsets)), *layout):
        raise RuntimeError(_FAILED)
    return out


def over_lines(function: CFunction, lines: NDArray[np.float64], out: NDArray[np.float64]) -> None:
    if not _call_on_lines(*function, lines, out):
        raise RuntimeError(_FAILED)


def _layout(patch: NDArray[np.float64], members: NDArray[np.bool_]) -> tuple[Any, Any, int, Any]:
    """The flat samples, where each line of windows starts, its length, and the offsets within a window."""
    patch, members = np.atleast_1d(patch, members)
    *counts, width = (length - extent + 1 for length, extent in zip(patch.shape, members.shape, strict=True))
    steps = np.cumprod([1, *patch.shape[:0:-1]])[::-1]
    line_starts = np.zeros(1, np.int64)
    for count, step in zip(counts, steps, strict=False):
        line_starts = np.add.outer(line_starts, np.arange(count) * step).ravel()
    samples = np.require(patch, requirements=["C", "A", "W"]).reshape(-1)
    return samples, line_starts, width, (np.argwhere(members) @ steps).astype(np.uint64)


@kernel
def _copy_windows(rows: Any, samples: Any, line_starts: Any, width: int, offsets: Any) -> None:
    for line in range(len(line_starts)):
        for column in range(width):
            row, corner = np.uint64(line * width + column), np.uint64(line_starts[line] + column)
            for i in range(len(offsets)):
                rows[row, i] = samples[corner + offsets[i]]


@functools.partial(kernel, nogil=False)
def _call_on_windows(
    function: int, data: int, out: int, window: Any, samples: Any, line_starts: Any, width: int, offsets: Any
) -> bool:
    for start in line_starts:
        for corner in range(start, start + width):
            for i in range(len(offsets)):
                window[i] = samples[np.uint64(corner) + offsets[i]]
            if not call_c(function, (window.ctypes.data, len(window), out, data)):
                return False
            out += window.itemsize
    return True


@functools.partial(kernel, nogil=False)
def _call_on_lines(function: int, data: int, lines: Any, out: Any) -> bool:
    for i in range(len(lines)):
        if not call_c(
            function, (lines[i].ctypes.data, lines.shape[1], out[i].ctypes.data, out.shape[1], data)
        ):
            return False
    return True

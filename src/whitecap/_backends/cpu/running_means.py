"""Integer box means that hinge on the roundings of SciPy's running sum, and so must repeat it."""

import math
from typing import Any

from .compiler import ordered_kernel
from .pointers import pointer_to
from .sources import source_of
from .stages import call


@ordered_kernel
def running_means(
    extents: Any, steps: Any, movers: Any, window: Any, x: int, y: int, line: int, first: int, stop: int
) -> None:
    """Filters a stage's lines from `first` up to `stop`, each in the buffer of doubles at `line`."""
    (_, rows, _, channels), (plane_step, row_step, _, step, out_size) = extents, steps
    (size, centre, boundary, fill), samples = window, pointer_to(line, 0.0)
    for number in range(first, stop):
        plane, channel = number // channels, number % channels
        call(movers[0], line + 8 * centre, x + plane * plane_step + channel * step, row_step, rows)
        for i in range(size - 1):
            place = i if i < centre else i + rows
            index = source_of(boundary, place - centre, rows)
            samples[place] = samples[centre + index] if index >= 0 else fill
        total, leaving = math.nan, 0.0
        for row in range(rows):
            if math.isfinite(total):
                total += samples[row + size - 1] - leaving
            else:  # starting afresh keeps a NaN within its windows
                total = 0.0
                for i in range(row, row + size):
                    total += samples[i]
            leaving, samples[row] = samples[row], total / size
        target = y + (plane * rows * channels + channel) * out_size
        call(movers[1], line, target, channels * out_size, rows)

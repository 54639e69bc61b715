"""`mark_peaks` on the CPU: marks the first sample of each peak, a word at a time and without branches."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.peaks import WORD_BITS, Interval
from . import peaks_tuning as tuning
from . import pool
from .bit_counts import lowest_one
from .compiler import kernel
from .marks import count_marks, plain


def mark_peaks(out: tuple[NDArray[Any], NDArray[Any]], x: NDArray[Any], heights: Interval) -> None:
    x, words = plain(x), out[0].reshape(-1).view(np.uint32)
    threads = pool.threads_for(x.size * tuning.MULTIPLIES_PER_SAMPLE)
    pool.over_range(lambda first, stop: _mark(x, words, *heights, first, stop), len(words), threads)
    count_marks(*out)


@kernel
def _mark(x: Any, words: Any, low: float, high: float, first: int, stop: int) -> None:
    for word in range(first, stop):
        start, peaks, plateaus = word * WORD_BITS, 0, 0
        for bit in range(1 if word == 0 else 0, min(WORD_BITS, len(x) - 1 - start)):
            index = start + bit
            before, here, after = x[np.uint64(index - 1)], x[np.uint64(index)], x[np.uint64(index + 1)]
            rises = (before < here) & (low <= here) & (here <= high)
            peaks |= int(rises & (after < here)) << bit
            plateaus |= int(rises & (after == here)) << bit
        while plateaus:
            bit = lowest_one(plateaus)
            plateaus &= plateaus - 1
            here, end = x[start + bit], start + bit + 1
            while end < len(x) - 1 and x[np.uint64(end)] == here:
                end += 1
            peaks |= int(x[end] < here) << bit
        words[word] = peaks

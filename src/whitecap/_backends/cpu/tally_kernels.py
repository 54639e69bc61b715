"""Each kernel gathers a block of runs into a table with a row for each slot.

The image's values lie at `address` and have the type of `like`. With `shape`, no run leaves its line.
"""

from typing import Any

import numpy as np

from .compiler import helper, kernel
from .label_runs import enter_line
from .pointers import pointer_to

_LOW_HALF = 2**32 - 1


@kernel
def counts(table: Any, runs: Any) -> None:
    for run in range(len(runs)):
        table[runs[run, 2], 0] += runs[run, 1] - runs[run, 0]


@kernel
def bins(table: Any, runs: Any, address: int, like: Any, edges: Any) -> None:
    values, last = pointer_to(address, like), len(edges) - 2
    low, high = edges[0], edges[-1]
    scale = (last + 1) / (high - low) if high > low else 0.0
    for run in range(len(runs)):
        slot = runs[run, 2]
        for i in range(runs[run, 0], runs[run, 1]):
            value, place = np.float64(values[i]), last + 1
            if low <= value <= high:
                guess = (value - low) * scale
                place = int(guess) if guess < last else last
                while value < edges[place]:
                    place -= 1
                while place < last and value >= edges[place + 1]:
                    place += 1
            table[slot, place] += 1


@kernel
def sums(table: Any, runs: Any, address: int, like: Any) -> None:
    """The count and the sum."""
    values = pointer_to(address, like)
    for run in range(len(runs)):
        total = 0.0
        for i in range(runs[run, 0], runs[run, 1]):
            total += values[i]
        table[runs[run, 2], 0] += runs[run, 1] - runs[run, 0]
        table[runs[run, 2], 1] += total


@kernel
def integer_sums(table: Any, runs: Any, address: int, like: Any) -> None:
    """The count, the sum's low 32 bits, and the rest of it."""
    values = pointer_to(address, like)
    for run in range(len(runs)):
        slot = runs[run, 2]
        low, high = table[slot, 1], table[slot, 2]
        for i in range(runs[run, 0], runs[run, 1]):
            low += np.int64(values[i]) & _LOW_HALF
            high += np.int64(values[i] >> 32)
        table[slot, 0] += runs[run, 1] - runs[run, 0]
        table[slot, 1], table[slot, 2] = low & _LOW_HALF, high + (low >> 32)


@kernel
def deviations(table: Any, runs: Any, address: int, like: Any, means: Any) -> None:
    values = pointer_to(address, like)
    for run in range(len(runs)):
        mean, total = means[runs[run, 2]], 0.0
        for i in range(runs[run, 0], runs[run, 1]):
            total += (values[i] - mean) * (values[i] - mean)
        table[runs[run, 2], 0] += total


@kernel
def moments(table: Any, runs: Any, address: int, like: Any, shape: Any, at: Any) -> None:
    """The moment along each axis, and then the mass."""
    values, last, line = pointer_to(address, like), len(shape) - 1, -shape[-1]
    for run in range(len(runs)):
        start, slot = runs[run, 0], runs[run, 2]
        if start - line >= shape[last]:
            line = enter_line(at, shape, start)
        mass = moment = 0.0
        for i in range(runs[run, 1] - start):
            mass += values[start + i]
            moment += values[start + i] * np.float64(np.int32(i))
        for axis in range(last):
            table[slot, axis] += mass * at[axis]
        table[slot, last] += moment + mass * (start - line)
        table[slot, last + 1] += mass


@kernel
def boxes(table: Any, runs: Any, shape: Any, at: Any) -> None:
    """For each axis, the greatest distances from its far end and from its near one, so zeros are no box."""
    last, line = len(shape) - 1, -shape[-1]
    for run in range(len(runs)):
        start, slot = runs[run, 0], runs[run, 2]
        if start - line >= shape[last]:
            line = enter_line(at, shape, start)
        at[last] = start - line
        for axis in range(last + 1):
            stop = at[axis] + (runs[run, 1] - start if axis == last else 1)
            table[slot, 2 * axis] = max(table[slot, 2 * axis], shape[axis] - at[axis])
            table[slot, 2 * axis + 1] = max(table[slot, 2 * axis + 1], stop)


@helper
def _precedes(a: Any, b: Any) -> bool:
    """NaN sorts last."""
    return a < b or (b != b and a == a)


@kernel
def extremes(table: Any, runs: Any, address: int, like: Any, spreads_nan: bool) -> None:
    """The numbers, counted from 1, of the first least pixel and of the first greatest."""
    values = pointer_to(address, like)
    for run in range(len(runs)):
        start, slot = runs[run, 0], runs[run, 2]
        if table[slot, 0] == 0:
            table[slot, 0] = table[slot, 1] = start + 1
        least, greatest = values[table[slot, 0] - 1], values[table[slot, 1] - 1]
        for i in range(start, runs[run, 1]):
            value = values[i]
            if least <= value <= greatest:
                continue
            if least == least and not least <= value if spreads_nan else _precedes(value, least):
                least, table[slot, 0] = value, i + 1
            if _precedes(greatest, value):
                greatest, table[slot, 1] = value, i + 1


@kernel
def medians(out: Any, values: Any, starts: Any, least_partitioned: int, spreads_nan: bool) -> None:
    """Of consecutive groups, which it reorders. Large ones come partitioned at their lower middle."""
    for group in range(len(out)):
        start, stop = starts[group], starts[group + 1]
        if start == stop:
            out[group] = np.nan
            continue
        middle = (start + stop - 1) >> 1
        if stop - start < least_partitioned:
            _select(values, start, stop - 1, middle)
        lower, upper, has_nan = values[middle], values[stop - 1], False
        for i in range(middle + 1, stop):
            has_nan |= values[i] != values[i]
            upper = values[i] if _precedes(values[i], upper) else upper
        median = np.float64(lower) if (stop - start) & 1 else (np.float64(lower) + np.float64(upper)) / 2
        out[group] = np.nan if has_nan and spreads_nan else median


@helper
def _select(values: Any, first: int, last: int, rank: int) -> None:
    while first < last:
        pivot, left, right = values[rank], first, last
        while left <= right:
            while _precedes(values[left], pivot):
                left += 1
            while _precedes(pivot, values[right]):
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        first, last = left if right < rank else first, right if rank < left else last

"""Plans the comparisons that give one order statistic for each of a group of neighbouring windows.

The samples common to the group are sorted once, and only those near the wanted rank are kept. Each half of
the group then merges in what its own windows share. kernels/selection_network.cuh is the CUDA twin.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Network(NamedTuple):
    """Values live in numbered slots. The first slots start with `inputs`, one each."""

    inputs: list[int]
    steps: NDArray[Any]  # rows of two slots to compare, then the slots for the lesser and the greater
    outputs: list[int]
    slots: int


def network_for(windows: Sequence[frozenset[int]], rank: int) -> Network:
    """Each window is a set of the names of its samples."""
    inputs = sorted(frozenset().union(*windows))
    value_of = {name: value for value, name in enumerate(inputs)}
    steps: list[tuple[int, int, int, int]] = []

    def merged(a: list[int], b: list[int]) -> list[int]:
        """Batcher's odd-even merge."""
        if not a or not b:
            return a or b
        if len(a) == len(b) == 1:
            new = len(inputs) + 2 * len(steps)
            steps.append((a[0], b[0], new, new + 1))
            return [new, new + 1]
        evens, odds = merged(a[::2], b[::2]), merged(a[1::2], b[1::2])
        pairs = [value for odd, even in zip(odds, evens[1:], strict=False) for value in merged([odd], [even])]
        return [evens[0], *pairs, *odds[len(pairs) // 2 :], *evens[len(pairs) // 2 + 1 :]]

    def ordered(values: list[int]) -> list[int]:
        half = len(values) // 2
        return merged(ordered(values[:half]), ordered(values[half:])) if half else values

    def narrowed(
        group: Sequence[frozenset[int]], seen: frozenset[int], near: list[int], rank: int
    ) -> list[int]:
        common = frozenset.intersection(*group)
        near = merged(near, ordered([value_of[name] for name in sorted(common - seen)]))
        low = max(0, rank - (len(group[0]) - len(common)))
        near, half = near[low : rank + 1], len(group) // 2
        if not half:
            return near
        return [
            value
            for part in (group[:half], group[half:])
            for value in narrowed(part, common, near, rank - low)
        ]

    return _in_few_slots(inputs, steps, narrowed(windows, frozenset(), [], rank))


def _in_few_slots(inputs: list[int], steps: list[tuple[int, int, int, int]], outputs: list[int]) -> Network:
    """Drops the steps whose results no one reads, and reuses each slot once its value has been read."""
    wanted, needed = set(outputs), []
    for a, b, low, high in reversed(steps):
        if low in wanted or high in wanted:
            last_read = [value for value in (a, b) if value not in wanted]
            needed.append((a, b, [value if value in wanted else None for value in (low, high)], last_read))
            wanted.update((a, b))
    slot_of: dict[int | None, int] = {value: value for value in range(len(inputs))}
    slot_of[None] = len(inputs)
    slots, free, rows = len(inputs) + 1, [], []
    for a, b, results, last_read in reversed(needed):
        free += [slot_of[value] for value in last_read]
        for value in results:
            if value is not None:
                slot_of[value], slots = (free.pop(), slots) if free else (slots, slots + 1)
        rows.append([slot_of[value] for value in (a, b, *results)])
    return Network(
        inputs, np.array(rows, np.int64).reshape(-1, 4), [slot_of[value] for value in outputs], slots
    )

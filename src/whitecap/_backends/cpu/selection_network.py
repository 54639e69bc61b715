"""Plans the comparisons that give one order statistic for each of a group of neighbouring windows.

The samples common to the group are sorted once, and only those near the wanted rank are kept. Each half of
the group then merges in what its own windows share. kernels/selection_network.cuh is the CUDA twin.
"""

import functools
import itertools
import operator
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from ..._core.arrays import Shape, resized
from ..._core.window import Window
from .memory import pointer


class Network(NamedTuple):
    """Values live in numbered slots. The first slots start with the inputs, one each."""

    inputs: NDArray[Any]  # rows of coordinates, from the corner of the first window
    steps: NDArray[Any]  # rows of two slots to compare, then the slots for the lesser and the greater
    outputs: NDArray[Any]  # the slot of each window's result, row by row
    slots: int


def mean_runs(window: Window) -> tuple[int, int]:
    """The mean length of a run of members along the first axis, unless it is the only one, and the last."""
    footprint = window.footprint().view(np.int8)
    down, across = (
        window.population // int((np.diff(footprint, axis=axis, prepend=0) > 0).sum()) for axis in (0, -1)
    )
    return down if footprint.ndim > 1 else 1, across


@functools.lru_cache(maxsize=64)
def network_for(window: Window, rows: int, columns: int, rank: int) -> Network:
    """For a group of windows along the first and the last axis, a power of two along each."""
    footprint = window.footprint()
    group = (rows, *[1] * (footprint.ndim - 2), columns)[-footprint.ndim :]
    members = np.argwhere(footprint)
    windows = {at: frozenset(map(tuple, (members + at).tolist())) for at in np.ndindex(group)}
    inputs = sorted(frozenset().union(*windows.values()))
    value_of = {sample: value for value, sample in enumerate(inputs)}
    steps: dict[tuple[int, int], int] = {}
    results = np.empty(group, np.int64)

    def merged(a: list[int], b: list[int]) -> list[int]:
        """Batcher's odd-even merge. No comparison is made twice."""
        if not a or not b:
            return a or b
        if len(a) == len(b) == 1:
            low = steps.setdefault((a[0], b[0]), len(inputs) + 2 * len(steps))
            return [low, low + 1]
        evens, odds = merged(a[::2], b[::2]), merged(a[1::2], b[1::2])
        pairs = [value for odd, even in zip(odds, evens[1:], strict=False) for value in merged([odd], [even])]
        return [evens[0], *pairs, *odds[len(pairs) // 2 :], *evens[len(pairs) // 2 + 1 :]]

    def all_merged(runs: list[list[int]]) -> list[int]:
        half = len(runs) // 2
        return merged(all_merged(runs[:half]), all_merged(runs[half:])) if half else runs[0] if runs else []

    @functools.cache
    def ordered(samples: frozenset[Shape], axis: int) -> list[int]:
        """Slice by slice across `axis`, since the parts of a group need many of the same slices."""
        if len(samples) == 1:
            return [value_of[sample] for sample in samples]
        along = operator.itemgetter(axis)
        slices = itertools.groupby(sorted(samples, key=along), along)
        return all_merged([ordered(frozenset(each), (axis + 1) % len(group)) for _, each in slices])

    def narrow(
        first: Shape, part: Shape, axis: int, seen: frozenset[Shape], near: list[int], rank: int
    ) -> None:
        places = itertools.product(*(range(at, at + count) for at, count in zip(first, part, strict=True)))
        common = frozenset.intersection(*map(windows.__getitem__, places))
        low = max(0, rank - (len(members) - len(common)))
        near = merged(near, ordered(common - seen, axis))[low : rank + 1]
        if max(part) == 1:
            results[first] = near[0]
            return
        axis, half = part.index(max(part)), max(part) // 2
        for start in (first[axis], first[axis] + half):
            narrow(resized(first, axis, start), resized(part, axis, half), axis, common, near, rank - low)

    narrow((0,) * len(group), group, group.index(max(group)), frozenset(), [], rank)
    return _in_few_slots(np.array(inputs), steps, results.reshape(-1).tolist())


def _in_few_slots(inputs: NDArray[Any], steps: dict[tuple[int, int], int], outputs: list[int]) -> Network:
    """Drops the steps whose results no one reads, and reuses each slot once its value has been read."""
    wanted, needed = set(outputs), []
    for (a, b), low in reversed(steps.items()):
        if low in wanted or low + 1 in wanted:
            last_read = [value for value in (a, b) if value not in wanted]
            needed.append((a, b, [value if value in wanted else None for value in (low, low + 1)], last_read))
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
        inputs,
        np.array(rows, np.int64).reshape(-1, 4),
        np.array([slot_of[value] for value in outputs]),
        slots,
    )


def vector_at(builder: Any, address: Any, like: Any, size: int) -> Any:
    """LLVM's pointer to `size` bytes of its value `like`."""
    bits = like.type.width if isinstance(like.type, ir.IntType) else 32 << (like.type == ir.DoubleType())
    return pointer(builder, address, ir.VectorType(like.type, 8 * size // bits))


def exchanged(builder: Any, a: Any, b: Any, like: Any) -> tuple[Any, Any]:
    """Emits a step: the lesser and the greater of two vectors of the Numba type `like`."""
    if isinstance(like, types.Float):
        return builder.select(builder.fcmp_ordered("<", a, b), a, b), builder.select(
            builder.fcmp_ordered(">", b, a), b, a
        )
    # From comparisons, LLVM would make slower blends of some.
    kind, name = (
        ir.FunctionType(a.type, [a.type] * 2),
        f"llvm.{'s' if like.signed else 'u'}{{}}.v{a.type.count}i{like.bitwidth}",
    )
    low, high = (
        cgutils.get_or_insert_function(builder.module, kind, name.format(end)) for end in ("min", "max")
    )
    return builder.call(low, [a, b]), builder.call(high, [a, b])

"""A label image as runs of pixels with one slot, so that statistics need not know the labels' type."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Shape
from ..._core.tallies import Choice, Rule, as_labels
from . import pool
from . import tally_tuning as tuning
from .bit_counts import lowest_one
from .compiler import helper, kernel
from .memory import converted, read
from .pointers import pointer_to

Result = TypeVar("Result")
_LONGEST_RUN = 2**18  # which bounds a sum's rounding and its integers
_WORD = 64
_GATHER = np.uint64(0x0102040810204080)  # a product with it has the low bits of eight bytes in its top byte
_NO_TABLE = np.empty(0, np.int64)


def flattened(x: NDArray[Any]) -> NDArray[Any]:
    """x as kernels address it: in C order, aligned, and with bytes for booleans."""
    flat = np.require(x, requirements=["C", "A"]).reshape(-1)
    return flat.view(np.uint8) if x.dtype.kind == "b" else flat


class Runs:
    """Repeated entries of an index share a slot, and entries that no label can equal share an empty one."""

    def __init__(self, shape: Shape, labels: Any, index: Any, choice: Choice, by_line: bool = False) -> None:
        self._size = math.prod(shape)
        self._line = shape[-1] if by_line else self._size
        self._labels = None if labels is None else flattened(labels)
        self.slots = choice.slots
        self.slot_of_entry: slice | NDArray[np.int64] = slice(None)
        no_keys = np.empty(0, np.uint8 if self._labels is None else self._labels.dtype)
        self._lookup = choice.first, np.arange(choice.slots), no_keys
        self._any_positive = choice.rule is Rule.POSITIVE
        is_plain = choice.slots == 1 and not self._any_positive
        self._cost = tuning.MULTIPLIES_PER_PLAIN_PIXEL if is_plain else tuning.MULTIPLIES_PER_PIXEL
        if choice.rule is Rule.LISTED:
            self._enlist(index)

    def _enlist(self, index: NDArray[Any]) -> None:
        dtype = self._lookup[2].dtype
        keys, is_possible = as_labels(index, dtype)
        keys, slots = np.unique(keys[is_possible], return_inverse=True)
        self.slots, self.slot_of_entry = len(keys) + 1, np.full(len(index), len(keys))
        self.slot_of_entry[is_possible] = slots
        self._lookup = 0, _NO_TABLE, keys
        if len(keys) and dtype.kind != "f" and int(keys[-1]) - int(keys[0]) < self.table_limit(self._size):
            words = keys.astype(np.int64)
            offsets = words - words[0]
            table = np.full(offsets[-1] + 1, -1)
            table[offsets] = np.arange(len(keys))
            self._lookup = int(words[0]), table, keys

    @staticmethod
    def table_limit(pixels: int) -> int:
        return tuning.FREE_LOOKUP_ENTRIES + pixels

    def tables(self, gather: Any, words: int, dtype: Any, *arguments: Any, shape: Shape = ()) -> list[Any]:
        """What a kernel of `tally_kernels` makes of each thread's part."""

        def fill(part: int, blocks: Iterator[NDArray[np.int64]]) -> NDArray[Any]:
            table = np.zeros((self.slots, words), dtype)
            odometer = (np.array(shape), np.array(shape)) if shape else ()
            for block in blocks:
                gather(table, block, *arguments, *odometer)
            return table

        return self.over_parts(fill, words)

    def gathered(self, gather: Any, words: int, dtype: Any, *arguments: Any, shape: Shape = ()) -> Any:
        """The sum of those tables."""
        return functools.reduce(np.add, self.tables(gather, words, dtype, *arguments, shape=shape))

    def over_parts(
        self, work: Callable[[int, Iterator[NDArray[np.int64]]], Result], words: int
    ) -> list[Result]:
        """`work(part, its blocks of runs)` for each thread's part of the image, which may keep a table of
        `words` for each slot. A run is a start, a stop and a slot, and runs come in C order."""
        threads = pool.threads_for(self._size * self._cost)
        parts = max(1, min(threads, self._size // max(1, self.slots * words)))

        def work_on(part: int, _: int) -> Result:
            return work(part, self._blocks(self._size * part // parts, self._size * (part + 1) // parts))

        return pool.over_range(work_on, parts, parts)

    def _blocks(self, first: int, stop: int) -> Iterator[NDArray[np.int64]]:
        if self._labels is None and self._line == self._size:
            bounds = [*range(first, stop, _LONGEST_RUN), stop]
            yield np.array([(*ends, 0) for ends in itertools.pairwise(bounds)], np.int64).reshape(-1, 3)
            return
        most = min(stop - first, tuning.BLOCK_PIXELS)
        edges, runs = np.empty(most + 2 * _WORD, np.uint8), np.empty((most + 1, 3), np.int64)
        labels = 0 if self._labels is None else self._labels.ctypes.data
        for start in range(first, stop, tuning.BLOCK_PIXELS):
            block = start, min(start + most, stop)
            yield runs[
                : _list_runs(runs, edges, labels, *block, self._line, self._any_positive, *self._lookup)
            ]


@kernel
def _list_runs(
    runs: Any,
    edges: Any,
    address: int,
    first: int,
    stop: int,
    line: int,
    any_positive: bool,
    low: int,
    table: Any,
    keys: Any,
) -> Any:
    """A vectorised loop flags the pixels that start a run, and the flags are then read a word at a time.

    A label's slot is at `label - low` in `table`, or if that is empty, its place in the sorted `keys`.
    """
    kept, size = np.uint64(0), stop - first
    if not address:
        for start in range(first - first % line, stop, line):
            runs[kept, 0], runs[kept, 1], runs[kept, 2] = max(start, first), min(start + line, stop), 0
            kept += np.uint64(1)
        return np.int64(kept)
    labels = pointer_to(address + first * keys.itemsize, keys.dtype.type(0))
    flags = pointer_to(np.int64(edges.ctypes.data), np.uint8(0))
    if len(table) == 1 and not any_positive:  # the edges between other labels do not matter
        sought = converted(low, labels[0])
        for i in range(1, size):
            flags[i] = (labels[i] == sought) != (labels[i - 1] == sought)
    else:
        for i in range(1, size):
            flags[i] = labels[i] != labels[i - 1]
    for i in range(-first % line, size, line):
        flags[i] = 1
    for i in range(_WORD):
        flags[size + i] = 0
    flags[0], flags[size], start = 0, 1, 0
    for word in range(0, size + 1, _WORD):
        bits = np.uint64(0)
        for byte in range(0, _WORD, 8):
            bits |= (
                read(np.int64(edges.ctypes.data) + word + byte, bits) * _GATHER
                >> np.uint64(56)
                << np.uint64(byte)
            )
        while bits:
            end = word + lowest_one(bits)
            bits &= bits - np.uint64(1)
            slot = _slot_of(labels[start], any_positive, low, table, keys)
            runs[kept, 0], runs[kept, 1], runs[kept, 2] = first + start, first + end, slot
            kept += np.uint64(slot >= 0)  # no branch, which could not be predicted
            start = end
    return np.int64(kept)


@helper
def _slot_of(label: Any, any_positive: bool, low: int, table: Any, keys: Any) -> int:
    if any_positive:
        return 0 if label > 0 else -1
    if len(table):
        offset = np.uint64(np.int64(label)) - np.uint64(low)
        return table[offset] if offset < np.uint64(len(table)) else -1
    first, count = 0, len(keys)
    while count > 1:
        half = count >> 1
        first += half if keys[first + half] <= label else 0
        count -= half
    return first if count and keys[first] == label else -1


@helper
def enter_line(at: Any, shape: Any, pixel: int) -> int:
    """Puts the coordinates of the pixel's line in `at`, and returns the number of the line's first pixel."""
    line = pixel // shape[-1]
    rest = line
    for axis in range(len(shape) - 2, 0, -1):
        rest, at[axis] = rest // shape[axis], rest % shape[axis]
    at[0] = rest
    return line * shape[-1]

"""Footprints of any size: a tile is sorted once, and a window is then a set of places in that order.

The set is a row of bits. A step along the last axis flips the bits of the samples that enter and leave, and
the wanted bit is found from where the last one was. The kernel sees only places, so it serves every dtype.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Shape
from ..._core.ranking import element_strides
from .bit_counts import ones_in
from .compiler import helper, kernel


class SlidingSet:
    """A footprint as three lists of coordinates: its members, and those that enter and leave at a step."""

    def __init__(self, footprint: NDArray[Any], rank: int) -> None:
        changes = np.diff(footprint.view(np.int8), prepend=0, append=0)
        self._shifts = np.argwhere(footprint), np.argwhere(changes < 0), np.argwhere(changes > 0)
        self._rank = rank
        self._offsets: dict[Shape, list[NDArray[Any]]] = {}

    def ranked(self, tile: NDArray[Any], outputs: Shape) -> NDArray[Any]:
        """The statistic of every window that lies inside a C-ordered tile."""
        if tile.shape not in self._offsets:
            strides = np.array(element_strides(tile.shape))
            row_starts = np.arange(tile.size).reshape(tile.shape)[(*map(slice, outputs[:-1]), slice(1))]
            self._offsets[tile.shape] = [row_starts.flatten(), *(each @ strides for each in self._shifts)]
        samples = tile.reshape(-1)
        order = np.argsort(samples, kind="stable" if samples.itemsize <= 2 else None)
        found = np.empty(outputs, np.int64)
        places, bits = np.empty_like(order), np.empty(samples.size // 64 + 1, np.uint64)
        _slide(order, places, bits, *self._offsets[tile.shape], self._rank, found.reshape(-1, outputs[-1]))
        return samples.take(found)


@helper
def _flip(bits: Any, place: int) -> int:
    """Returns the bit's word."""
    bits[np.uint64(place >> 6)] ^= np.uint64(1) << np.uint64(place & 63)
    return place >> 6


@helper
def _place_of_one(word: Any, earlier: int) -> int:
    """Of the set bit that has `earlier` set bits below it."""
    place = 0
    for level in range(5, -1, -1):
        below = ones_in(word & ((np.uint64(1) << np.uint64(place + (1 << level))) - np.uint64(1)))
        place += (below <= earlier) << level
    return place


@kernel
def _slide(
    order: Any,
    places: Any,
    bits: Any,
    starts: Any,
    members: Any,
    enter: Any,
    leave: Any,
    rank: int,
    found: Any,
) -> None:
    for place in range(len(order)):
        places[np.uint64(order[place])] = place
    word = 0
    for row in range(len(starts)):
        for index in range(len(bits)):
            bits[index] = 0
        below = 0  # members in the words before `word`
        for index in range(len(members)):
            below += _flip(bits, places[np.uint64(starts[row] + members[index])]) < word
        for column in range(found.shape[1]):
            if column:
                corner = starts[row] + column - 1
                for index in range(len(enter)):
                    below += _flip(bits, places[np.uint64(corner + enter[index])]) < word
                    below -= _flip(bits, places[np.uint64(corner + leave[index])]) < word
            while below > rank:
                word -= 1
                below -= ones_in(bits[np.uint64(word)])
            while below + ones_in(bits[np.uint64(word)]) <= rank:
                below += ones_in(bits[np.uint64(word)])
                word += 1
            place = 64 * word + _place_of_one(bits[np.uint64(word)], rank - below)
            found[row, column] = order[np.uint64(place)]

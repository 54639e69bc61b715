"""Footprints of any size: a tile is sorted once, and a window is then a set of places in that order.

The set is a row of bits. A step along the last axis flips the bits of the samples that enter and leave, and
the wanted bit is found from where the last one was. The kernel sees only places, so it serves every dtype.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.ranking import Ranking, element_strides, flat_places, runs_along, tile_outputs, with_margins
from . import rank_tuning as tuning
from .bit_counts import ones_in
from .compiler import helper, kernel
from .lines import address_of
from .rank_tiles import Task, Tiles, longest_last, move_tile


def by_sorting(out: NDArray[Any], x: NDArray[Any], params: Ranking) -> Task:
    out, x, params = longest_last(out, x, params)
    outputs = tile_outputs(x.shape, params.window.extents, tuning.SORTED_TILE, tuning.LEAST_TILE_WINDOWS)
    sides = with_margins(outputs, params.window.extents)
    tiles = Tiles(out[..., None], x[..., None], params, outputs, element_strides(sides))
    starts = flat_places(np.ones((*outputs[:-1], 1), bool), sides)
    runs = runs_along(params.window.footprint(), -1, sides)

    def work(first: int, stop: int) -> None:
        samples = np.empty(math.prod(sides), params.dtype)
        places, found = np.empty(samples.size, np.int64), np.zeros(samples.size, np.int64)
        bits = np.empty(samples.size // 64 + 1, np.uint64)
        for number in range(first, stop):
            move_tile(tiles.job, tiles.axes, number, address_of(samples), True)
            order = np.argsort(samples, kind="stable" if samples.itemsize <= 2 else None)
            _slide(order, places, bits, starts, outputs[-1], runs, params.rank, found)
            results = samples.take(found)
            move_tile(tiles.job, tiles.axes, number, address_of(results), False)

    return work, len(tiles)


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
    order: Any, places: Any, bits: Any, starts: Any, length: int, runs: Any, rank: int, found: Any
) -> None:
    for place in range(len(order)):
        places[np.uint64(order[place])] = place
    word = 0
    for row in range(len(starts)):
        for index in range(len(bits)):
            bits[index] = 0
        below, start = 0, starts[row]  # `below` counts the members in the words before `word`
        for run in range(len(runs)):
            for member in range(start + runs[run, 0], start + runs[run, 1]):
                below += _flip(bits, places[np.uint64(member)]) < word
        for corner in range(start, start + length):
            if corner > start:
                for run in range(len(runs)):
                    below += _flip(bits, places[np.uint64(corner - 1 + runs[run, 1])]) < word
                    below -= _flip(bits, places[np.uint64(corner - 1 + runs[run, 0])]) < word
            while below > rank:
                word -= 1
                below -= ones_in(bits[np.uint64(word)])
            while below + ones_in(bits[np.uint64(word)]) <= rank:
                below += ones_in(bits[np.uint64(word)])
                word += 1
            place = 64 * word + _place_of_one(bits[np.uint64(word)], rank - below)
            found[np.uint64(corner)] = order[np.uint64(place)]

"""`rank` on the CPU: cuts the array into tiles with margins, and picks a kernel for each."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Shape
from ..._core.ranking import Ranking, fewest_axes
from . import pool, rank_by_network
from . import rank_tuning as tuning
from .rank_by_sorting import SlidingSet


def rank(out: NDArray[Any], x: NDArray[Any], params: Ranking) -> None:
    shape, extents = fewest_axes(x.shape, params.extents)
    # Windows share work along the last axis, so the footprint's longest goes there.
    axes = sorted(range(len(shape)), key=extents.__getitem__)
    x, out = x.reshape(shape).transpose(axes), out.reshape(shape).transpose(axes)
    footprint = params._replace(extents=extents).footprint().transpose(axes)
    params = params._replace(extents=footprint.shape, members=params.members and footprint.tobytes())

    program = rank_by_network.program_for(params)
    sliding = functools.cache(lambda: SlidingSet(footprint, params.rank))
    tile_shape = _tile_shape(x.shape, params.extents, tuning.NETWORK_TILE if program else tuning.SORTED_TILE)
    grid = [-(-size // side) for size, side in zip(x.shape, tile_shape, strict=True)]

    def run(first: int, stop: int) -> None:
        for number in range(first, stop):
            corner = [
                int(place) * side
                for place, side in zip(np.unravel_index(number, grid), tile_shape, strict=True)
            ]
            target = out[tuple(slice(low, low + side) for low, side in zip(corner, tile_shape, strict=True))]
            tile = _with_margins(x, corner, target.shape, params)
            if program and not (tile.dtype.kind == "f" and np.isnan(tile.max())):
                target[...] = rank_by_network.ranked(tile, target.shape, program)
            else:
                target[...] = sliding().ranked(tile, target.shape)

    pool.over_range(run, math.prod(grid), pool.threads_for(x.size * tuning.MULTIPLIES_PER_OUTPUT))


@functools.lru_cache(maxsize=256)
def _tile_shape(shape: Shape, extents: Shape, samples: int) -> Shape:
    """Halves whichever side is longest beside its margins, until the tile is small or the margins tell."""
    sides = list(shape)
    while math.prod(side + extent - 1 for side, extent in zip(sides, extents, strict=True)) > samples:
        ratios = [(side - 1) / max(extent - 1, 1e-9) for side, extent in zip(sides, extents, strict=True)]
        if max(ratios) < tuning.LEAST_TILE_FOOTPRINTS:
            break
        longest = ratios.index(max(ratios))
        sides[longest] = -(-sides[longest] // 2)
    return tuple(sides)


def _with_margins(x: NDArray[Any], corner: list[int], outputs: Shape, params: Ranking) -> NDArray[Any]:
    """A copy of all that the outputs from `corner` on need."""
    sides, source, target = [], [], []
    for size, first, count, extent in zip(x.shape, corner, outputs, params.extents, strict=True):
        start, side = first - extent // 2, count + extent - 1
        low, high = max(start, 0), min(start + side, size)
        sides.append(side)
        source.append(slice(low, high))
        target.append(slice(low - start, high - start))
    tile = np.zeros(sides, params.dtype)
    tile[tuple(target)] = x[tuple(source)]
    return tile

"""Walks from peaks as far as one tile goes. Places count from the tile's start, unless said otherwise."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...._core.arrays import Array
from ...._ops import walks
from ..arguments import INDEX, REAL
from .tile import to_device, working_on

STEPS = (-1, 1)


def bases_or_beyond(tile: Array, peaks: Array, reach: int) -> Sequence[Array]:
    """Prominences and bases, where a walk that leaves the tile has its base just outside."""
    pit = to_device(np.full(1, -np.inf, tile.dtype), tile)
    with working_on(tile) as xp:
        found, left, right, _ = walks.prominences(xp.concat([pit, tile, pit]), peaks + 1, reach)
        return found, left - 1, right - 1


def crossings(
    tile: Array, start: Any, peaks: Array, prominence_data: Sequence[Array], rel_height: float, reach: int
) -> Sequence[Array]:
    """The heights of the widths, and their two ends in the whole signal.

    The ends are interpolated again there, since their rounding may decide whether a width meets its bound.
    """
    _, heights, *ends, _ = walks.widths(tile, peaks, prominence_data, rel_height, reach)
    with working_on(tile) as xp:
        has_walked = heights < tile[peaks]
        for side, (step, outward) in enumerate(zip(STEPS, (xp.floor, xp.ceil), strict=True)):
            is_known = ~xp.isnan(ends[side])
            stops = xp.where(has_walked & is_known, outward(ends[side]), peaks).astype(INDEX)
            ends[side] = xp.where(is_known, crossing(tile, start, stops, step, heights), np.nan)
    return heights, *ends


def crossing(tile: Array, start: Any, stops: Array, step: int, heights: Array) -> Array:
    """Where in the whole signal the line to each walk's last sample comes down to its height."""
    with working_on(tile) as xp:
        last, inner = (tile[each].astype(REAL) for each in (stops, (stops - step).clip(0, len(tile) - 1)))
        back = xp.where((last < heights) & (inner != last), (heights - last) / (inner - last), 0.0)
        return (stops + start) - step * back

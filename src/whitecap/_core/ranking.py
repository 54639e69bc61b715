"""The parameters of a sliding order statistic, and the geometry of its footprint and tiles."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import DType, Shape
from .boundary import Boundary
from .integers import ceil_div
from .window import Window


class Ranking(NamedTuple):
    """Each output is the sample of place `rank`, from the least, under a window.

    NaN ranks above every number.
    """

    window: Window
    rank: int
    dtype: DType
    boundary: Boundary = Boundary.CONSTANT  # or another mode that only repeats samples
    fill: float = 0  # a value of `dtype`

    def transposed(self, order: Shape) -> "Ranking":
        return self._replace(window=self.window.transposed(order))


@functools.lru_cache(maxsize=64)
def on_fewest_axes(shape: Shape, params: Ranking) -> tuple[Shape, Ranking]:
    """The same task, with neighbouring axes joined where the footprint spans neither."""
    axes: list[tuple[int, int, int]] = []
    for size, extent, centre in zip(shape, params.window.extents, params.window.centres, strict=True):
        if extent == 1 and axes and axes[-1][1] == 1:
            axes[-1] = (axes[-1][0] * size, 1, 0)
        elif extent > 1 or size != 1:
            axes.append((size, extent, centre))
    sizes, extents, centres = zip(*axes or [(1, 1, 0)], strict=True)
    return sizes, params._replace(window=Window(extents, centres, params.window.members))


def element_strides(shape: Shape) -> Shape:
    """Of an array in C order."""
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def with_margins(outputs: Shape, extents: Shape) -> Shape:
    """The shape of the tile of samples that a box of outputs needs."""
    return tuple(count + extent - 1 for count, extent in zip(outputs, extents, strict=True))


@functools.lru_cache(maxsize=256)
def tile_outputs(shape: Shape, extents: Shape, samples: int, least_windows: float) -> Shape:
    """Halves whichever side is longest beside its margins, until the tile has no more than `samples`.

    Margins would then be most of the work, so a side shorter than `least_windows` is not cut.
    """
    sides = list(shape)
    while math.prod(with_margins(tuple(sides), extents)) > samples:
        ratios = [(side - 1) / max(extent - 1, 1e-9) for side, extent in zip(sides, extents, strict=True)]
        if max(ratios) < least_windows:
            break
        longest = ratios.index(max(ratios))
        sides[longest] = ceil_div(sides[longest], 2)
    return tuple(sides)


def flat_places(chosen: NDArray[Any], sides: Shape) -> NDArray[Any]:
    """Where the true entries of a box lie in a flat tile with these sides, when their corners meet."""
    return np.argwhere(chosen) @ np.array(element_strides(sides), np.int64)


def runs_along(footprint: NDArray[Any], axis: int, sides: Shape) -> NDArray[Any]:
    """A row for each run of members along an axis: the flat place of its first, and of the one after it.

    These are the samples that leave and enter when the window takes a step.
    """
    changes = np.moveaxis(np.diff(footprint.view(np.int8), axis=axis, prepend=0, append=0), axis, -1)
    strides = list(element_strides(sides))
    strides.append(strides.pop(axis))
    return (np.argwhere(changes) @ np.array(strides, np.int64)).reshape(-1, 2)

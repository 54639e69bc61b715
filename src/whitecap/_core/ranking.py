"""The parameters of a sliding order statistic, and the geometry of its footprint."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import DType, Shape


class Ranking(NamedTuple):
    """Each output is the sample of place `rank`, from the least, under a footprint centred on it.

    Samples outside the array are zero, and NaN ranks above every number.
    """

    extents: Shape  # of the footprint's box, whose centre is at `extent // 2`
    members: bytes | None  # the box as booleans in C order, or None if it is full
    rank: int
    dtype: DType

    @property
    def population(self) -> int:
        return math.prod(self.extents) if self.members is None else self.members.count(1)

    def footprint(self) -> NDArray[Any]:
        if self.members is None:
            return np.ones(self.extents, bool)
        return np.frombuffer(self.members, bool).reshape(self.extents)


@functools.lru_cache(maxsize=256)
def fewest_axes(shape: Shape, extents: Shape) -> tuple[Shape, Shape]:
    """The shape and the extents, with neighbouring axes joined where the footprint spans neither."""
    axes: list[tuple[int, int]] = []
    for size, extent in zip(shape, extents, strict=True):
        if extent == 1 and axes and axes[-1][1] == 1:
            axes[-1] = (axes[-1][0] * size, 1)
        elif extent > 1 or size != 1:
            axes.append((size, extent))
    sizes, spans = zip(*axes or [(1, 1)], strict=True)
    return sizes, spans


def element_strides(shape: Shape) -> Shape:
    """Of an array in C order."""
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))

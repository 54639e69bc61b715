"""The parameters of `winners`, and the order in which both devices search a window."""

import enum
import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Shape
from .boundary import Boundary
from .memo import frozen
from .window import Window


class Goal(enum.IntEnum):
    """kernels/winners.cu has the twin. A NaN is both the least and the greatest sample, and equals a NaN."""

    LEAST = 0
    GREATEST = 1
    EQUAL = 2  # to the output's target


class Contest(NamedTuple):
    """Of several winners, the nearest to the output counts, and of equally near ones the first in C order."""

    goal: Goal
    window: Window
    boundaries: tuple[Boundary, ...]  # CONSTANT up to REFLECT
    fill: float
    with_members: bool = False


class Spanned(NamedTuple):
    """An axis along which the window reaches, of an array in C order."""

    length: int
    step: int
    before: int
    after: int
    boundary: Boundary


class Search(NamedTuple):
    axes: tuple[Spanned, ...]  # at least one
    # A row for each member, nearest first: its number in C order, its flat offset, and those along the axes.
    flat_table: NDArray[np.int64]


@functools.lru_cache(maxsize=64)
def search_of(shape: Shape, window: Window, boundaries: tuple[Boundary, ...]) -> Search:
    if not shape:
        return search_of((1,), Window((1,), (0,)), (Boundary.EDGE,))
    extents, centres = window.extents, window.centres
    spanned = [axis for axis, extent in enumerate(extents) if extent > 1] or [0]
    axes = tuple(
        Spanned(shape[i], math.prod(shape[i + 1 :]), centres[i], extents[i] - 1 - centres[i], boundaries[i])
        for i in spanned
    )
    offsets = window.offsets()[:, spanned]
    order = np.argsort((offsets * offsets).sum(axis=1), kind="stable")
    table = np.column_stack([order, offsets[order] @ [axis.step for axis in axes], offsets[order]])
    return Search(axes, frozen(table.astype(np.int64).ravel()))

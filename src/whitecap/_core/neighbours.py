"""The neighbours of a pixel under a 3 x 3 x ... structure, arranged for kernels that work on rows."""

import functools
import itertools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import DType, Shape
from .memo import frozen

# The steps to those neighbours that precede a pixel, in C order. Their opposites lead to the others.
Steps = tuple[Shape, ...]


class Labelling(NamedTuple):
    steps: Steps
    dtype: DType
    periodic: Shape = ()  # the axes whose ends meet
    stored_as: DType | None = None  # by the caller, so the numbers must fit

    def check(self, count: int) -> None:
        dtype = self.dtype if self.stored_as is None else self.stored_as
        if count > (most := most_labels(dtype)):
            raise RuntimeError(f"there are {count} objects, but output's dtype {dtype} can number {most}")


@functools.cache
def most_labels(dtype: DType) -> int:
    """SciPy counts in a boolean as in a byte."""
    if dtype.kind == "f":
        return 2 ** (np.finfo(dtype).nmant + 1)
    return 2 ** (8 * dtype.itemsize - (dtype.kind == "i")) - 1


class Flood(NamedTuple):
    """Which objects to select, beside those with a seed, and whether images are complemented in and out."""

    steps: Steps
    from_outside: bool
    complement_region: bool
    complement_result: bool


class Rows(NamedTuple):
    """An array as rows along its last axis. In a set of axes, bit 0 is the last axis, and so on backward."""

    extents: NDArray[np.int64]  # last axis first
    # For each earlier row with neighbours: how many rows back it is, the sets of axes along which it is lower
    # and higher, and which of the pixels to the left, straight across and to the right count, as bits 0 to 2.
    earlier: NDArray[np.int64]
    width: int
    total: int
    joined: bool  # whether a pixel's neighbours include those beside it in its row
    open_axes: int  # those along which the outside reaches in


@functools.lru_cache(maxsize=64)
def rows_of(shape: Shape, steps: Steps, from_outside: bool = False) -> Rows:
    is_open = [from_outside and any(step[axis] for step in steps) for axis in range(len(shape))]
    axes = [axis for axis in reversed(range(len(shape))) if shape[axis] > 1 or is_open[axis]]
    extents = [shape[axis] for axis in axes] or [1]
    sideways: dict[Shape, int] = {}
    for step in steps:
        if not any(move and length == 1 for move, length in zip(step, shape, strict=True)):
            across, *leading = (step[axis] for axis in axes)
            sideways[tuple(leading)] = sideways.get(tuple(leading), 0) | 1 << across + 1
    joined = bool(sideways.pop((0,) * (len(axes) - 1), 0))
    earlier = [
        (
            -sum(move * math.prod(extents[1:axis]) for axis, move in enumerate(leading, 1)),
            *(sum((move == way) << axis for axis, move in enumerate(leading, 1)) for way in (-1, 1)),
            sides,
        )
        for leading, sides in sideways.items()
    ]
    return Rows(
        frozen(np.array(extents, np.int64)),
        frozen(np.array(earlier, np.int64)).reshape(-1, 4),
        extents[0],
        math.prod(extents[1:]),
        joined,
        sum(is_open[axis] << place for place, axis in enumerate(axes)),
    )


def steps_of(structure: NDArray[Any]) -> Steps:
    """From the first half of a structure whose every extent is 3."""
    members = np.argwhere(structure)[: np.count_nonzero(structure.reshape(-1)[: structure.size // 2])]
    return tuple(map(tuple, (members - 1).tolist()))


@functools.cache
def steps_across_faces(rank: int) -> Steps:
    return tuple(tuple(-(other == axis) for other in range(rank)) for axis in range(rank))


@functools.cache
def steps_all_around(rank: int) -> Steps:
    return tuple(itertools.islice(itertools.product((-1, 0, 1), repeat=rank), 3**rank // 2))

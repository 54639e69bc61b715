"""The parameters of a sliding minimum or maximum, and how both devices take its window apart."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import DType, Shape
from .boundary import Boundary
from .integers import even_share
from .window import Window

_MOST_CHANNELS = 8


class Extremum(NamedTuple):
    """Each output is the least or the greatest sample under a window, or NaN if any of them is.

    Heights are added to the samples first. For integers that is done as in SciPy: the first member's sum is
    exact, and the others' heights are cut to whole numbers and their sums wrap around.
    """

    greatest: bool
    window: Window
    boundaries: tuple[Boundary, ...]
    fill: bytes  # a sample
    dtype: DType  # of the samples
    heights: bytes | None = None  # a double for each member
    in_doubles: bool = False  # the result, of integers with heights only

    @property
    def is_box(self) -> bool:
        return self.window.members is None and self.heights is None

    @property
    def has_exact_first(self) -> bool:
        return self.heights is not None and self.dtype.kind != "f"

    @property
    def number(self) -> DType:
        """What kernels take the samples for."""
        return np.dtype(np.uint8) if self.dtype.kind == "b" else self.dtype


class Axis(NamedTuple):
    length: int
    extent: int = 1
    centre: int = 0
    boundary: Boundary = Boundary.EDGE


class Frame(NamedTuple):
    """An array as planes of rows of pixels, with neighbouring axes joined where the window spans neither."""

    outer: tuple[Axis, ...]
    down: Axis
    along: Axis
    channels: int

    @property
    def planes(self) -> int:
        return math.prod(axis.length for axis in self.outer)

    @property
    def width(self) -> int:
        return self.along.length * self.channels

    @property
    def halo(self) -> int:
        """Samples that a run of outputs needs from its row besides its own."""
        return (self.along.extent - 1) * self.channels


def axes_of(shape: Shape, params: Extremum) -> list[Axis]:
    return list(map(Axis, shape, params.window.extents, params.window.centres, params.boundaries))


def frame_of(axes: list[Axis]) -> Frame:
    joined: list[Axis] = []
    for axis in axes:
        if axis.extent == 1 and joined and joined[-1].extent == 1:
            joined[-1] = Axis(joined[-1].length * axis.length)
        elif axis.extent > 1 or axis.length > 1:
            joined.append(axis)
    has_channels = len(joined) > 1 and joined[-1].extent == 1 and joined[-1].length <= _MOST_CHANNELS
    channels = joined.pop().length if has_channels else 1
    *outer, down, along = [Axis(1)] * (2 - len(joined)) + joined
    return Frame(tuple(outer), down, along, channels)


def box_passes(axes: list[Axis], joins: Callable[[Frame], bool]) -> list[Frame]:
    """A box as passes along single axes, but for the last two if they form a plane that `joins` accepts."""
    # Twice an axis's length from the centre, a box has met every sample in any mode.
    reaches = [(min(a.centre, 2 * a.length), min(a.extent - 1 - a.centre, 2 * a.length)) for a in axes]
    axes = [
        a._replace(extent=sum(reach) + 1, centre=reach[0]) for a, reach in zip(axes, reaches, strict=True)
    ]
    spanned = [number for number, axis in enumerate(axes) if axis.extent > 1]

    def only(*numbers: int) -> Frame:
        return frame_of(
            [axis if number in numbers else Axis(axis.length) for number, axis in enumerate(axes)]
        )

    plane = only(*spanned[-2:])
    if len(spanned) < 2 or (all(axis.extent == 1 for axis in plane.outer) and joins(plane)):
        return [*map(only, spanned[:-2]), plane]
    return list(map(only, spanned))


class Patch(NamedTuple):
    """Members of a window that lie near each other in one plane, as chords along the rows.

    A table at level n holds the extreme of 2**n pixels, so a chord takes two look-ups at the right level.
    """

    plane: Shape  # its place in the window's box on each outer axis
    lookups: NDArray[np.int64]  # a level, a row and a column of the window's box for each, by level
    heights: NDArray[np.int64]  # the bits of each one's height, in the samples' type


def patches_of(frame: Frame, params: Extremum, most: tuple[int, int], level_cost: float) -> list[Patch]:
    """Patches of at `most` so many rows and columns. A table costs as much as `level_cost` look-ups.

    If the first member's sum is to be exact, it is the last patch, alone.
    """
    members = params.window.footprint().reshape([a.extent for a in (*frame.outer, frame.down, frame.along)])
    heights, last = np.zeros(members.shape, np.int64), []
    if params.heights is not None:
        heights[members] = _height_bits(np.frombuffer(params.heights), params.number)
    if params.has_exact_first:
        *plane, row, column = first = tuple(np.argwhere(members)[0].tolist())
        last = [Patch(tuple(plane), np.array([[0, row, column]]), np.zeros(1, np.int64))]
        members = members.copy()
        members[first] = False
    patches = []
    for plane_place, top, left, part in _parts(members, most):
        lookups = _lookups(part, level_cost if params.heights is None else math.inf) + np.array(
            [0, top, left]
        )
        patches.append(Patch(plane_place, lookups, heights[plane_place][lookups[:, 1], lookups[:, 2]]))
    return patches + last


def _height_bits(heights: NDArray[Any], number: DType) -> NDArray[np.int64]:
    with np.errstate(invalid="ignore", over="ignore"):
        if number.kind != "f":
            return heights.astype(np.int64)
        return heights.astype(number).view(f"i{number.itemsize}").astype(np.int64)


def _parts(members: NDArray[Any], most: tuple[int, int]) -> Iterator[tuple[Shape, int, int, NDArray[Any]]]:
    rows, columns = map(even_share, members.shape[-2:], most)
    for plane in np.ndindex(members.shape[:-2]):
        for top in range(0, members.shape[-2], rows):
            for left in range(0, members.shape[-1], columns):
                part = members[plane][top : top + rows, left : left + columns]
                if part.any():
                    yield plane, top, left, part


def _lookups(members: NDArray[Any], level_cost: float) -> NDArray[np.int64]:
    edges = np.argwhere(np.diff(members, axis=1, prepend=False, append=False))
    rows, starts, lengths = edges[::2, 0], edges[::2, 1], edges[1::2, 1] - edges[::2, 1]
    fitting = np.frexp(lengths)[1] - 1

    def cost(top_level: int) -> float:
        tables = top_level and top_level * level_cost
        return tables + (-(-lengths >> np.minimum(fitting, top_level))).sum()

    levels = np.minimum(fitting, min(range(fitting.max() + 1), key=cost))
    chords = zip(levels.tolist(), rows.tolist(), starts.tolist(), lengths.tolist(), strict=True)
    return np.array(
        sorted(
            (level, row, start + min(place, length - (1 << level)))
            for level, row, start, length in chords
            for place in range(0, length, 1 << level)
        )
    )

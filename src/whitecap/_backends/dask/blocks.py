"""The chunks of an array, each with its place."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from dask.task_spec import TaskRef

from ..._core.arrays import Array, Shape
from ..._core.tiling import bounds


class Block(NamedTuple):
    """Where a chunk lies."""

    place: Shape  # in the grid of chunks
    corner: Shape
    shape: Shape
    whole: Shape  # the array's shape

    def pixels_in_whole(self, own: Array) -> Array:
        """From flat indices into the chunk, those into the array."""
        pixels, stride = own * 0, 1
        for first, length, extent in reversed(list(zip(self.corner, self.shape, self.whole, strict=True))):
            rest = own // length
            pixels += (own - rest * length + first) * stride
            own, stride = rest, stride * extent
        return pixels


def blocks_of(x: Array) -> Iterator[Block]:
    """In C order, empty ones too."""
    shape = x.shape
    for spans in itertools.product(*(list(enumerate(bounds(sizes))) for sizes in x.chunks)):
        place, corner = tuple(number for number, _ in spans), tuple(first for _, (first, _) in spans)
        yield Block(place, corner, tuple(stop - first for _, (first, stop) in spans), shape)


def chunk_of(x: Array | None, block: Block) -> TaskRef | None:
    return None if x is None else TaskRef((x.name, *block.place))

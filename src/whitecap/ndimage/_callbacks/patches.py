"""An image in blocks, each with the margins that its windows reach, as array code for any library."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, Shape, cut
from ..._core.boundary import Boundary, boundary_terms
from ..._core.tiling import margin_of
from ..._interop import library_of
from ..._ops.extend import constant_margin
from ..._ops.local_code import Block, Locality


def blocks(shape: Shape, most: int) -> Iterator[Block]:
    """Consecutive parts, in C order, of up to `most` elements. They cut as few axes as they can."""
    if not shape:
        yield ()
    elif 0 not in shape:
        axis = next(axis for axis in range(len(shape)) if math.prod(shape[axis + 1 :]) <= most)
        step = most // math.prod(shape[axis + 1 :])
        whole = tuple(slice(0, extent) for extent in shape[axis + 1 :])
        for *outer, start in itertools.product(*map(range, shape[:axis]), range(0, shape[axis], step)):
            yield (*(slice(i, i + 1) for i in outer), slice(start, min(start + step, shape[axis])), *whole)


def within(outer: Block, inner: Block) -> Block:
    """The place in the whole array of a block of a block."""
    return tuple(slice(a.start + b.start, a.start + b.stop) for a, b in zip(outer, inner, strict=True))


def sources_of(boundary: Boundary, indices: Iterable[int], length: int) -> NDArray[np.int64]:
    """The samples that indices outside a line repeat."""
    return np.array([boundary_terms(boundary, index, length)[0] for index in indices], np.int64)


class Windows(NamedTuple):
    extents: Shape
    centres: Shape
    boundary: Boundary
    fill: complex

    def locality(self, shape: Shape) -> Locality:
        margins = list(map(margin_of, self.extents, self.centres))
        return Locality(margins, self.boundary is Boundary.WRAP, shape)

    def patch(self, x: Array, block: Block, dtype: DType) -> Array:
        """The samples under the windows of a block of outputs. It may be a view of x.

        `dtype` is x's own, or float64.
        """
        library = library_of(x)
        reaches = [
            slice(part.start - centre, part.stop - centre + extent - 1)
            for part, extent, centre in zip(block, self.extents, self.centres, strict=True)
        ]
        inside = [
            reach.start >= 0 and reach.stop <= length for reach, length in zip(reaches, x.shape, strict=True)
        ]
        cuts = (reach if is_inside else slice(None) for reach, is_inside in zip(reaches, inside, strict=True))
        x = x[*cuts, ...]
        for axis, reach in enumerate(reaches):
            if not inside[axis]:
                before, after = range(reach.start, 0), range(x.shape[axis], reach.stop)
                middle = cut(x, axis, max(reach.start, 0), reach.stop)  # joining converts it
                pieces = [*self._margin(x, axis, before, dtype), middle, *self._margin(x, axis, after, dtype)]
                x = library.xp.concat(pieces, axis=axis)
        return library.astype(x, dtype)

    def _margin(self, x: Array, axis: int, indices: range, dtype: DType) -> list[Array]:
        if not indices:
            return []
        if self.boundary is Boundary.CONSTANT:
            return [constant_margin(x, axis, len(indices), self.fill, dtype)]
        sources = sources_of(self.boundary, indices, x.shape[axis])
        return [library_of(x).astype(x[(slice(None),) * axis + (sources,)], dtype)]

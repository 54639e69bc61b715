"""Binary erosion, dilation and their kin, under structures of any shape."""

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.packed_bits import Morphing, Rule
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Tiling, around, margin_of
from .long_rows import better_order, turned, turned_back

_BOOL = np.dtype(bool)


def morph_bits(x: Array, mask: Array | None, params: Morphing, into: Array | None = None) -> Array:
    """The rules applied to `x != 0`, where `mask` is not zero. Both are real, of one kind and shape."""
    order = better_order(tuple(x.shape), params.rules[0].windows()[0][0].extents)
    if order is None:
        return run(_MORPH_BITS, (x, mask), params, into)
    rules = tuple(
        Rule(ones and ones.transposed(order), zeros and zeros.transposed(order), inverted, iterations)
        for ones, zeros, inverted, iterations in params.rules
    )
    operands = turned(x, order), None if mask is None else turned(mask, order)
    return turned_back(run(_MORPH_BITS, operands, params._replace(rules=rules)), order)


class _MorphBits(Primitive[Morphing]):
    name = "morph_bits"

    def result(self, shape: Shape, params: Morphing) -> tuple[Shape, DType]:
        return shape, _BOOL

    def reach(self, operands: Operands, chunks: Chunks, params: Morphing) -> Tiling | None:
        """Errors at a tile's cut edge move inward by one window in each iteration."""
        margins = [0] * len(chunks)
        for rule in params.rules:
            if rule.iterations is None:
                return None
            for axis in range(len(chunks)):
                farthest = max(
                    margin_of(each.extents[axis], each.centres[axis]) for each, _ in rule.windows()
                )
                margins[axis] += rule.iterations * farthest
        follows = {} if operands[1] is None else {1: tuple(range(len(chunks)))}
        return around(chunks, margins, [False] * len(chunks), params, follows=follows)


_MORPH_BITS = _MorphBits()

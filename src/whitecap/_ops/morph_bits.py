"""Binary erosion, dilation and their kin, under structures of any shape."""

import bisect
import math
from collections.abc import Iterator

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.neighbours import Flood
from .._core.packed_bits import Morphing, Rule
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Tiling, around, margin_of, split
from .._interop import library_of
from .components import flood
from .lazy import is_lazy
from .long_rows import better_order, turned, turned_back

_BOOL = np.dtype(bool)
# With its halo, a Dask chunk may grow so many times, or else to so many samples.
_MOST_GROWTH, _SMALL_TILE = 4, 2**16
_MOST_ROUNDS = 256


def morph_bits(x: Array, mask: Array | None, params: Morphing, into: Array | None = None) -> Array:
    """The rules applied to `x != 0`, where `mask` is not zero. Both are real, of one kind and shape."""
    if is_lazy(x):
        for each in _rounds(x.chunks, params):
            x = _morphed(x, mask, each)
        return x
    return _morphed(x, mask, params, into)


def _morphed(x: Array, mask: Array | None, params: Morphing, into: Array | None = None) -> Array:
    order = better_order(tuple(x.shape), params.rules[0].windows()[0][0].extents)
    if order is None:
        return run(_MORPH_BITS, (x, mask), params, into)
    rules = tuple(
        Rule(ones and ones.transposed(order), zeros and zeros.transposed(order), inverted, iterations)
        for ones, zeros, inverted, iterations in params.rules
    )
    operands = turned(x, order), None if mask is None else turned(mask, order)
    return turned_back(run(_MORPH_BITS, operands, params._replace(rules=rules)), order)


def _margins(params: Morphing, ndim: int) -> list[int | None]:
    """Errors at a tile's cut edge move inward by one window in each iteration."""

    def along(axis: int) -> int | None:
        total = 0
        for rule in params.rules:
            farthest = max(margin_of(each.extents[axis], each.centres[axis]) for each, _ in rule.windows())
            if farthest and rule.iterations is None:
                return None
            total += farthest * (rule.iterations or 0)
        return total

    return list(map(along, range(ndim)))


def _is_flood(params: Morphing) -> bool:
    return all(rule.iterations is None and rule.windows()[0][0].steps() for rule in params.rules)


def _rounds(chunks: Chunks, params: Morphing) -> Iterator[Morphing]:
    """Parts of the work, each after an exchange of halos that do not dwarf the chunks."""
    room = max(_MOST_GROWTH * math.prod(map(max, chunks)), _SMALL_TILE)

    def tile_size(part: Morphing) -> int:
        pairs = zip(chunks, _margins(part, len(chunks)), strict=True)
        return math.prod(min(max(sizes) + 2 * (margin or 0), sum(sizes)) for sizes, margin in pairs)

    margins = _margins(params, len(chunks))
    cut = [axis for axis, sizes in enumerate(chunks) if margins[axis] is None and max(sizes) < sum(sizes)]
    if cut and not _is_flood(params):
        raise NotImplementedError(
            "to iterate across the chunks of a Dask array until nothing changes, the structure must hold its "
            "centre, be symmetric about it and reach no farther than 1; give iterations >= 1, or call "
            f".rechunk({dict.fromkeys(cut, -1)}) first"
        )
    if tile_size(params) <= room:
        yield params
        return
    for rule in params.rules:

        def part(count: int, rule: Rule = rule) -> Morphing:
            return params._replace(rules=(rule._replace(iterations=count),))

        total = rule.iterations or 1
        most = max(bisect.bisect(range(1, total + 1), room, key=lambda count: tile_size(part(count))), 1)
        if total > most * _MOST_ROUNDS:
            raise ValueError(
                f"{total} iterations would take over {_MOST_ROUNDS} exchanges of halos between the chunks of "
                "this Dask array; .rechunk() it to larger ones, or iterate until nothing changes"
            )
        yield from map(part, split(total, most))


class _MorphBits(Primitive[Morphing]):
    name = "morph_bits"

    def result(self, shape: Shape, params: Morphing) -> tuple[Shape, DType]:
        return shape, _BOOL

    def unfused(self, operands: Operands, params: Morphing) -> Array | None:
        """To dilate until nothing changes is to flood the mask, and to erode is to do so from the zeros."""
        if not _is_flood(params):
            return None
        x, mask = operands
        for rule in params.rules:
            erodes, steps = not rule.inverted, rule.windows()[0][0].steps() or ()
            with library_of(x).working_on(x):
                seeds = library_of(x).xp.logical_not(x) if erodes else x
            spread = Flood(steps, params.border != erodes, mask is None, erodes)
            x = flood(seeds if mask is None else mask, seeds, spread)
        return x

    def reach(self, operands: Operands, chunks: Chunks, params: Morphing) -> Tiling | None:
        if _is_flood(params):
            return None
        follows = {} if operands[1] is None else {1: tuple(range(len(chunks)))}
        return around(chunks, _margins(params, len(chunks)), [False] * len(chunks), params, follows=follows)


_MORPH_BITS = _MorphBits()

"""An array of any rank and strides, seen as numbered lines along one axis."""

import functools
import math
from typing import NamedTuple

from .arrays import Shape

LINE_DIMENSIONS = 4


class Lines(NamedTuple):
    """Lines are numbered in C order over the other axes. Steps and strides count bytes."""

    length: int
    step: int
    total: int
    inner: int  # lines that interleave in a C-ordered array of this shape
    bundle: int  # consecutive lines that lie closer together than a line's own samples
    extents: tuple[int, ...]  # the other axes, merged where possible, fastest first; the last is implied
    strides: tuple[int, ...]


@functools.lru_cache(maxsize=1024)
def lines_of(shape: Shape, strides: tuple[int, ...], axis: int) -> Lines | None:
    """None if the other axes do not merge into LINE_DIMENSIONS; a C-ordered copy always does."""
    merged: list[tuple[int, int]] = []
    for index in reversed(range(len(shape))):
        if index == axis or shape[index] == 1:
            continue
        if merged and merged[-1][0] * merged[-1][1] == strides[index]:
            merged[-1] = (merged[-1][0] * shape[index], merged[-1][1])
        else:
            merged.append((shape[index], strides[index]))
    if len(merged) > LINE_DIMENSIONS:
        return None
    inner = math.prod(shape[axis + 1 :])
    interleaved = bool(merged) and abs(merged[0][1]) < abs(strides[axis])
    bundle = max(merged[0][0], inner) if interleaved else inner
    extents, line_strides = zip(*merged, *[(1, 0)] * (LINE_DIMENSIONS - len(merged)), strict=True)
    total = math.prod(extents)
    return Lines(shape[axis], strides[axis], total, inner, bundle, extents[:-1], line_strides)

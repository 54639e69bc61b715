"""Joins objects that touch across a seam: between two chunks, or between the ends of a periodic axis."""

import functools
import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.arrays import Array, DType, Shape, cut
from .._core.neighbours import Labelling, Steps
from .._interop import NUMPY, library_of
from . import load
from .distinct import distinct

Faces = dict[int, tuple[Array, Array]]  # for an axis, the first and the last layer of labels
Pairs = tuple[NDArray[Any], NDArray[Any]]
_CACHED_PIXELS = 2**15  # NumPy widens indices before it looks them up, so it gets this many at a time


@functools.lru_cache(maxsize=64)
def crossings(steps: Steps, axes: Shape) -> dict[Shape, list[Shape]]:
    """For each direction in which a block has a neighbour, if only `axes` have seams, the steps to it."""
    found: dict[Shape, list[Shape]] = {}
    for step in steps:
        ways = ((0, move) if move and axis in axes else (0,) for axis, move in enumerate(step))
        for direction in filter(any, itertools.product(*ways)):
            found.setdefault(direction, []).append(step)
    return found


def faces_of(labels: Array, count: int, axes: Shape) -> Faces:
    """Copies, in the narrowest dtype that will do."""
    faces, dtype = {}, np.min_scalar_type(count)
    with library_of(labels).working_on(labels):
        for axis in axes:
            first = cut(labels, axis, 0, 1).astype(dtype)
            faces[axis] = (
                first,
                cut(labels, axis, -1, None).astype(dtype) if labels.shape[axis] > 1 else first,
            )
    return faces


def contacts(ours: Faces, theirs: Faces, their_count: int, direction: Shape, steps: list[Shape]) -> Pairs:
    """The pairs of labels that these steps join, from a block to its neighbour in this direction."""
    axis = next(axis for axis, way in enumerate(direction) if way)
    near, far = ours[axis][direction[axis] > 0], theirs[axis][direction[axis] < 0]
    library, codes = library_of(near), []
    with library.working_on(near):
        for step in steps:
            here = near[tuple(map(_leaving, step, direction))]
            there = far[tuple(_leaving(-move, -way) for move, way in zip(step, direction, strict=True))]
            touch = (here != 0) & (there != 0)
            codes.append(distinct(here[touch].astype(np.int64) * (their_count + 1) + there[touch]))
    own, other = np.divmod(distinct(np.concatenate(codes)), their_count + 1)
    return own.astype(near.dtype), other.astype(far.dtype)


def _leaving(move: int, way: int) -> slice:
    """Along an axis, the pixels from which a move leaves the block this way, or for 0 stays in it."""
    if way:
        return slice(-1, None) if way > 0 else slice(1)
    return slice(max(-move, 0), -1 if move > 0 else None)


def group_numbers(count: int, links: Iterable[Pairs]) -> NDArray[Any]:
    """For objects 1 to `count` the number of their group, in order; 0 for 0 and whatever is linked to it."""
    return load("cpu.unions", "group_numbers")(count, links, label_dtype(count))


def label_dtype(most: int) -> DType:
    return np.dtype(np.int32 if most < 2**31 else np.int64)


def looked_up(table: NDArray[Any], labels: Array) -> Array:
    """`table[labels]`, which may overwrite the labels. They are compact."""
    library = library_of(labels)
    if library is not NUMPY:
        with library.working_on(labels):
            return library.adopt(table, labels).take(labels.reshape(-1)).reshape(labels.shape)
    out = labels if labels.dtype == table.dtype else np.empty(labels.shape, table.dtype)
    source, target = labels.reshape(-1), out.reshape(-1)
    for start in range(0, labels.size, _CACHED_PIXELS):
        part = slice(start, start + _CACHED_PIXELS)
        table.take(source[part].astype(np.intp), out=target[part], mode="wrap")
    return out


def join_ends(labels: Array, count: Array, params: Labelling) -> None:
    """Renumbers, in place, for the periodic axes."""
    total = int(count)
    faces = faces_of(labels, total, params.periodic)
    crossed = crossings(params.steps, params.periodic).items()
    table = group_numbers(total, (contacts(faces, faces, total, *each) for each in crossed))
    joined = int(table.max())
    count.fill(joined)
    if joined < total and (renumbered := looked_up(table.astype(labels.dtype), labels)) is not labels:
        labels[...] = renumbered

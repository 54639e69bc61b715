"""Joins objects that touch across a seam: between two chunks, or between the ends of a periodic axis."""

import functools
import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.arrays import Array, Shape, cut
from .._core.neighbours import Labelling, Steps
from .._interop import NUMPY, library_of
from .distinct import distinct

Faces = dict[int, tuple[Array, Array]]  # for an axis, the first and the last layer of labels
Pairs = NDArray[np.int64]  # two rows
NO_PAIRS = np.empty((2, 0), np.int64)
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
    return np.array(np.divmod(distinct(np.concatenate(codes)), their_count + 1), np.int64)


def _leaving(move: int, way: int) -> slice:
    """Along an axis, the pixels from which a move leaves the block this way, or for 0 stays in it."""
    if way:
        return slice(-1, None) if way > 0 else slice(1)
    return slice(max(-move, 0), -1 if move > 0 else None)


def groups_of(pairs: Pairs) -> tuple[NDArray[np.int64], NDArray[Any]]:
    """The nodes of a graph in ascending order, and the number of each one's connected component."""
    from scipy.sparse import coo_array, csgraph

    nodes, ends = np.unique(pairs.reshape(-1), return_inverse=True)
    links = coo_array((np.ones(pairs.shape[1], bool), tuple(ends.reshape(2, -1))), (len(nodes),) * 2)
    return nodes, csgraph.connected_components(links, directed=False)[1]


def least_in_group(values: NDArray[np.int64], groups: NDArray[Any]) -> NDArray[np.int64]:
    least = np.full(len(values), np.iinfo(np.int64).max)
    np.minimum.at(least, groups, values)
    return least[groups]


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
    nodes, groups = groups_of(
        np.hstack([NO_PAIRS, *(contacts(faces, faces, total, *each) for each in crossed)])
    )
    roots, is_kept = least_in_group(nodes, groups), np.ones(total + 1, bool)
    is_kept[nodes] = nodes == roots
    table = is_kept.cumsum(dtype=labels.dtype) - 1
    count.fill(int(table[-1]))
    table[nodes] = table[roots]
    if not is_kept.all() and (renumbered := looked_up(table, labels)) is not labels:
        labels[...] = renumbered

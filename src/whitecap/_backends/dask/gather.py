"""Brings each tile its part of an operand.

A large chunk sends its neighbours a copy of the face that they need, so only halos travel between workers.
Edges and corners are taken from those faces, which makes two more tasks an axis, whatever the rank.
"""

import bisect
import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import dask.array
import numpy as np
from dask.task_spec import DataNode, Task, TaskRef

from ..._core.arrays import Array, Shape, cut
from ..._core.host_memory import aligned_empty
from ..._core.tiling import Span, Tiling, slices
from ..._interop import library_of
from .graph import Tasks, add_data, add_task
from .lines import with_whole_lines

LEAST_BYTES_FOR_A_TASK = 2**18  # less than this is sooner sent along than scheduled


class _Part(NamedTuple):
    """Along one axis, the samples from `first` up to `stop` of a chunk of `size`."""

    chunk: int
    first: int
    stop: int
    size: int


class Source:
    """Adds the tasks that it needs to `graph`."""

    def __init__(self, graph: Tasks, token: str, index: int, operand: Any, x: Array, tiling: Tiling) -> None:
        self._graph, self._name, self._index, self._tiling = graph, f"halo-{index}{token}", index, tiling
        self.array = (
            _aligned(operand, x, tiling.follows.get(index), f"operand-{index}{token}") if index else x
        )
        self._shared: Any = None
        if isinstance(self.array, dask.array.Array):
            self._ends = [list(itertools.accumulate(sizes)) for sizes in self.array.chunks]
            self._known: dict[tuple[int, int, int], tuple[_Part, ...]] = {}
        elif getattr(operand, "nbytes", 0) < LEAST_BYTES_FOR_A_TASK:
            self._shared = DataNode(None, self.array)
        else:
            self._shared = add_data(graph, (self._name, 0), self.array)

    def argument(self, tile: tuple[Span, ...]) -> Any:
        if self._shared is not None:
            return self._shared
        spans = self._tiling.operand_spans(self._index, self.array.shape, tile)
        grid = tuple(itertools.starmap(self._parts, enumerate(spans)))
        keys = [TaskRef(self._key_of(parts)) for parts in itertools.product(*grid)]
        if all(len(parts) == 1 and parts[0].stop - parts[0].first == parts[0].size for parts in grid):
            return keys[0]
        return Task(None, _Joiner(grid), *keys)

    def _parts(self, axis: int, span: Span) -> tuple[_Part, ...]:
        key = axis, span.first, span.stop
        if key not in self._known:
            self._known[key] = tuple(_parts_of(self.array.chunks[axis], self._ends[axis], span))
        return self._known[key]

    def _key_of(self, parts: tuple[_Part, ...]) -> Any:
        """Of the chunk that holds these parts, or of its thinnest slice that does."""
        chunk = (self.array.name, *(part.chunk for part in parts))
        if math.prod(part.size for part in parts) * self.array.itemsize < max(LEAST_BYTES_FOR_A_TASK, 1):
            return chunk
        shares = [(part.stop - part.first) / part.size for part in parts]
        if min(shares, default=1) > 0.5:
            return chunk
        axis = shares.index(min(shares))
        face = axis, parts[axis].first, parts[axis].stop
        key = (self._name, *chunk[1:], *face)
        if key not in self._graph:
            add_task(self._graph, key, _face, TaskRef(chunk), *face)
        return key


def _aligned(operand: Any, x: Array, axes: tuple[int | None, ...] | None, name: str) -> Any:
    """Cut like x along the axes that follow it, and whole along the others."""
    is_lazy = isinstance(operand, dask.array.Array)
    if not is_lazy and not (axes and hasattr(operand, "shape")):
        return operand.copy() if hasattr(operand, "shape") else operand  # the caller may change it
    axes = axes or (None,) * operand.ndim
    pairs = zip(axes, operand.shape, strict=True)
    chunks = tuple((n,) if axis is None or n == 1 else x.chunks[axis] for axis, n in pairs)
    if is_lazy:
        whole = [own for own, axis in enumerate(axes) if axis is None]
        operand = with_whole_lines(operand, whole).rechunk(chunks)
    else:
        operand = dask.array.from_array(operand, chunks, name=name, asarray=False)
    return library_of(x).adopt(operand, x)


def _parts_of(sizes: Shape, ends: list[int], span: Span) -> Iterator[_Part]:
    if span.first == span.stop:  # the task still needs an array of the right kind, from nearby
        chunk = min(bisect.bisect_left(ends, span.first), len(sizes) - 1)
        yield _Part(chunk, 0, 0, sizes[chunk])
        return
    for first, stop in span.runs(ends[-1]):
        for chunk in range(bisect.bisect_right(ends, first), bisect.bisect_left(ends, stop) + 1):
            begin, size = ends[chunk] - sizes[chunk], sizes[chunk]
            if size:
                yield _Part(chunk, max(first - begin, 0), min(stop - begin, size), size)


def _face(chunk: Array, axis: int, first: int, stop: int) -> Array:
    return library_of(chunk).copy(cut(chunk, axis, first, stop))  # a view would keep the chunk in memory


class _Joiner:
    """Puts a grid of chunks and faces together, with at most one copy."""

    def __init__(self, grid: tuple[tuple[_Part, ...], ...]) -> None:
        self._grid = grid

    def __call__(self, *blocks: Array) -> Array:
        pieces = list(map(_piece, blocks, itertools.product(*self._grid)))
        if len(pieces) == 1:
            return pieces[0]
        lengths = [[part.stop - part.first for part in parts] for parts in self._grid]
        places = itertools.product(*map(slices, lengths))
        with library_of(pieces[0]).working_on(pieces[0]):
            joined = _empty_like(pieces[0], tuple(map(sum, lengths)))
            for place, piece in zip(places, pieces, strict=True):
                joined[place] = piece
        return joined


def _empty_like(x: Array, shape: Shape) -> Array:
    is_plain = type(x) is np.ndarray and not x.dtype.hasobject
    return aligned_empty(shape, x.dtype) if is_plain else np.empty_like(x, shape=shape, order="C")


def _piece(block: Array, parts: tuple[_Part, ...]) -> Array:
    """A face has been cut along one axis already."""
    pairs = zip(parts, block.shape, strict=True)
    return block[tuple(slice(part.first, part.stop) if n == part.size else slice(None) for part, n in pairs)]

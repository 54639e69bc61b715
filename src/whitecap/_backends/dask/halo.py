"""The handler for primitives that reach a bounded way along one axis."""

import bisect
import itertools
from collections.abc import Iterator
from typing import Any

import dask.array
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import DataNode, List, Task, TaskRef

from ..._core.arrays import Array, Shape, cut
from ..._core.primitive import Halo, Operands, Params, Piece, Primitive
from ..._interop import library_of
from .. import run


def map_with_halo(primitive: Primitive[Params], operands: Operands, params: Params, halo: Halo) -> Array:
    """One task an output chunk, and one for each part of a neighbour, so that only halos travel."""
    x, axis = operands[0], halo.axis
    name = f"{primitive.name}-{tokenize(primitive.name, operands, params)}"
    graph: dict[Any, Any] = {}
    collections = [x]
    shared = []
    for index, operand in enumerate(operands[1:]):
        key: Any = f"operand{index}-{name}"
        if isinstance(operand, dask.array.Array):
            collections.append(operand.rechunk(-1))
            key = (collections[-1].name, *[0] * operand.ndim)
        elif operand is not None:
            graph[key] = DataNode(key, operand.copy())  # the caller may change it before computing
        shared.append(None if operand is None else TaskRef(key))

    ends = list(itertools.accumulate(x.chunks[axis]))
    other_blocks = [range(count) for count in x.numblocks[:axis] + x.numblocks[axis + 1 :]]
    for number, piece in enumerate(halo.pieces):
        spans = list(_spans(x.chunks[axis], ends, piece))
        for block in itertools.product(*other_blocks):
            parts = []
            for chunk, first, stop in spans:
                key = (x.name, *block[:axis], chunk, *block[axis:])
                if stop - first < x.chunks[axis][chunk]:
                    whole, key = key, (f"halo-{name}", *key[1:], first, stop)
                    graph[key] = Task(key, cut, TaskRef(whole), axis, first, stop)
                parts.append(TaskRef(key))
            key = (name, *block[:axis], number, *block[axis:])
            graph[key] = Task(key, _PieceRunner(primitive, axis, piece.params), List(*parts), *shared)

    chunks = (*x.chunks[:axis], tuple(piece.outputs for piece in halo.pieces), *x.chunks[axis + 1 :])
    meta = np.empty_like(x._meta, dtype=primitive.results(x.shape, params)[0][1])
    return dask.array.Array(
        HighLevelGraph.from_collections(name, graph, collections), name, chunks, meta=meta
    )


def _spans(sizes: Shape, ends: list[int], piece: Piece) -> Iterator[tuple[int, int, int]]:
    """Each chunk that holds some of the piece's samples, and which of its own they are."""
    if piece.first == piece.stop:
        yield 0, 0, 0  # no samples, but the task still needs an array of the right kind
        return
    for chunk in range(bisect.bisect_right(ends, piece.first), bisect.bisect_left(ends, piece.stop) + 1):
        begin = ends[chunk] - sizes[chunk]
        yield chunk, max(piece.first - begin, 0), min(piece.stop - begin, sizes[chunk])


class _PieceRunner:
    """A task's function. It holds the parameters so that Dask does not search them for keys."""

    def __init__(self, primitive: Primitive[Any], axis: int, params: Any) -> None:
        self._primitive, self._axis, self._params = primitive, axis, params

    def __call__(self, parts: list[Array], *others: Array) -> Array:
        joined = parts[0] if len(parts) == 1 else library_of(parts[0]).xp.concat(parts, axis=self._axis)
        return run(self._primitive, (joined, *others), self._params)

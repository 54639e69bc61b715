"""The graph for a `Tiling`: one task a tile, and one for each part of a neighbour, so only halos travel."""

import bisect
import itertools
import operator
from collections.abc import Iterator
from typing import Any

import dask.array
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import DataNode, List, Task, TaskRef

from ..._core.arrays import Array, Shape
from ..._core.primitive import Operands, Params, Primitive
from ..._core.tiling import Chunks, Span, Tiling, bounds
from ..._interop import library_of
from .. import run

Key = Any


def map_tiles(primitive: Primitive[Params], operands: Operands, params: Params, tiling: Tiling) -> Array:
    x, results = operands[0], primitive.results(operands[0].shape, params)
    name = f"{primitive.name}-{tokenize(primitive.name, operands, params)}"
    graph: dict[Key, Any] = {}
    sources = [_Source(graph, name, index, each, x, tiling) for index, each in enumerate(operands)]
    is_tuple, carry = isinstance(primitive.result(x.shape, params), list), tiling.carry
    names = [f"result{index}-{name}" for index in range(len(results))] if is_tuple else [name]
    chunks = [_result_chunks(tiling, shape) for shape, _ in results]
    if carry:
        chunks[1] = (*chunks[0][: carry.axis], *chunks[0][carry.axis + 1 :], results[1][0][-1:])

    for block in itertools.product(*(range(len(spans)) for spans in tiling.spans)):
        tile = tuple(spans[number] for spans, number in zip(tiling.spans, block, strict=True))
        arguments = [source.argument(tile) for source in sources]
        places: list[Shape | None] = [(*block, 0)[: len(each)] for each in chunks]
        if carry:
            at, count, step = block[carry.axis], len(tiling.spans[carry.axis]), -1 if carry.reverse else 1
            before, after = block[: carry.axis], block[carry.axis + 1 :]
            places[1] = None if 0 <= at + step < count else (*before, *after, 0)
            if 0 <= at - step < count:
                state = (f"state-{name}", *block)
                graph[state] = Task(state, operator.getitem, TaskRef((name, *before, at - step, *after)), 1)
                arguments[1] = TaskRef(state)
        key = (name, *(block if is_tuple else places[0] or ()))
        kept = () if carry or tiling.is_summed else tile
        graph[key] = Task(key, _TileRunner(primitive, tiling.params_of(tile), kept), *arguments)
        for index, place in enumerate(places if is_tuple else ()):
            if place is not None:
                graph[names[index], *place] = Task(
                    (names[index], *place), operator.getitem, TaskRef(key), index
                )

    needs = [source.array for source in sources if isinstance(source.array, dask.array.Array)]
    arrays = []
    for index, (_, dtype) in enumerate(results):
        meta = np.empty_like(x._meta, dtype=dtype, shape=(0,) * len(chunks[index]))
        layers = _layers(name, names[index], graph, needs)
        arrays.append(dask.array.Array(layers, names[index], chunks[index], meta=meta))
    if tiling.is_summed:
        shape, dtype = results[0]
        return arrays[0].reshape((*shape[:-1], len(tiling.spans[-1]), shape[-1])).sum(axis=-2, dtype=dtype)
    return tuple(arrays) if is_tuple else arrays[0]


def _layers(name: str, result: str, graph: dict[Key, Any], needs: list[Array]) -> HighLevelGraph:
    """A layer of its own for a result that is only picked out of tuples."""
    picked = {key: task for key, task in graph.items() if key[0].startswith("result")}
    layers = HighLevelGraph.from_collections(name, {k: v for k, v in graph.items() if k not in picked}, needs)
    if result == name:
        return layers
    own = {key: task for key, task in picked.items() if key[0] == result}
    return HighLevelGraph({**layers.layers, result: own}, {**layers.dependencies, result: {name}})


def _result_chunks(tiling: Tiling, shape: Shape) -> Chunks:
    cut = tuple(tuple(span.outputs for span in spans) for spans in tiling.spans)
    return (*cut, *((length,) for length in shape[len(cut) :]))[: len(shape)]


class _Source:
    """One operand, and the tasks that gather each tile's part of it."""

    def __init__(
        self, graph: dict[Key, Any], name: str, index: int, operand: Any, x: Array, tiling: Tiling
    ) -> None:
        self._graph, self._name, self._index, self._tiling = graph, f"part{index}-{name}", index, tiling
        axes = tiling.follows.get(index)
        if index and hasattr(operand, "shape") and (axes or isinstance(operand, dask.array.Array)):
            pairs = zip(axes or (None,) * operand.ndim, operand.shape, strict=True)
            chunks = tuple((n,) if axis is None or n == 1 else x.chunks[axis] for axis, n in pairs)
            if not isinstance(operand, dask.array.Array):
                operand = library_of(x).adopt(dask.array.from_array(operand.copy(), chunks), x)
            operand = operand.rechunk(chunks)
        self.array = operand
        if isinstance(operand, dask.array.Array):
            self._ends = [list(itertools.accumulate(sizes)) for sizes in operand.chunks]
        elif hasattr(operand, "shape"):  # the caller may change it before computing
            graph[self._name, 0] = DataNode((self._name, 0), operand.copy())

    def argument(self, tile: tuple[Span, ...]) -> Any:
        array = self.array
        if not isinstance(array, dask.array.Array):
            return TaskRef((self._name, 0)) if hasattr(array, "shape") else array
        spans = self._tiling.operand_spans(self._index, array.shape, tile)
        axes = [list(_parts(*each)) for each in zip(array.chunks, self._ends, spans, strict=True)]
        parts = [TaskRef(self._key_of(part)) for part in itertools.product(*axes)]
        return parts[0] if len(parts) == 1 else Task(None, _Joiner(tuple(map(len, axes))), List(*parts))

    def _key_of(self, part: tuple[tuple[int, int, int], ...]) -> Key:
        whole = (self.array.name, *(chunk for chunk, _, _ in part))
        if all(
            stop - first == sizes[chunk]
            for sizes, (chunk, first, stop) in zip(self.array.chunks, part, strict=True)
        ):
            return whole
        key = (self._name, *itertools.chain(*part))
        self._graph[key] = Task(
            key, _Cutter(tuple(slice(first, stop) for _, first, stop in part)), TaskRef(whole)
        )
        return key


def _parts(sizes: Shape, ends: list[int], span: Span) -> Iterator[tuple[int, int, int]]:
    """Each chunk that holds some of the span's samples, and which of its own they are."""
    for first, stop in span.runs(ends[-1]):
        if first == stop:
            yield 0, 0, 0  # no samples, but the task still needs an array of the right kind
            return
        for chunk in range(bisect.bisect_right(ends, first), bisect.bisect_left(ends, stop) + 1):
            begin = ends[chunk] - sizes[chunk]
            if sizes[chunk]:
                yield chunk, max(first - begin, 0), min(stop - begin, sizes[chunk])


# These are tasks' functions. They hold their parameters so that Dask does not search those for keys.


class _Cutter:
    def __init__(self, slices: tuple[slice, ...]) -> None:
        self._slices = slices

    def __call__(self, chunk: Array) -> Array:
        return library_of(chunk).copy(chunk[self._slices])  # a view would keep the whole chunk in memory


class _Joiner:
    def __init__(self, counts: Shape) -> None:
        self._counts = counts

    def __call__(self, parts: list[Array]) -> Array:
        """From a grid of parts in C order, with one copy."""
        strides = [int(np.prod(self._counts[axis + 1 :])) for axis in range(len(self._counts))]
        lengths = [
            [parts[number * stride].shape[axis] for number in range(count)]
            for axis, (count, stride) in enumerate(zip(self._counts, strides, strict=True))
        ]
        with library_of(parts[0]).working_on(parts[0]):
            joined = np.empty_like(parts[0], shape=tuple(map(sum, lengths)), order="C")
            places = itertools.product(*([slice(*ends) for ends in bounds(sizes)] for sizes in lengths))
            for place, part in zip(places, parts, strict=True):
                joined[place] = part
        return joined


class _TileRunner:
    def __init__(self, primitive: Primitive[Any], params: Any, tile: tuple[Span, ...]) -> None:
        self._primitive, self._params = primitive, params
        self._kept = tuple(slice(span.skip, span.skip + span.outputs) for span in tile)

    def __call__(self, *operands: Array) -> Array:
        out = run(self._primitive, operands, self._params)
        return tuple(map(self._cropped, out)) if isinstance(out, tuple) else self._cropped(out)

    def _cropped(self, result: Array) -> Array:
        return result[(*self._kept[: result.ndim], ...)]

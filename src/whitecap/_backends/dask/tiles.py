"""The graph for a `Tiling`: one task a tile, which calls the primitive on chunks."""

import functools
import itertools
import operator
from typing import Any

import dask.array
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import TaskRef

from ..._core.arrays import Array, Shape, resized
from ..._core.host_memory import aligned_results
from ..._core.primitive import Operands, Params, Primitive
from ..._core.tiling import Chunks, Span, Tiling
from ..._interop import library_of
from .. import run
from .gather import Source
from .graph import Tasks, add_task

_TERMS_IN_A_SUM = 16


def map_tiles(primitive: Primitive[Params], operands: Operands, params: Params, tiling: Tiling) -> Array:
    x, carry = operands[0], tiling.carry
    token = tokenize(primitive.name, operands, params, carry and carry.restarts)
    name, results = f"{primitive.name}-{token}", primitive.results(x.shape, params)
    chunks = [_result_chunks(tiling, index, shape) for index, (shape, _) in enumerate(results)]
    is_tuple = isinstance(primitive.result(x.shape, params), list)
    names = (
        [f"{primitive.name}_result-{index}{token}" for index in range(len(results))] if is_tuple else [name]
    )
    calls: Tasks = {}
    layers: list[Tasks] = [{} for _ in names]  # of results that are picked out of tuples
    sources = [Source(calls, token, index, each, x, tiling) for index, each in enumerate(operands)]

    for block in itertools.product(*(range(len(spans)) for spans in tiling.spans)):
        tile = tuple(map(operator.getitem, tiling.spans, block))
        arguments = [source.argument(tile) for source in sources]
        places = [_place(tiling, index, block, len(each)) for index, each in enumerate(chunks)]
        key = (name, *(block if is_tuple else places[0] or ()))
        if tiling.is_summed:
            key = (f"term-{token}", *block)
        if carry and not carry.starts_in(tile[carry.axis], x.shape[carry.axis]):
            arguments[1] = None
            if not carry.restarts:
                before = resized(block, carry.axis, block[carry.axis] + (1 if carry.reverse else -1))
                arguments[1] = _picked(calls, (f"state-{token}", *block), (name, *before), 1)
        kept = [() if tiling.is_summed or (carry and index) else tile for index in range(len(results))]
        add_task(calls, key, _Call(primitive, tiling.params_of(tile), kept), *arguments)
        for index, place in enumerate(places if is_tuple else ()):
            if place is not None:
                _picked(layers[index], (names[index], *place), key, index)
    if tiling.is_summed:
        _add_sums(calls, name, token, tiling)

    needs = [source.array for source in sources if isinstance(source.array, dask.array.Array)]
    common, arrays = HighLevelGraph.from_collections(name, calls, needs), []
    for own, layer, sizes, (_, dtype) in zip(names, layers, chunks, results, strict=True):
        graph = common
        if is_tuple:
            graph = HighLevelGraph({**common.layers, own: layer}, {**common.dependencies, own: {name}})
        meta = np.empty_like(x._meta, dtype=dtype, shape=(0,) * len(sizes))
        arrays.append(dask.array.Array(graph, own, sizes, meta=meta))
    return tuple(arrays) if is_tuple else arrays[0]


def _result_chunks(tiling: Tiling, index: int, shape: Shape) -> Chunks:
    cut = [tuple(span.outputs for span in spans) for spans in tiling.spans]
    if tiling.is_summed:
        del cut[-1]
    if tiling.carry and index:
        del cut[tiling.carry.axis]
    return (*cut, *((length,) for length in shape[len(cut) :]))[: len(shape)]


def _place(tiling: Tiling, index: int, block: Shape, ndim: int) -> Shape | None:
    """Which chunk of a result a tile gives. Of the states, only each line's last counts."""
    if (carry := tiling.carry) and index:
        if block[carry.axis] != (0 if carry.reverse else len(tiling.spans[carry.axis]) - 1):
            return None
        block = block[: carry.axis] + block[carry.axis + 1 :]
    return (*block, *(0,) * ndim)[:ndim]


def _picked(graph: Tasks, key: Any, source: Any, index: int) -> TaskRef:
    return add_task(graph, key, operator.getitem, TaskRef(source), index)


def _add_sums(graph: Tasks, name: str, token: str, tiling: Tiling) -> None:
    """A tree for each line, so that no task waits for many terms, and rounding errors grow slowly."""
    for line in itertools.product(*(range(len(spans)) for spans in tiling.spans[:-1])):
        terms = [TaskRef((f"term-{token}", *line, number)) for number in range(len(tiling.spans[-1]))]
        while len(terms) > _TERMS_IN_A_SUM:
            groups = [terms[at : at + _TERMS_IN_A_SUM] for at in range(0, len(terms), _TERMS_IN_A_SUM)]
            keys = [(f"sum-{token}", *line, len(terms), number) for number in range(len(groups))]
            terms = [add_task(graph, key, _sum, *group) for key, group in zip(keys, groups, strict=True)]
        add_task(graph, (name, *line, 0), _sum, *terms)


def _sum(*terms: Array) -> Array:
    with library_of(terms[0]).working_on(terms[0]):
        return functools.reduce(operator.add, terms)


class _Call:
    """Holds the parameters, so that Dask does not search them for keys."""

    def __init__(self, primitive: Primitive[Any], params: Any, kept: list[tuple[Span, ...]]) -> None:
        self._primitive, self._params = primitive, params
        self._kept = [tuple(span.kept for span in tile) for tile in kept]

    def __call__(self, *operands: Array) -> Array:
        if self._primitive.has_kernel:
            with aligned_results():
                out = run(self._primitive, operands, self._params)
        else:
            with library_of(operands[0]).working_on(operands[0]):
                out = self._primitive.unfused(operands, self._params)
        return (
            tuple(map(_cropped, out, self._kept)) if isinstance(out, tuple) else _cropped(out, self._kept[0])
        )


def _cropped(result: Array, kept: tuple[slice, ...]) -> Array:
    """A view, unless it would keep much more than itself in memory."""
    view = result[(*kept[: result.ndim], ...)]
    return library_of(view).copy(view) if 2 * view.size < result.size else view

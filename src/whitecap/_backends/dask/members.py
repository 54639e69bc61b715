"""The pixels of each label, gathered from the chunks.

For a function of each label's values, the chunks first count them. Pixels then climb a tree, but only as
far as the first task that holds all of their label, which calls the function.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from dask.task_spec import List

from ..._core.arrays import Array, DType
from ..._core.tallies import Choice, Rule
from ..._interop import accepted, library_of
from .. import load
from ..distinct import starts_of_runs
from .blocks import Block, blocks_of, chunk_of
from .chunk_tables import Chunk, Column, Table, combined, entries_in, over_chunks, stacked
from .graph import Graph
from .lines import with_whole_lines


class _Progress(NamedTuple):
    waiting: Table | None  # a row for each pixel: its flat index in the array, and its value
    results: Table | None


class _Call(NamedTuple):
    function: Callable[..., Any]
    with_pixels: bool
    dtype: DType

    def __call__(self, pixels: Column, values: Column) -> Any:
        order = pixels.argsort(kind="stable")
        return (
            self.function(values[order], pixels[order]) if self.with_pixels else self.function(values[order])
        )


def of_one_group(x: Array, labels: Array | None, function: Callable[..., Any], with_pixels: bool) -> Any:
    """A `Delayed` call of the function on all pixels, or all with a positive label."""
    if labels is None:
        x = with_whole_lines(x, range(x.ndim))
    graph, call = (
        Graph("comprehension", x, labels, function, with_pixels),
        _Call(function, with_pixels, x.dtype),
    )
    choice = Choice(Rule.EVERYTHING if labels is None else Rule.POSITIVE)
    return graph.delayed(_called_once, List(*over_chunks(graph, x, labels, choice, None, _pixels)), call)


def of_each_label(
    x: Array,
    labels: Array,
    index: Array,
    function: Callable[..., Any],
    with_pixels: bool,
    blank: Column,
    check: Callable[[Column, DType], Any],
) -> Array:
    """The function of each entry of a 1-D index that passes `check`, or the one value in `blank`."""
    graph = Graph("comprehension", x, labels, index, function, with_pixels, blank)
    entries = graph.add("entries", (0,), check, graph.on_host("index", index), labels.dtype)
    chunks = list(over_chunks(graph, x, labels, Choice(Rule.LISTED), entries, _pixels))
    counts = [graph.add("count", (number,), _counts, each) for number, each in enumerate(chunks)]
    totals, call = graph.merged("totals", counts, combined, _added), _Call(function, with_pixels, blank.dtype)
    begun = [graph.add("call", (number,), _begun, each, totals, call) for number, each in enumerate(chunks)]
    like = x if blank.dtype.kind in "biufc" else None
    done = graph.merged("merge", begun, _advanced, totals, call)
    graph.add("result", (0,), _results, done, entries, blank, getattr(like, "_meta", blank))
    return graph.array("result", ((index.shape[0],),), blank.dtype, like)


def _pixels(chunk: Chunk) -> Table:
    library = library_of(chunk.x)
    values = library.to_numpy(chunk.x).reshape(-1)
    if chunk.rule is Rule.LISTED:
        starts, stops, own = load("cpu.members", "members_of_entries")(
            library.to_numpy(chunk.labels), chunk.keys
        )
        keys = np.repeat(chunk.keys, stops - starts)
    else:
        own = (
            np.arange(values.size)
            if chunk.labels is None
            else np.flatnonzero(library.to_numpy(chunk.labels) > 0)
        )
        keys = np.zeros(len(own), bool)
    return Table(keys, (chunk.block.pixels_in_whole(own), values[own]))


def _called_once(chunks: list[Table | None], call: _Call) -> Any:
    table = stacked(chunks)
    return call(*table.columns) if table else call(np.empty(0, np.int64), np.empty(0, call.dtype))


def _counts(pixels: Table | None) -> Table | None:
    if pixels is None:
        return None
    starts = starts_of_runs(pixels.keys)
    return Table(pixels.keys[starts], (np.diff(starts, append=len(pixels.keys)),))


def _added(starts: Column, counts: Column) -> tuple[Column]:
    return (np.add.reduceat(counts, starts),)


def _begun(pixels: Table | None, totals: Table, call: _Call) -> _Progress:
    own = _counts(pixels)
    if pixels is None or own is None:
        return _Progress(None, None)
    (counts,), (places, values) = own.columns, pixels.columns
    is_whole = counts == totals.columns[0][totals.rows_of(own.keys)[1]]
    stops, results = counts.cumsum()[is_whole], np.empty(np.count_nonzero(is_whole), call.dtype)
    for row, (start, stop) in enumerate(
        zip((stops - counts[is_whole]).tolist(), stops.tolist(), strict=True)
    ):
        results[row] = call(places[start:stop], values[start:stop])
    return _Progress(pixels.part(np.repeat(~is_whole, counts)), Table(own.keys[is_whole], (results,)))


def _advanced(parts: list[_Progress], totals: Table, call: _Call) -> _Progress:
    waiting, results = _begun(stacked([part.waiting for part in parts]), totals, call)
    return _Progress(waiting, stacked([results, *(part.results for part in parts)]))


def _results(done: _Progress, entries: Column, blank: Column, like: Array) -> Array:
    slots, places, rows = entries_in(done.results, Choice(Rule.LISTED), entries)
    results = np.repeat(blank, slots)
    if done.results:
        results[places] = done.results.columns[0][rows]
    return library_of(like).adopt(results, like)


def by_value(x: Array, ignored: int | None, group: Callable[..., Any]) -> Any:
    """A `Delayed` call of `group(values, their flat indices, x.shape)`, for all pixels but the ignored."""
    graph = Graph("value_indices", x, ignored)
    parts = [
        graph.add("chunk", block.place, _kept, chunk_of(x, block), block, ignored) for block in blocks_of(x)
    ]
    return graph.delayed(_grouped, List(*parts), group, x.shape)


def _kept(chunk: Array, block: Block, ignored: int | None) -> tuple[Array, Array]:
    chunk, _ = accepted(chunk, "chunk")
    library = library_of(chunk)
    with library.working_on(chunk):
        flat = chunk.reshape(-1)
        own = library.xp.arange(flat.size) if ignored is None else library.xp.flatnonzero(flat != ignored)
        return flat[own], block.pixels_in_whole(own) if flat.size else own


def _grouped(parts: list[tuple[Array, Array]], group: Callable[..., Any], shape: Any) -> Any:
    library = library_of(parts[0][0])
    with library.working_on(parts[0][0]):
        values, pixels = map(library.xp.concat, zip(*parts, strict=True))
        order = library.xp.argsort(pixels, stable=True)
        return group(values[order], pixels[order], shape)

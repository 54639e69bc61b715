"""Exact medians of labels that span chunks, with no task holding all their pixels.

Each chunk sorts its pixels by label and value, and answers up to three questions:
1. The size and the middle of each label. That settles the labels that lie in one chunk.
2. The ends of stretches of about 2 sqrt(n) of a label's n sorted values. Those bracket the median.
3. The stretches that reach into the bracket, and how many values lie below and above them.
"""

from typing import Any, NamedTuple

import numpy as np
from dask.task_spec import List, TaskRef

from ..._core.arrays import Array
from ..._core.tallies import Rule, Tally
from ..._interop import NUMPY, library_of
from .. import load
from ..distinct import starts_of_runs
from .chunk_tables import Chunk, Column, Table, combined, over_chunks, stacked
from .graph import Graph


class _Sorted(NamedTuple):
    keys: Column
    starts: Column
    counts: Column
    values: Array  # on the chunk's device

    def at(self, places: Column) -> Column:
        library = library_of(self.values)
        with library.working_on(self.values):
            return library.to_numpy(self.values.take(library.adopt(places, self.values)))


def median_table(
    graph: Graph, x: Array, labels: Array | None, index: TaskRef | None, params: Tally
) -> TaskRef:
    chunks = list(over_chunks(graph, x, labels, params.choice, index, _sorted))

    def answers(step: str, question: Any, *arguments: Any) -> list[TaskRef]:
        return [graph.add(step, (number,), question, each, *arguments) for number, each in enumerate(chunks)]

    middles = graph.merged("merge", answers("middles", _middles), combined, _combined_middles)
    divided = graph.add("divided", (0,), _divided, middles)
    brackets = graph.add("brackets", (0,), _ranked, List(*answers("ends", _ends, divided)), divided)
    settled = graph.add("settle", (0,), _ranked, List(*answers("within", _within, brackets)), divided)
    return graph.add("finish", (0,), _medians, middles, settled, params.spreads_nan)


def _sorted(chunk: Chunk) -> _Sorted:
    library, values = library_of(chunk.x), chunk.x.reshape(-1)
    labels = None if chunk.labels is None else chunk.labels.reshape(-1)
    values = values.view(np.uint8) if values.dtype.kind == "b" else values
    if labels is None or chunk.rule is Rule.POSITIVE:
        values = values.copy() if labels is None else values[labels > 0]
        values.sort()
        starts, stops = np.array([[0], [len(values)]])
    elif library is NUMPY:
        starts, stops, pixels = load("cpu.members", "members_of_entries")(labels, chunk.keys)
        values = values.take(pixels)
        for start, stop in zip(starts.tolist(), stops.tolist(), strict=True):
            values[start:stop].sort()
    else:
        xp, keys = library.xp, library.adopt(chunk.keys, values)
        slots = xp.minimum(xp.searchsorted(keys, labels), len(keys) - 1)
        is_chosen = keys.take(slots) == labels
        values, slots = values[is_chosen], slots[is_chosen]
        by_value = xp.argsort(values)
        values = values.take(by_value.take(xp.argsort(slots.take(by_value), stable=True)))
        counts = library.to_numpy(xp.bincount(slots))
        starts, stops = counts.cumsum() - counts, counts.cumsum()
    return _Sorted(chunk.keys, starts, stops - starts, values)


def _middles(chunk: _Sorted | None) -> Table | None:
    if chunk is None:
        return None
    ranks = (chunk.counts - 1) // 2, chunk.counts // 2, chunk.counts - 1
    parts = np.ones(len(chunk.keys), np.int64)
    return Table(chunk.keys, (parts, chunk.counts, *(chunk.at(chunk.starts + rank) for rank in ranks)))


def _combined_middles(starts: Column, *columns: Column) -> tuple[Column, ...]:
    parts, counts, lower, upper, greatest = columns
    sums = (np.add.reduceat(each, starts) for each in (parts, counts))
    return *sums, lower[starts], upper[starts], np.maximum.reduceat(greatest, starts)


def _divided(middles: Table | None) -> Table | None:
    """The sizes of the labels that lie in several chunks."""
    return middles and Table(middles.keys, middles.columns[1:2]).part(middles.columns[0] > 1)


def _stretches(chunk: _Sorted, is_asked: Column) -> tuple[Column, Column, Column]:
    """For each: which of the labels asked for it belongs to, its start and its length."""
    starts, counts = chunk.starts[is_asked], chunk.counts[is_asked]
    lengths = np.ceil(2 * np.sqrt(counts)).astype(np.int64)
    owners, numbers = _enumerated(-(-counts // lengths))
    offsets = numbers * lengths[owners]
    return owners, starts[owners] + offsets, np.minimum(lengths[owners], counts[owners] - offsets)


def _enumerated(counts: Column) -> tuple[Column, Column]:
    """For each member of groups of these sizes, its group and its place in it."""
    groups = np.repeat(np.arange(len(counts)), counts)
    return groups, np.arange(len(groups)) - (counts.cumsum() - counts)[groups]


def _ends(chunk: _Sorted | None, divided: Table) -> Table | None:
    if chunk is None:
        return None
    is_asked, _ = divided.rows_of(chunk.keys)
    owners, starts, lengths = _stretches(chunk, is_asked)
    return Table(chunk.keys[is_asked][owners], (lengths, chunk.at(starts), chunk.at(starts + lengths - 1)))


def _within(chunk: _Sorted | None, brackets: Table) -> Table | None:
    """Values below the bracket count as its lower end, which moves no middle; and likewise above."""
    if chunk is None:
        return None
    is_asked, rows = brackets.rows_of(chunk.keys)
    keys, (low, high) = chunk.keys[is_asked], brackets.part(rows).columns
    owners, starts, lengths = _stretches(chunk, is_asked)
    is_below = ~_precedes(low[owners], chunk.at(starts + lengths - 1))
    is_above = ~_precedes(chunk.at(starts), high[owners]) & ~is_below
    stretches, offsets = _enumerated(np.where(is_below | is_above, 0, lengths))
    values = np.concatenate([low, high, chunk.at(starts[stretches] + offsets)])
    outside = (
        np.bincount(owners, lengths * side, len(keys)).astype(np.int64) for side in (is_below, is_above)
    )
    weights = np.concatenate([*outside, np.ones_like(stretches)])
    return Table(np.concatenate([keys, keys, keys[owners[stretches]]]), (weights, values))


def _precedes(a: Column, b: Column) -> Column:
    """NaN sorts last."""
    return (a < b) | ((b != b) & (a == a))


def _ranked(tables: list[Table | None], divided: Table) -> Table | None:
    """From weights and values: the lower middle of the first column of values, and the upper of the last."""
    table = stacked(tables)
    if table is None:
        return None
    (weights, *columns), (counts,) = table.columns, divided.columns
    earlier, middles = counts.cumsum() - counts, []
    for values, ranks in ((columns[0], (counts - 1) // 2), (columns[-1], counts // 2)):
        order = np.lexsort((values, table.keys))
        middles.append(values[order[weights[order].cumsum().searchsorted(earlier + ranks, "right")]])
    return Table(table.keys[starts_of_runs(table.keys)], tuple(middles))


def _medians(middles: Table | None, settled: Table, spreads_nan: bool) -> Table | None:
    if middles is None:
        return None
    parts, counts, lower, upper, greatest = middles.columns
    lower, upper = lower.astype(np.float64), upper.astype(np.float64)
    lower[parts > 1], upper[parts > 1] = settled.columns
    with np.errstate(all="ignore"):
        medians = np.where(counts % 2, lower, (lower + upper) / 2)
    return Table(middles.keys, (np.where(spreads_nan & (greatest != greatest), np.nan, medians),))

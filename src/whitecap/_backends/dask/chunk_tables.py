"""What the measurements on Dask share: tables with a row for each label that occurs, and for no other."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from dask.task_spec import TaskRef
from numpy.typing import NDArray

from ..._core.arrays import Array, DType
from ..._core.tallies import UNKNOWN, Choice, Rule, as_labels
from ..._interop import accepted, library_of
from ..distinct import distinct, starts_of_runs
from .blocks import Block, blocks_of, chunk_of
from .graph import Graph

Column = NDArray[Any]


class Table(NamedTuple):
    """On the host, in ascending order of the keys. Where one group is measured, its key is 0."""

    keys: Column
    columns: tuple[Column, ...]

    def rows_of(self, keys: Column) -> tuple[NDArray[np.bool_], Column]:
        """Which of these keys it has, and their rows."""
        if not len(self.keys):
            return np.zeros(len(keys), bool), np.empty(0, np.int64)
        rows = self.keys.searchsorted(keys)
        is_found = self.keys.take(rows, mode="clip") == keys
        return is_found, rows[is_found]

    def part(self, rows: Column) -> "Table":
        return Table(self.keys[rows], tuple(column[rows] for column in self.columns))


class Chunk(NamedTuple):
    """Compact pixels and labels, and the labels among them that may be wanted."""

    x: Array
    labels: Array | None
    keys: Column
    rule: Rule  # never RANGE
    block: Block


def stacked(tables: list[Table | None]) -> Table | None:
    """All rows, with those of one key in the order of the tables. None is a table without rows."""
    present = [table for table in tables if table is not None]
    if not present:
        return None
    columns = zip(*(table.columns for table in present), strict=True)
    keys = np.concatenate([table.keys for table in present])
    return Table(keys, tuple(map(np.concatenate, columns))).part(keys.argsort(kind="stable"))


def combined(tables: list[Table | None], combine: Callable[..., tuple[Column, ...]]) -> Table | None:
    """One row for each key, from `combine(where each key's rows start, *columns)`."""
    table = stacked(tables)
    if table is None:
        return None
    starts = starts_of_runs(table.keys)
    with np.errstate(all="ignore"):
        return Table(table.keys[starts], combine(starts, *table.columns))


def spread(per_run: Column, starts: Column, rows: int) -> Column:
    return np.repeat(per_run, np.diff(starts, append=rows), axis=0)


def over_chunks(
    graph: Graph,
    x: Array,
    labels: Array | None,
    choice: Choice,
    index: TaskRef | None,
    function: Callable[..., Any],
    *arguments: Any,
) -> Iterator[TaskRef]:
    """`function(Chunk, *arguments)`, or None where nothing is chosen. Without an index, any label may be."""
    wanted = index and labels is not None and graph.add("wanted", (0,), _wanted, index, labels.dtype)
    for block in blocks_of(x):
        if 0 not in block.shape:
            chunks = chunk_of(x, block), chunk_of(labels, block)
            yield graph.add(
                "chunk", block.place, _visit, *chunks, block, choice, wanted, function, *arguments
            )


def _wanted(index: Column, dtype: DType) -> Table:
    keys, is_possible = as_labels(index, dtype)
    return Table(distinct(keys[is_possible]), ())


def _visit(
    x: Array,
    labels: Array,
    block: Block,
    choice: Choice,
    wanted: Table | None,
    function: Any,
    *arguments: Any,
) -> Any:
    is_same, x = labels is x, _compact(x)
    labels = x if is_same else None if labels is None else _compact(labels)
    with library_of(x).working_on(x), np.errstate(all="ignore"):
        keys = _keys(labels, choice, wanted)
        rule = Rule.LISTED if choice.rule is Rule.RANGE else choice.rule
        return function(Chunk(x, labels, keys, rule, block), *arguments) if len(keys) else None


def _compact(chunk: Array) -> Array:
    chunk, _ = accepted(chunk, "chunk")
    return chunk if chunk.flags.c_contiguous else library_of(chunk).copy(chunk)


def _keys(labels: Array, choice: Choice, wanted: Table | None) -> Column:
    if choice.rule in (Rule.EVERYTHING, Rule.POSITIVE):
        return np.zeros(int(labels is None or bool((labels > 0).any())), np.int64)
    keys = distinct(labels)
    if choice.rule is Rule.LISTED:
        return keys[wanted.rows_of(keys)[0] if wanted else keys == keys]
    numbers = keys.astype(np.int64)
    is_within = (choice.slots == UNKNOWN) | (numbers - choice.first < choice.slots)
    return keys[(numbers >= choice.first) & is_within]


def entries_in(table: Table | None, choice: Choice, index: Column | None) -> tuple[int, Column, Column]:
    """The length of the result, the places in it that the table fills, and the rows that fill them."""
    if choice.rule is not Rule.LISTED or index is None:
        places = np.empty(0, np.int64) if table is None else table.keys.astype(np.int64) - choice.first
        slots = int(places.max(initial=-1)) + 1 if choice.slots == UNKNOWN else choice.slots
        return slots, places, np.arange(len(places))
    if table is None:
        return len(index), np.empty(0, np.int64), np.empty(0, np.int64)
    keys, is_possible = as_labels(index, table.keys.dtype)
    is_found, rows = table.rows_of(keys[is_possible])
    return len(index), np.flatnonzero(is_possible)[is_found], rows

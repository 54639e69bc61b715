"""`tally` on chunks: each gives a table of the labels that it holds, and the tables merge in a tree."""

import functools
import math
import operator
from typing import Any

import numpy as np
from dask.base import is_dask_collection

from ..._core.arrays import Array
from ..._core.primitive import Operands, Primitive
from ..._core.tallies import UNKNOWN, Statistic, Tally, require_pixels
from ..._interop import library_of
from .chunk_tables import Column, Table, combined, entries_in, over_chunks
from .graph import Graph
from .medians import median_table
from .reductions import REDUCTIONS, Reduction

_UNDEFINED_WITHOUT_PIXELS = (Statistic.MEAN, Statistic.VARIANCE, Statistic.MEDIAN, Statistic.CENTRE)


def tally(primitive: Primitive[Tally], operands: Operands, params: Tally) -> Array:
    """The labels have the image's chunks."""
    (x, labels, index, edges), graph = operands, Graph(params.statistic.name.lower(), *operands, params)
    entries = graph.on_host("index", index)
    if params.statistic is Statistic.MEDIAN:
        table = median_table(graph, x, labels, entries, params)
    else:
        reduction = REDUCTIONS[params.statistic](primitive, params)
        # A lazy index may need every chunk of the labels, which would all have to wait for it.
        known = None if is_dask_collection(index) else entries
        arguments = reduction.table_of, graph.on_host("edges", edges)
        tables = list(over_chunks(graph, x, labels, params.choice, known, *arguments))
        table = graph.merged("merge", tables, combined, reduction.combined)
        table = graph.add("finish", (0,), _finished, table, reduction)
    results = graph.add("results", (0,), _results, table, entries, primitive, params, x.shape, x._meta)
    arrays = []
    for number, (shape, dtype) in enumerate(primitive.results(x.shape, params)):
        graph.add(f"result{number}", (0,) * len(shape), operator.getitem, results, number)
        chunks = tuple((math.nan if length == UNKNOWN else length,) for length in shape)
        arrays.append(graph.array(f"result{number}", chunks, dtype, x))
    return tuple(arrays) if params.statistic is Statistic.EXTREMES else arrays[0]


def _finished(table: Table | None, reduction: Reduction) -> Table | None:
    with np.errstate(all="ignore"):
        return table and Table(table.keys, reduction.finished(*table.columns))


def _results(
    table: Table | None, index: Column | None, primitive: Any, params: Tally, shape: Any, like: Array
) -> list[Array]:
    slots, places, rows = entries_in(table, params.choice, index)
    is_extreme = params.statistic is Statistic.EXTREMES
    if is_extreme and params.spreads_nan:
        require_pixels(bool(len(places)))
    blank = math.nan if params.statistic in _UNDEFINED_WITHOUT_PIXELS else 0
    sized = params._replace(choice=params.choice._replace(slots=slots))
    results = [np.full(shape, blank, dtype) for shape, dtype in primitive.results(shape, sized)]
    for result, column in zip(results, table.columns if table else (), strict=False):
        (result.swapaxes(0, 1) if is_extreme and result.ndim > 1 else result)[places] = column[rows]
    return list(map(functools.partial(library_of(like).adopt, like=like), results))

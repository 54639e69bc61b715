"""Graphs over the chunks of a long signal, whose results have lengths that only the data tells."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import dask.array
import numpy as np
from dask.task_spec import List, TaskRef

from ..._core.arrays import Array, DType
from ..._core.tiling import Span, Tiling, bounds
from .gather import Source
from .graph import Graph
from .lines import most_bytes_at_once
from .rereading import tasks_again


class Stretches(Graph):
    """Steps with a task for each chunk of a 1-D array that holds samples, and steps with one for all."""

    def __init__(self, title: str, x: Array, *arguments: Any) -> None:
        self._rereads = x.nbytes > most_bytes_at_once()
        super().__init__(title, x, self._rereads, *arguments)
        self.x = x
        self.ranges = list(bounds(filter(None, x.chunks[0]))) or [(0, 0)]

    def each(self, step: str, function: Callable[..., Any], *columns: Sequence[Any]) -> list[Any]:
        """`function` of each chunk's entries in the columns."""
        rows = enumerate(zip(*columns, strict=True))
        return [self.add(step, (number,), function, *row) for number, row in rows]

    def once(self, step: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """Among the arguments, a list is a column."""
        return self.add(step, (0,), function, *(List(*a) if type(a) is list else a for a in arguments))

    def shares(self, step: str, listing: Any) -> list[Any]:
        """Hands each chunk its entry of a task's result, so that no more than that travels."""
        return self.each(step, operator.getitem, [listing] * len(self.ranges), range(len(self.ranges)))

    def samples(self, step: str, array: Array, spans: Sequence[tuple[int, int]]) -> list[Any]:
        """A column with these ranges of a 1-D array."""
        tiles = [Span(first, stop, stop - first) for first, stop in spans]
        source = Source(self._tasks, self._name(step), 0, array, array, Tiling((tiles,), lambda tile: None))
        return [source.argument((tile,)) for tile in tiles]

    def signal_after(self, step: str, *awaited: Any) -> Array:
        """The signal for a later pass. A large one is computed anew, rather than kept in the meantime.

        All else that the pass needs should be `awaited`, or chunks would pile up while they wait for it.
        """
        if not self._rereads or not awaited:
            return self.x
        name, gate = self._name(step), self.once(f"before_{step}", _nothing, *awaited)
        tasks = tasks_again(self.x, name, gate)
        self._tasks.update(tasks)
        return dask.array.Array({}, name, self.x.chunks, meta=self.x._meta) if tasks else self.x

    def column(self, name: str, tables: Sequence[TaskRef], dtype: DType, length: float = math.nan) -> Array:
        """One entry of each table, as the chunks of an array."""
        self.each(name, operator.getitem, tables, [name] * len(tables))
        return self.array(name, ((length,) * len(tables),), np.dtype(dtype), self.x)


def _nothing(*awaited: Any) -> None:
    pass

"""Builds graphs. `Graph` names the steps of one in which each chunk gives a summary, and the summaries meet.

Tiles and points need only one layer of `Tasks`.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import dask.array
import numpy as np
from dask.base import is_dask_collection, tokenize
from dask.core import flatten
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import DataNode, List, Task, TaskRef

from ..._core.arrays import Array, DType, Shape
from ..._interop import library_of

Tasks = dict[Any, Any]
_FAN_IN = 8


def add_task(tasks: Tasks, key: Any, function: Callable[..., Any], *arguments: Any) -> TaskRef:
    tasks[key] = Task(key, function, *arguments)
    return TaskRef(key)


def add_data(tasks: Tasks, key: Any, value: Any) -> TaskRef:
    tasks[key] = DataNode(key, value)
    return TaskRef(key)


class Graph:
    """Tasks under a name that depends on every argument. Dask's collections among those are its sources."""

    def __init__(self, title: str, *arguments: Any) -> None:
        self._title, self._token = title, tokenize(*arguments)
        self._sources = [each for each in arguments if is_dask_collection(each)]
        self._tasks: Tasks = {}

    def _name(self, step: str) -> str:
        return f"{self._title}_{step}-{self._token}"

    def add(self, step: str, place: Shape, function: Callable[..., Any], *arguments: Any) -> TaskRef:
        return add_task(self._tasks, (self._name(step), *place), function, *arguments)

    def on_host(self, step: str, small: Any) -> TaskRef | None:
        """A small array, cut along its first axis at most, for tasks to get in NumPy."""
        if small is None:
            return None
        if is_dask_collection(small):
            return self.add(step, (0,), _joined, List(*map(TaskRef, flatten(small.__dask_keys__()))))
        return add_data(self._tasks, (self._name(step), 0), _joined([small]))  # a copy, as it may change

    def merged(self, step: str, parts: Sequence[Any], merge: Callable[..., Any], *arguments: Any) -> Any:
        """The root of a tree in which each task is `merge(some parts in order, *arguments)`."""
        for level in itertools.count():
            parts = [
                self.add(step, (level, first), merge, List(*parts[first : first + _FAN_IN]), *arguments)
                for first in range(0, max(len(parts), 1), _FAN_IN)
            ]
            if len(parts) == 1:
                break
        return parts[0]

    def array(self, step: str, chunks: Any, dtype: DType, like: Array | None) -> Array:
        """The tasks of a step as the chunks of an array, of the kind that `like` has, or else NumPy's."""
        meta = np.zeros_like(
            np.empty(0) if like is None else like._meta, dtype=dtype, shape=(0,) * len(chunks)
        )
        return dask.array.Array(self._layers(step), self._name(step), chunks, meta=meta)

    def delayed(self, function: Callable[..., Any], *arguments: Any) -> Delayed:
        key = self.add("result", (0,), function, *arguments).key
        return Delayed(key, self._layers("result"), layer=self._name("result"))

    def _layers(self, step: str) -> HighLevelGraph:
        """Each step is a layer, which may need the sources and the steps that were begun before it."""
        steps: dict[str, Tasks] = {}
        for key, task in self._tasks.items():
            steps.setdefault(key[0], {})[key] = task
        sources = HighLevelGraph.merge(*(each.__dask_graph__() for each in self._sources))
        layers, dependencies = dict(sources.layers), dict(sources.dependencies)
        earlier = {name for each in self._sources for name in each.__dask_layers__()}
        for name, tasks in steps.items():
            layers[name], dependencies[name], earlier = tasks, earlier, earlier | {name}
            if name == self._name(step):
                break
        return HighLevelGraph(layers, dependencies)


def when_known(function: Callable[..., Any], *arguments: Any) -> Delayed:
    graph = Graph(function.__name__.strip("_"), function, *arguments)
    known = (
        graph.on_host(f"argument{number}", each) if is_dask_collection(each) else each
        for number, each in enumerate(arguments)
    )
    return graph.delayed(function, *known)


def _joined(parts: list[Array]) -> Array:
    hosted = [np.array(library_of(part).to_numpy(part)) for part in parts]
    return hosted[0] if len(hosted) == 1 else np.concatenate(hosted)

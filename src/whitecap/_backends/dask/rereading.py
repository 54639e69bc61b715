"""A second pass over an array that does not keep the first one's chunks in memory."""

from typing import Any

from dask.core import flatten
from dask.task_spec import DataNode, GraphNode, Task, TaskRef

from ..._core.arrays import Array
from .graph import Tasks


def tasks_again(x: Array, name: str, gate: TaskRef) -> Tasks:
    """All that computes x, under another name and starting after `gate`; nothing if that cannot be done.

    Dask's own `bind` does not follow the references in `Task` objects.
    """
    chunks = list(flatten(x.__dask_keys__()))
    nodes = dict(x.__dask_optimize__(x.__dask_graph__(), chunks))
    is_persisted = any(key not in nodes or isinstance(nodes[key], DataNode) for key in chunks)
    # The tasks of a peer-to-peer rechunk find each other by a name of their own.
    if is_persisted or any(
        not isinstance(node, GraphNode) or "p2p" in str(key) for key, node in nodes.items()
    ):
        return {}
    renamed = {key: (name, "source", number) for number, key in enumerate(sorted(nodes, key=str))}
    renamed.update({key: (name, *key[1:]) for key in chunks})
    computed = {key for key, node in nodes.items() if not isinstance(node, DataNode)}
    tasks = {}
    for key, node in nodes.items():
        new = renamed[key]
        if key not in computed:
            tasks[new] = DataNode(new, node.value)
            continue
        tasks[new] = node.substitute(
            {old: renamed[old] for old in node.dependencies if old in nodes}, key=new
        )
        if computed.isdisjoint(node.dependencies):
            tasks[new] = Task(new, _after, gate, tasks[new])
    return tasks


def _after(gate: Any, value: Any) -> Any:
    return value

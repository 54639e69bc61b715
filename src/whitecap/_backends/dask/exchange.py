"""Lets any task send to any other, with receivers that are known only when the graph runs.

A task's result is its mail: for each receiver's number, a list of letters. Relays sort the mail in stages, so
that no task waits for more than a few others, and each stage has about as many tasks as there are senders.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from dask.task_spec import TaskRef

from ..._core.integers import ceil_div
from .graph import Tasks, add_task

Mail = dict[int, list[Any]]
FAN = 8


def exchanged(
    graph: Tasks, name: str, senders: Sequence[TaskRef], receivers: Sequence[int]
) -> Iterator[tuple[int, Sequence[TaskRef]]]:
    """Each of the ascending receivers, and the tasks whose mail holds all of its letters."""
    if len(senders) <= FAN:
        yield from ((receiver, senders) for receiver in receivers)
        return
    for district in _groups(receivers, ceil_div(len(receivers), FAN)):
        relays = [
            add_task(graph, (name, len(graph)), _relay, district[0], district[-1], *group)
            for group in _groups(senders, FAN)
        ]
        yield from exchanged(graph, name, relays, district)


def letters_for(receiver: int, mail: Sequence[Mail]) -> list[Any]:
    return [letter for each in mail for letter in each.get(receiver, ())]


def _groups(items: Sequence[Any], size: int) -> list[Sequence[Any]]:
    return [items[first : first + size] for first in range(0, len(items), max(size, 1))]


def _relay(first: int, last: int, *mail: Mail) -> Mail:
    receivers = {receiver for each in mail for receiver in each if first <= receiver <= last}
    return {receiver: letters_for(receiver, mail) for receiver in sorted(receivers)}

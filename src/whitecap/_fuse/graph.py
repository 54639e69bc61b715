"""Expressions whose leaves are scalars and loads from memory, and the stores that write them."""

import dataclasses
import functools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from .._core.arrays import DType, Shape
from .._core.cached import cached
from .forms import MOST_REMEMBERED, form, overlap


class Access(NamedTuple):
    """An element of a block for each point of a loop."""

    slot: int
    dtype: DType
    offset: int  # in bytes, as the steps are
    steps: Shape


@dataclasses.dataclass(frozen=True, eq=False)
class Node:
    op: str  # as in `Step`
    dtype: DType
    args: tuple["Node", ...]
    source: Any  # a load's `Access`, or a scalar's position in the tape

    @cached
    def nodes(self) -> dict["Node", None]:
        """All that it is made of, itself included, each after its arguments."""
        return {**nodes_of(self.args), self: None}

    @cached
    def loads(self) -> list[Access]:
        return [node.source for node in self.nodes if node.op == "load"]


def nodes_of(roots: Iterable[Node]) -> dict[Node, None]:
    found: dict[Node, None] = {}
    for root in roots:
        found.update(root.nodes)
    return found


class Graph:
    """Makes each distinct node once, so that a kernel computes common parts once."""

    def __init__(self) -> None:
        self._made = functools.cache(Node)

    def node(self, op: str, dtype: DType, *args: Node) -> Node:
        return self._made(op, dtype, args, None)

    def load(self, access: Access) -> Node:
        return self._made("load", access.dtype, (), access)

    def scalar(self, position: int, dtype: DType) -> Node:
        return self._made("scalar", dtype, (), position)

    def cast(self, node: Node, dtype: DType) -> Node:
        return node if node.dtype == dtype else self.node("cast", dtype, node)

    def substituted(self, root: Node, instead_of: Callable[[Access], Node]) -> Node:
        """The expression with another in place of each load."""
        new: dict[Node, Node] = {}
        for node in root.nodes:
            if node.op == "load":
                new[node] = instead_of(node.source)
            else:
                new[node] = self._made(node.op, node.dtype, tuple(new[arg] for arg in node.args), node.source)
        return new[root]


class Store(NamedTuple):
    """Writes a value at each point of a loop, or, if it is a reduction, for each row along `reduced`."""

    shape: Shape
    reduced: tuple[int, ...]
    target: Access
    value: Node

    def reshaped(self, graph: Graph, shape: Shape, axes: list[int | None]) -> "Store":
        """In a loop whose axes are these of its own, or new ones for None."""

        def moved(access: Access) -> Access:
            return access._replace(steps=tuple(0 if axis is None else access.steps[axis] for axis in axes))

        reduced = tuple(at for at, axis in enumerate(axes) if axis in self.reduced)
        value = graph.substituted(self.value, lambda access: graph.load(moved(access)))
        return Store(shape, reduced, moved(self.target), value)


def collide(first: Access, first_shape: Shape, second: Access, second_shape: Shape) -> bool:
    return first.slot == second.slot and _overlap(first, first_shape, second, second_shape)


@functools.lru_cache(MOST_REMEMBERED)
def _overlap(first: Access, first_shape: Shape, second: Access, second_shape: Shape) -> bool:
    return overlap(
        form(first.dtype, first_shape, first.steps, first.offset, False, False),
        form(second.dtype, second_shape, second.steps, second.offset, False, False),
    )

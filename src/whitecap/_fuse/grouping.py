"""Gathers stores into as few kernels as keep their meaning."""

import dataclasses
from collections.abc import Iterable

from .._core.arrays import Shape
from .._core.cached import cached
from . import tuning
from .graph import Access, Graph, Node, Store, collide, nodes_of
from .program import REDUCTIONS, Emitter, Loop, Program, Step


@dataclasses.dataclass(frozen=True)
class Group:
    """The stores of one kernel. All of them read memory as it was before the kernel."""

    shape: Shape
    reduced: tuple[int, ...]
    stores: dict[Access, Node]

    @cached
    def nodes(self) -> dict[Node, int]:
        """With the position of each in the program."""
        return {node: position for position, node in enumerate(nodes_of(self.stores.values()))}

    @cached
    def loads(self) -> list[Access]:
        return [node.source for node in self.nodes if node.op == "load"]

    @property
    def accesses(self) -> list[Access]:
        return [*self.loads, *self.stores]

    @cached
    def program(self) -> Program:
        position = self.nodes.__getitem__
        steps = tuple(Step(node.op, node.dtype, tuple(map(position, node.args))) for node in self.nodes)
        return Program(steps, tuple(map(position, self.stores.values())))

    @cached
    def loop(self) -> Loop:
        if not self.shape:
            return Loop((1,), ((0,),) * len(self.accesses))
        axes = [*self.kept, *self.reduced]
        strides = tuple(
            tuple(access.steps[axis] // access.dtype.itemsize for axis in axes) for access in self.accesses
        )
        return Loop(tuple(self.shape[axis] for axis in axes), strides, len(self.reduced))

    @property
    def kept(self) -> list[int]:
        return [axis for axis in range(len(self.shape)) if axis not in self.reduced]


def grouped(stores: Iterable[Store], graph: Graph, emitter: Emitter, live: Iterable[int]) -> list[Group]:
    """Kernels in the order to run them, without the stores that neither a later one nor the caller needs."""
    groups: list[Group] = []
    for store in stores:
        for at in reversed(range(len(groups))[-tuning.KERNELS_SEARCHED :]):
            larger = _joined(groups[at], store, graph)
            if larger and _is_one_kernel(larger, emitter):
                groups[at] = larger
                break
            if _must_follow(groups[at], store) or len(groups) - at == tuning.KERNELS_SEARCHED:
                groups.append(_alone(store))
                break
        else:
            groups.append(_alone(store))
    return _pruned(groups, set(live))


def _alone(store: Store) -> Group:
    return Group(store.shape, store.reduced, {store.target: store.value})


def _must_follow(group: Group, store: Store) -> bool:
    reads = ((ours, theirs) for ours in store.value.loads for theirs in group.stores)
    writes = ((store.target, theirs) for theirs in group.accesses)
    return any(collide(ours, store.shape, theirs, group.shape) for ours, theirs in (*reads, *writes))


def _joined(group: Group, store: Store, graph: Graph) -> Group | None:
    """The group with one more store, which takes what the others write straight from their registers."""
    if store.shape != group.shape:
        kept = group.kept
        if store.reduced or store.shape != tuple(group.shape[axis] for axis in kept):
            return None
        axes = [kept.index(axis) if axis in kept else None for axis in range(len(group.shape))]
        store = store.reshaped(graph, group.shape, axes)._replace(reduced=group.reduced)
    if store.reduced and group.reduced and store.reduced != group.reduced:
        return None
    slots = {access.slot for access in group.accesses}
    if bool(store.reduced) != bool(group.reduced) and slots.isdisjoint(a.slot for a in store.value.loads):
        return None  # it would gain nothing from a reduction's slower loop
    for ours in (*store.value.loads, store.target):
        if any(ours != theirs and collide(ours, group.shape, theirs, group.shape) for theirs in group.stores):
            return None
    value = graph.substituted(store.value, lambda access: group.stores.get(access) or graph.load(access))
    return Group(group.shape, group.reduced or store.reduced, {**group.stores, store.target: value})


def _is_one_kernel(group: Group, emitter: Emitter) -> bool:
    if len(group.nodes) > tuning.MOST_STEPS or len(group.accesses) > tuning.MOST_ARRAYS:
        return False
    for target in group.stores:
        for load in group.loads:
            if (group.reduced or load != target) and collide(load, group.shape, target, group.shape):
                return False
    if not group.reduced:
        return True
    per_row = dict(zip(group.nodes, group.program.per_row(), strict=True))
    for target, value in group.stores.items():
        if per_row[value] == any(target.steps[axis] for axis in group.reduced):
            return False
    uses_reduction: dict[Node, bool] = {}
    for node in group.nodes:
        uses_reduction[node] = node.op in REDUCTIONS or any(uses_reduction[arg] for arg in node.args)
        if node.op in REDUCTIONS and per_row[node.args[0]] and uses_reduction[node.args[0]]:
            return False
    revisits = any(uses_reduction[node] and not per_row[node] for node in group.nodes)
    return not revisits or emitter.revisits_rows(group.loop)


def _pruned(groups: list[Group], needed: set[int]) -> list[Group]:
    kept = []
    for group in reversed(groups):
        if stores := {target: value for target, value in group.stores.items() if target.slot in needed}:
            reduces = any(node.op in REDUCTIONS for node in nodes_of(stores.values()))
            kept.append(Group(group.shape, group.reduced if reduces else (), stores))
            needed.update(access.slot for access in kept[-1].loads)
    return kept[::-1]

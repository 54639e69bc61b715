"""Turns a tape into stores, in an order that gives NumPy's answer.

A new block is only an expression until it must be in memory, and a view of it is the same expression of views
of its loads. Storing too much is cheap, since `grouping` drops what a kernel can pass on in its registers.
"""

from collections.abc import Sequence

from .._core.arrays import Shape, real_dtype, resized
from . import tuning
from .forms import Form, composed, corners, dense
from .graph import Access, Graph, Node, Store, collide
from .program import REDUCTIONS
from .rules import Entry, Rule


class Planner:
    def __init__(self, tape: Sequence[Entry], live: Sequence[int]) -> None:
        """`live` has the slots whose values are needed after the tape."""
        self.graph = Graph()
        self.stores: list[Store] = []
        self.forms: list[Form | None] = [entry[0].result for entry in tape]  # scratch blocks follow
        self._pending: dict[int, Node] = {}
        self._last_use, self._readers = _uses(tape)
        self._last_use.update(dict.fromkeys(live, len(tape)))
        for self._now, (rule, *operands) in enumerate(tape):
            if rule.op == "assign":
                self._assign(rule, *operands)
            elif rule.op in REDUCTIONS:
                self._reduce(rule, *operands)
            elif rule.operands:
                self._define(self._now, self._elementwise(rule, operands))
            self._forget_unused()
        for slot in list(self._pending):
            self._settle(slot)

    def _form(self, slot: int) -> Form:
        found = self.forms[slot]
        assert found is not None
        return found

    def _forget_unused(self) -> None:
        for slot in [slot for slot in self._pending if self._last_use.get(slot, 0) <= self._now]:
            del self._pending[slot]

    def _operand(self, rule: Rule, position: int, number: int) -> Node:
        view, dtype = rule.operands[position], rule.dtypes[position]
        if view is None:
            return self.graph.scalar(number, dtype)
        return self.graph.cast(self._read(number, view), dtype)

    def _elementwise(self, rule: Rule, operands: list[int]) -> Node:
        assert rule.result is not None
        while True:
            args = [self._operand(rule, position, number) for position, number in enumerate(operands)]
            node = args[0] if rule.op == "cast" else self.graph.node(rule.op, rule.result.dtype, *args)
            if len(node.nodes) <= tuning.MOST_INLINED_STEPS and len(node.loads) <= tuning.MOST_INLINED_LOADS:
                return node
            slots = [slot for slot, view in zip(operands, rule.operands, strict=True) if view]
            self._settle(max(self._pending.keys() & slots, key=lambda slot: len(self._pending[slot].nodes)))

    def _define(self, slot: int, value: Node) -> None:
        self._pending[slot] = value
        views = self._readers[self._now]
        costs = [_cost(node) for node in value.nodes]
        is_repeated = any(view.is_broadcast for view in views)
        if (len({(view.offset, view.steps) for view in views}) - 1) * sum(costs) > tuning.STORE_COST or (
            is_repeated and sum(costs) > tuning.BROADCAST_COST and not self._is_of_reductions(value)
        ):
            self._settle(slot)

    def _is_of_reductions(self, value: Node) -> bool:
        """Then the kernel that reduces a row can compute it once for that row."""
        reductions = {store.target.slot for store in self.stores if store.reduced}
        return reductions.issuperset(access.slot for access in value.loads)

    def _read(self, slot: int, view: Form) -> Node:
        if slot in self._pending:
            if seen := self._seen_through(self._pending[slot], self._form(slot), view):
                return seen
            self._settle(slot)
        return self.graph.load(_access(slot, view))

    def _seen_through(self, value: Node, whole: Form, view: Form) -> Node | None:
        size = whole.dtype.itemsize
        if view.is_same_view(whole):
            return value
        if any(step % size for step in view.steps):
            return None
        if view.dtype != whole.dtype or view.offset % size:
            if view.dtype != real_dtype(whole.dtype) or view.offset % view.dtype.itemsize:
                return None
            value = self.graph.node("imag" if view.offset % size else "real", view.dtype, value)
        loads = {}
        for access in value.loads:
            if not (found := composed(view, whole, access.steps)):
                return None
            loads[access] = self.graph.load(access._replace(offset=access.offset + found[0], steps=found[1]))
        return self.graph.substituted(value, loads.__getitem__)

    def _reduce(self, rule: Rule, slot: int) -> None:
        source, result = rule.operands[0], self._form(self._now)
        assert source is not None
        if all(source.shape[axis] == 1 for axis in rule.axes):
            self._pending[self._now] = self._only_element(rule, slot, source, result)
            return
        keeps_axes, kept = len(result.shape) == len(source.shape), iter(result.steps)
        axes = range(len(source.shape))
        steps = tuple(next(kept) if keeps_axes or axis not in rule.axes else 0 for axis in axes)
        value = self.graph.node(rule.op, result.dtype, self._operand(rule, 0, slot))
        self._store(source.shape, Access(self._now, result.dtype, 0, steps), value, rule.axes)

    def _only_element(self, rule: Rule, slot: int, source: Form, result: Form) -> Node:
        steps = [step for axis, step in enumerate(source.steps) if axis not in rule.axes]
        is_squeezed = len(result.shape) < len(source.shape)
        view = source.viewed(result.shape, tuple(steps)) if is_squeezed else source
        return self.graph.cast(self._read(slot, view), result.dtype)

    def _assign(self, rule: Rule, slot: int, source: int) -> None:
        view = rule.operands[0]
        assert view is not None
        value, target = self._operand(rule, 1, source), _access(slot, view)
        if slot in self._pending:
            if view.is_same_view(self._form(slot)):
                self._define(slot, value)
                return
            self._settle_around(slot, view)
        self._forget_unused()
        for other, old in list(self._pending.items()):
            if any(collide(access, self._form(other).shape, target, view.shape) for access in old.loads):
                self._settle(other)
        if any(each != target and collide(each, view.shape, target, view.shape) for each in value.loads):
            # Elements would be overwritten before their neighbours have read them.
            self.forms.append(dense(view.dtype, view.shape, view.order))
            scratch = _access(len(self.forms) - 1, self._form(-1))
            self._store(view.shape, scratch, value)
            value = self.graph.load(scratch)
        self._store(view.shape, target, value)

    def _settle(self, slot: int) -> None:
        whole = self._form(slot)
        self._store(whole.shape, _access(slot, whole), self._pending.pop(slot))

    def _settle_around(self, slot: int, hole: Form) -> None:
        """Stores a block, but for a part that is about to be overwritten."""
        whole = self._form(slot)
        box = corners(hole, whole)
        if box is None:
            self._settle(slot)
            return
        rest, slabs = whole, []
        for axis in whole.order:
            start, stop, stride = box[axis].start, box[axis].stop, whole.strides[axis]
            for first, length in ((0, start), (stop, whole.shape[axis] - stop)):
                if length:
                    slabs.append(
                        rest.viewed(resized(rest.shape, axis, length), whole.strides, first * stride)
                    )
            rest = rest.viewed(resized(rest.shape, axis, stop - start), whole.strides, start * stride)
        for slab in slabs:
            self._store(slab.shape, _access(slot, slab), self._read(slot, slab))
        self._pending.pop(slot, None)

    def _store(self, shape: Shape, target: Access, value: Node, reduced: tuple[int, ...] = ()) -> None:
        """Without axes of length one, so that stores which differ only in those can share a kernel."""
        axes: list[int | None] = [axis for axis, length in enumerate(shape) if length > 1]
        squeezed = tuple(length for length in shape if length > 1)
        self.stores.append(Store(shape, reduced, target, value).reshaped(self.graph, squeezed, axes))


def _access(slot: int, view: Form) -> Access:
    return Access(slot, view.dtype, view.offset, view.steps)


def _cost(node: Node) -> int:
    return 0 if node.op == "scalar" else 1 if node.op in tuning.CHEAP_OPS else tuning.COSTLY_STEP


def _uses(tape: Sequence[Entry]) -> tuple[dict[int, int], list[list[Form]]]:
    """When each slot is last used; and for each entry, the views through which its value is read later."""
    last_use: dict[int, int] = {}
    readers: list[list[Form]] = [[] for _ in tape]
    writer = list(range(len(tape)))
    for now, (rule, *operands) in enumerate(tape):
        is_assignment = rule.op == "assign"
        for position, (slot, view) in enumerate(zip(operands, rule.operands, strict=True)):
            if view:
                last_use[slot] = now
                if position or not is_assignment:
                    readers[writer[slot]].append(view)
        if is_assignment:
            writer[operands[0]] = now
    return last_use, readers

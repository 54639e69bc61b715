"""What `explain` shows: each kernel as formulas, and each break with its place in the caller's code."""

import collections
import contextlib
import copy
import inspect
import itertools
import weakref
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

from .._interop import library_of, streams
from .._interop.exchange.conversion import mapped_over
from .arguments import Arguments
from .graph import Access, Node
from .grouping import Group
from .plan import Plan
from .program import REDUCTIONS
from .trace import Block, Trace, Traced

_OPERATORS = {
    "add": "+", "subtract": "-", "multiply": "*", "divide": "/", "floor_divide": "//", "remainder": "%",
    "power": "**", "less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">=", "equal": "==",
    "not_equal": "!=", "bitwise_and": "&", "bitwise_or": "|", "bitwise_xor": "^", "left_shift": "<<",
    "right_shift": ">>",
}  # fmt: skip
_LONGEST_PART = 60  # in characters; a longer one gets a line of its own
_MOST_SHOWN = 40  # kernels and breaks


class Explanation(str):
    """Text. `source` has the code that was generated for its kernels."""

    source: str

    def __repr__(self) -> str:
        return str(self)


def copied(tree: Any) -> Any:
    """Arguments that a trial may change. What cannot be copied, such as an open file, is passed itself."""
    memo: dict[int, Any] = {}
    arguments = Arguments([tree])
    with arguments.setting() or contextlib.nullcontext():
        for given, array, *_ in arguments.arrays.values():
            library = library_of(array)
            if library.backend == "dask":  # its chunks are fused as NumPy's or CuPy's arrays are
                raise TypeError("explain runs the function; pass it one chunk, such as x.blocks[0].compute()")
            memo[id(given)] = (
                copy.copy(array)
                if isinstance(array, np.ndarray)
                else library.copy(library.accept(array, "x"))
            )
            if library.backend == "cuda" and not isinstance(array, np.ndarray):
                streams.wait_for_all(array.data.device_id)  # the trial may run in another stream

    def leaf(x: Any) -> Any:
        try:
            return copy.deepcopy(x, memo)
        except Exception:  # objects refuse in many ways
            return x

    return mapped_over(tree, leaf)


class Recorder:
    """The `Observer` of a trial call."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._names: weakref.WeakKeyDictionary[Block, str] = weakref.WeakKeyDictionary()
        self._numbers = itertools.count(1)
        self._events: list[str] = []
        self._sources: list[str] = []
        self._kernels = self._breaks = 0

    def began(self, trace: Trace, args: Any, kwargs: dict[str, Any]) -> None:
        try:
            parameters = inspect.signature(self._function).parameters.values()
        except ValueError:  # a ufunc, or another function written in C
            return
        names = (each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD)
        for name, x in (*zip(names, args, strict=False), *kwargs.items()):
            if isinstance(x, Traced):
                self._names.setdefault(x._block, name)

    def ran(self, plan: Plan, blocks: dict[int, Block], scalars: list[Any]) -> None:
        known = {slot: self._names[block] for slot, block in blocks.items() if block in self._names}
        names = collections.defaultdict(lambda: f"t{next(self._numbers)}", known)
        for group in plan.groups:
            self._kernels += 1
            heading = f"kernel {self._kernels} on {plan.place.name}, {_extent(group)}"
            self._events.append("\n    ".join([heading, *_formulas(group, names, scalars)]))
            self._sources.append(plan.place.emitter.source(group.program, group.loop))
        self._names.update({block: names[slot] for slot, block in blocks.items() if slot in names})

    def broke(self, reason: str, frame: FrameType) -> None:
        self._breaks += 1
        self._events.append(f"break at {frame.f_code.co_filename}:{frame.f_lineno}: {reason}")

    def explanation(self) -> Explanation:
        name = getattr(self._function, "__name__", "the function")
        lines = [f"{name}: {_counted(self._kernels, 'kernel')}, {_counted(self._breaks, 'break')}"]
        lines += self._events[:_MOST_SHOWN]
        if len(self._events) > _MOST_SHOWN:
            lines.append(f"and {len(self._events) - _MOST_SHOWN} more")
        text = Explanation("\n".join(lines))
        text.source = "\n".join(dict.fromkeys(self._sources))
        return text


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _extent(group: Group) -> str:
    loop = group.loop
    split = len(loop.shape) - loop.reduced
    outer, row = (
        " x ".join(map(str, lengths)) or "1" for lengths in (loop.shape[:split], loop.shape[split:])
    )
    return f"over {outer} rows of {row}" if loop.reduced else f"over {outer}"


def _formulas(group: Group, names: dict[int, str], scalars: list[Any]) -> list[str]:
    uses = collections.Counter([*(arg for node in group.nodes for arg in node.args), *group.stores.values()])
    lines: list[str] = []
    texts: dict[Node, str] = {}
    bracketed: dict[Node, str] = {}

    def element(access: Access) -> str:
        offset = access.offset // access.dtype.itemsize
        return names[access.slot] + (f"[{offset:+}]" if offset else "")

    for node in group.nodes:
        if node.op == "load":
            text = element(node.source)
        elif node.op == "scalar":
            text = str(scalars[node.source])
        elif node.op in _OPERATORS:
            text = f" {_OPERATORS[node.op]} ".join(bracketed[arg] for arg in node.args)
        else:
            name = node.dtype if node.op == "cast" else node.op
            text = f"{name}({', '.join(texts[arg] for arg in node.args)})"
        is_shared = uses[node] > 1 or len(text) > _LONGEST_PART or node.op in REDUCTIONS
        if node.args and is_shared and (uses[node] > 1 or node not in group.stores.values()):
            lines.append(f"v{len(lines) + 1} = {text}")
            texts[node] = bracketed[node] = f"v{len(lines)}"
        else:
            texts[node], bracketed[node] = text, f"({text})" if node.op in _OPERATORS else text
    return lines + [
        f"{element(target)}: {target.dtype} = {texts[value]}" for target, value in group.stores.items()
    ]

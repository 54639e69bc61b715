"""Skips the tracing of a call that is certain to be traced as the one before it was.

That needs plain code, arrays of the same forms, and the very same immutable objects for all else.
"""

import math
from collections.abc import Iterable
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from .arguments import PLAIN_TYPES, Argument
from .containers import are_same
from .forms import Form
from .lazy import FUNCTIONS
from .place import Place
from .plan import Plan
from .reads import is_plain, named_values
from .rules import SCALAR_TYPES, is_standard
from .trace import Block, Trace, Traced

_PURE = (*FUNCTIONS, *SCALAR_TYPES, *filter(callable, vars(math).values()), abs, len, max, min, range, round)
_PURE_IDS = frozenset(map(id, _PURE))


def circumstances(
    function: Any, place: Place, arrays: dict[int, Argument], args: Any, kwargs: dict[str, Any]
) -> list[Any] | None:
    """All that decides a function's trace, to compare by identity; None if some of it can change."""
    if not is_plain(function):
        return None
    forms: list[Form | None] = []
    others = [*named_values(function), function.__defaults__, *(function.__kwdefaults__ or {}).values()]
    for value in (*args, *kwargs.values()):
        if (argument := arrays.get(id(value))) is None:
            forms.append(None)
            others.append(value)
        elif place.holds(argument.array) and (form := place.suitable_form(argument.array)):
            forms.append(form)
        else:
            return None
    are_distinct = len(forms) - forms.count(None) == len(arrays)
    is_settled = are_distinct and _are_constant(others)
    return [*forms, function.__code__, *kwargs, place, *others] if is_settled else None


def _are_constant(values: Iterable[Any]) -> bool:
    for value in values:
        if type(value) in PLAIN_TYPES or id(value) in _PURE_IDS:
            continue
        if type(value) is np.ufunc:
            if not is_standard(value):
                return False
        elif type(value) is not tuple or not _are_constant(value):
            return False
    return True


class Replay(NamedTuple):
    plan: Plan
    scalars: list[Any]
    inputs: list[tuple[int, int]]  # a slot, and its position among the array arguments
    results: list[tuple[int, Form]]
    is_tuple: bool

    def __call__(self, arguments: dict[int, Argument]) -> Any:
        given = list(arguments.values())
        arrays = {slot: given[position].array for slot, position in self.inputs}
        self.plan.run(arrays, self.scalars)
        results = [self.plan.place.shown(arrays[slot], form) for slot, form in self.results]
        return tuple(results) if self.is_tuple else results[0]


class Witness:
    """Watches one trace, to learn whether its kernels are all that it does."""

    def __init__(self) -> None:
        self._tapes: list[tuple[Plan, dict[Block, int], list[Any]]] = []
        self._is_broken = False

    def began(self, trace: Trace, args: Any, kwargs: dict[str, Any]) -> None:
        self._trace, self._arguments = trace, trace.arguments

    def ran(self, plan: Plan, blocks: dict[int, Block], scalars: list[Any]) -> None:
        self._tapes.append((plan, {block: slot for slot, block in blocks.items()}, scalars))

    def broke(self, reason: str, frame: FrameType) -> None:
        self._is_broken = True

    def replay(self, result: Any) -> Replay | None:
        if self._is_broken or self._trace.has_peeked or len(self._tapes) != 1:
            return None
        (plan, slots, scalars), arguments = self._tapes[0], self._arguments
        results = result if type(result) is tuple else (result,)
        blocks = {each._block for each in results if isinstance(each, Traced)}.difference(arguments)
        inputs = [(slots[block], position) for position, block in enumerate(arguments) if block in slots]
        if (
            len(blocks) < len(results)
            or len(inputs) < len(plan.given)
            or any(x.is_written for x in arguments)
        ):
            return None
        places = [(slots[each._block], each._form) for each in results]
        return Replay(plan, scalars, inputs, places, results is result)


class Latest(NamedTuple):
    """A function's latest call. It is watched only once it has come twice, since watching takes time."""

    circumstances: list[Any]
    was_watched: bool = False
    replay: Replay | None = None

    def is_like(self, other: list[Any]) -> bool:
        return are_same(other, self.circumstances)

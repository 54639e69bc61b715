"""What each reduction keeps while it goes along a row."""

import math
from typing import Protocol

import numpy as np

from ..._core.arrays import DType
from .assembly import Function
from .casts import cast, held_as
from .lanes import BOOL, DOUBLE, WORD, Lanes, Parts, Value, constant, parts_of, value_of, where, where_parts
from .operations import ufunc


class Reduction(Protocol):
    initial: tuple[tuple[float, DType], ...]  # the parts of a state before any element
    needs_order: bool  # whether each state must meet its elements in C order
    merges: bool  # whether several states may share a row

    def add(self, state: Parts, value: Value, position: Lanes) -> Parts: ...

    def merge(self, state: Parts, other: Parts) -> Parts: ...

    def finish(self, state: Parts) -> Value: ...


def reduction_of(op: str, dtype: DType) -> Reduction:
    """For elements of this dtype."""
    if op == "sum" and dtype.kind in "fc":
        return _FloatSum(dtype)
    if op in ("sum", "prod") or (op in ("max", "min") and dtype.kind != "c"):
        return _Repeated(op, dtype)
    return _Located(op, dtype)


def started(reduction: Reduction, code: Function, count: int) -> Parts:
    return tuple(constant(code, number, dtype, count) for number, dtype in reduction.initial)


def folded(reduction: Reduction, state: Parts) -> Parts:
    """The states of all lanes, merged into one."""
    while (count := state[0].count) > 1:
        halves = range(count // 2), range(count // 2, count)
        state = reduction.merge(*(tuple(part.picked(lanes) for part in state) for lanes in halves))
    return state


def _worst(op: str, dtype: DType) -> float:
    if dtype.kind in "fc":
        least, most = -math.inf, math.inf
    else:
        least, most = (0, 1) if dtype == BOOL else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return least if op.endswith("max") else most


class _Repeated:
    """One ufunc, again and again. Floats are multiplied in order: a share of a row might overflow alone."""

    def __init__(self, op: str, dtype: DType) -> None:
        self._ufunc = {"sum": "add", "prod": "multiply", "max": "maximum", "min": "minimum"}[op]
        self._dtype = dtype
        first = {"sum": 0, "prod": 1}.get(op, _worst(op, dtype))
        self.initial = tuple(
            (part, held_as(dtype)) for part in ((first, 0) if dtype.kind == "c" else (first,))
        )
        self.needs_order = op == "prod" and dtype.kind in "fc"
        self.merges = not self.needs_order

    def add(self, state: Parts, value: Value, position: Lanes) -> Parts:
        return self.merge(state, parts_of(value))

    def merge(self, state: Parts, other: Parts) -> Parts:
        return parts_of(ufunc(self._ufunc, value_of(state), value_of(other)))

    def finish(self, state: Parts) -> Value:
        return cast(value_of(state), self._dtype)


class _FloatSum:
    """In doubles; and for doubles, with the sum of the rounding errors. Both beat summing in pairs."""

    needs_order, merges = False, True

    def __init__(self, dtype: DType) -> None:
        self._dtype, self._width = dtype, 2 if dtype.kind == "c" else 1
        self._compensates = held_as(dtype) == DOUBLE
        self.initial: tuple[tuple[float, DType], ...] = ((0, DOUBLE),) * self._width * (1 + self._compensates)

    def add(self, state: Parts, value: Value, position: Lanes) -> Parts:
        return self._plus(state, tuple(part.to(DOUBLE) for part in parts_of(value)))

    def merge(self, state: Parts, other: Parts) -> Parts:
        width = self._width
        errors = (own + theirs for own, theirs in zip(state[width:], other[width:], strict=True))
        return self._plus((*state[:width], *errors), other[:width])

    def finish(self, state: Parts) -> Value:
        totals = list(state[: self._width])
        for index, error in enumerate(state[self._width :]):  # an infinite sum has NaN for its error
            totals[index] = where(error.is_nan(), totals[index], totals[index] + error)
        return cast(value_of(totals), self._dtype)

    def _plus(self, state: Parts, terms: Parts) -> Parts:
        totals = [state[index] + term for index, term in enumerate(terms)]
        errors = []
        for index, error in enumerate(state[self._width :]):
            taken = totals[index] - state[index]
            errors.append(error + ((state[index] - (totals[index] - taken)) + (terms[index] - taken)))
        return (*totals, *errors)


class _Located:
    """The first NaN, or else the first extreme, and its position. If none beats the start, that is zero."""

    needs_order, merges = True, True

    def __init__(self, op: str, dtype: DType) -> None:
        self._within = "less_equal" if op.endswith("max") else "greater_equal"
        self._gives_position = op.startswith("arg")
        worst = _worst(op, dtype), held_as(dtype)
        self.initial: tuple[tuple[float, DType], ...] = (*(worst,) * (1 + (dtype.kind == "c")), (0, WORD))

    def add(self, state: Parts, value: Value, position: Lanes) -> Parts:
        other = (*parts_of(value), position)
        return where_parts(self._beats(other, state), other, state)

    def merge(self, state: Parts, other: Parts) -> Parts:
        wins = self._beats(other, state) | (~self._beats(state, other) & (other[-1] < state[-1]))
        return where_parts(wins, other, state)

    def finish(self, state: Parts) -> Value:
        return state[-1] if self._gives_position else value_of(state[:-1])

    def _beats(self, state: Parts, other: Parts) -> Lanes:
        own, theirs = value_of(state[:-1]), value_of(other[:-1])
        (is_within,), (faces_nan,) = map(parts_of, (ufunc(self._within, own, theirs), ufunc("isnan", theirs)))
        return ~(is_within | faces_nan)

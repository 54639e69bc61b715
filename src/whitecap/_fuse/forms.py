"""Where an array's elements lie in a block of memory, and the arithmetic of views."""

import dataclasses
import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.arrays import DType, Shape
from .._core.cached import cached
from .program import DTYPES

MOST_REMEMBERED = 4096  # by each cache of forms and rules
_OVERLAP_WORK = 1000  # beyond which NumPy stops proving that two views interleave


@dataclasses.dataclass(frozen=True, eq=False)
class Form:
    """All of an array but its values. Made by `form`, so that equal ones are one object, quick to hash."""

    dtype: DType
    shape: Shape
    strides: Shape  # in bytes
    offset: int  # in bytes, from the block's first element
    is_writable: bool
    is_scalar: bool  # NumPy would give an immutable scalar, not an array without axes

    @cached
    def size(self) -> int:
        return math.prod(self.shape)

    @cached
    def steps(self) -> Shape:
        """The strides, with zero for each that no step takes."""
        return tuple(stride * (length > 1) for stride, length in zip(self.strides, self.shape, strict=True))

    @cached
    def suits_kernels(self) -> bool:
        return self.dtype in DTYPES and math.gcd(self.offset, *self.steps) % self.dtype.itemsize == 0

    @cached
    def is_broadcast(self) -> bool:
        return any(length > 1 and not stride for stride, length in zip(self.strides, self.shape, strict=True))

    @cached
    def may_repeat(self) -> bool:
        """Whether two of its elements may share memory."""
        reach = self.dtype.itemsize
        for stride, length in sorted(zip(map(abs, self.strides), self.shape, strict=True)):
            if length > 1 and stride < reach:
                return True
            reach += stride * (length - 1)
        return False

    @cached
    def order(self) -> Shape:
        """The axes, from the one that varies most slowly in memory."""
        return memory_order([self.steps])

    def is_same_view(self, other: "Form") -> bool:
        ours, theirs = ((each.dtype, each.shape, each.steps, each.offset) for each in (self, other))
        return ours == theirs

    def viewed(self, shape: Shape, strides: Shape, shift: int = 0) -> "Form":
        return form(self.dtype, shape, strides, self.offset + shift, self.is_writable, False)

    def stretched(self, shape: Shape) -> "Form":
        """Broadcast to a shape that is known to allow it."""
        return self.viewed(shape, (0,) * (len(shape) - len(self.shape)) + self.steps)


form = functools.lru_cache(MOST_REMEMBERED)(Form)


def dense(dtype: DType, shape: Shape, order: Sequence[int] | None = None, is_scalar: bool = False) -> Form:
    """The form of a new array, in C order by default."""
    strides, stride = [0] * len(shape), dtype.itemsize
    for axis in reversed(range(len(shape)) if order is None else order):
        strides[axis], stride = stride, stride * max(shape[axis], 1)
    return form(dtype, shape, tuple(strides), 0, not is_scalar, is_scalar)


def memory_order(operands: Sequence[Shape]) -> Shape:
    """NumPy's order "K" for operands with these steps: theirs where they agree, and otherwise C's.

    It decides whether a later `reshape` is a view, so it is part of the answer.
    """
    order: list[int] = []
    for axis in reversed(range(len(operands[0]))):
        position = 0
        for at, other in enumerate(order):
            votes = [abs(each[axis]) < abs(each[other]) for each in operands if each[axis] and each[other]]
            if not all(votes):
                break
            if votes:
                position = at + 1
        order.insert(position, axis)
    return tuple(order)


def corners(view: Form, whole: Form) -> list[range] | None:
    """For each axis of the dense `whole`, the indices that a view covers, if it is a solid box."""
    axes = [axis for axis in whole.order if whole.shape[axis] > 1]
    reach = _reach(view, [(whole.shape[axis], whole.strides[axis]) for axis in axes])
    if reach is None or view.dtype != whole.dtype or math.prod(map(len, reach)) != view.size:
        return None
    found = dict(zip(axes, reach, strict=True))
    return [found.get(axis, range(1)) for axis in range(len(whole.shape))]


def composed(view: Form, whole: Form, steps: Shape) -> tuple[int, Shape] | None:
    """The same view of another array that has the shape of the dense `whole`, and these steps.

    Gives its offset from that array's first element and its steps, or None if no strides describe it.
    """
    axes: list[tuple[int, int, int]] = []
    for axis in whole.order:
        length, ours, theirs = whole.shape[axis], whole.strides[axis], steps[axis]
        if length > 1:
            if axes and axes[-1][2] == theirs * length:  # both arrays run on from one row to the next
                length *= axes.pop()[0]
            axes.append((length, ours, theirs))
    ours_only = [axis[:2] for axis in axes]
    if _reach(view, ours_only) is None:
        return None

    def moved(offset: int) -> int:
        return sum(index * axis[2] for index, axis in zip(_indices(offset, ours_only), axes, strict=True))

    first = moved(view.offset)
    return first, tuple(moved(view.offset + step) - first for step in view.steps)


def _indices(offset: int, axes: list[tuple[int, int]]) -> list[int]:
    indices = []
    for _, stride in axes:
        index, offset = divmod(offset, stride)
        indices.append(index)
    return indices


def _reach(view: Form, axes: list[tuple[int, int]]) -> list[range] | None:
    """The indices that a view spans along axes of a length and a stride; None if it wraps around one."""
    first = _indices(view.offset, axes)
    low, high = list(first), list(first)
    for length, step in zip(view.shape, view.steps, strict=True):
        for axis, index in enumerate(_indices(view.offset + step, axes)):
            travel = (index - first[axis]) * (length - 1)
            (low if travel < 0 else high)[axis] += travel
    if any(least < 0 or most >= axis[0] for least, most, axis in zip(low, high, axes, strict=True)):
        return None
    return [range(least, most + 1) for least, most in zip(low, high, strict=True)]


class _Memory:
    def __init__(self, view: Form, address: int, owner: Any) -> None:
        self._owner = owner
        self.__array_interface__ = {
            "data": (address + view.offset, not view.is_writable),
            "shape": view.shape,
            "strides": view.strides,
            "typestr": view.dtype.str,
            "version": 3,
        }


def array_at(address: int, view: Form, owner: Any = None) -> NDArray[Any]:
    """A view of the block at an address. If that is no host memory, it serves only to ask about layout."""
    return np.asarray(_Memory(view, address, owner))


def overlap(first: Form, second: Form, distance: int = 0) -> bool:
    """Whether two views may share a byte, if the second one's block starts `distance` bytes later."""
    anywhere = 1 << 56
    arrays = array_at(anywhere, first), array_at(anywhere + distance, second)
    return bool(np.may_share_memory(*arrays, max_work=_OVERLAP_WORK))  # type: ignore[arg-type]

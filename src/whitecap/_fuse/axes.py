"""The fewest axes that visit a loop's elements, in the order that suits memory."""

from collections.abc import Iterable
from typing import NamedTuple

from .program import Loop


class Axis(NamedTuple):
    length: int
    strides: tuple[int, ...]  # one for each array


def merged_axes(loop: Loop) -> tuple[tuple[Axis, ...], tuple[Axis, ...]]:
    """The outer axes, those with the shortest strides last, and the reduced ones, still in C order.

    Axes of length one are gone, so either group may be empty. Each array keeps its first element.
    """
    axes = [
        Axis(length, tuple(strides[index] for strides in loop.strides))
        for index, length in enumerate(loop.shape)
    ]
    split = len(axes) - loop.reduced
    return _merged(_by_stride(axes[:split])), _merged(axes[split:])


def _by_stride(axes: Iterable[Axis]) -> list[Axis]:
    """An insertion sort, since broadcasting leaves some pairs of axes in no order."""
    ordered: list[Axis] = []
    for axis in axes:
        if axis.length == 1:
            continue
        place = len(ordered)
        for index in reversed(range(place)):
            votes = _votes_for_outside(axis, ordered[index])
            if votes < 0:
                break
            if votes > 0:
                place = index
        ordered.insert(place, axis)
    return ordered


def _votes_for_outside(axis: Axis, other: Axis) -> int:
    """Each array that moves along both axes has a vote, and the last, an output, settles a tie."""
    votes = [
        (abs(here) > abs(there)) - (abs(here) < abs(there))
        for here, there in zip(axis.strides, other.strides, strict=True)
        if here and there
    ]
    return (sum(votes) or votes[-1]) if votes else 0


def _merged(axes: Iterable[Axis]) -> tuple[Axis, ...]:
    merged: list[Axis] = []
    for axis in axes:
        if axis.length == 1:
            continue
        if merged and merged[-1].strides == tuple(stride * axis.length for stride in axis.strides):
            merged[-1] = Axis(merged[-1].length * axis.length, axis.strides)
        else:
            merged.append(axis)
    return tuple(merged)

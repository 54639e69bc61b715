"""Loops of the generated code over a range of the elements of several axes, in C order."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from .control import Variables, counting
from .lanes import Lanes


class Extent(NamedTuple):
    """An `Axis`, as the kernel reads it."""

    length: Lanes
    strides: list[Lanes]


class Place(NamedTuple):
    position: Lanes
    addresses: list[Lanes]


def _moved(addresses: Sequence[Lanes], axis: Extent, steps: Lanes) -> list[Lanes]:
    return [address + steps * stride for address, stride in zip(addresses, axis.strides, strict=True)]


@contextmanager
def runs(
    axes: Sequence[Extent], origin: Sequence[Lanes], first: Lanes, stop: Lanes
) -> Iterator[tuple[Place, Lanes]]:
    """The start and length of each stretch along the last axis. Only these cost a division."""
    if len(axes) == 1:
        yield Place(first, _moved(origin, axes[0], first)), stop - first
        return
    counter = Variables([first])
    with first.code.repeat() as go_on_if:
        (position,) = counter.get()
        go_on_if((position < stop).name)
        addresses, rest, indices = list(origin), position, []
        for axis in reversed(axes[1:]):
            quotient = rest / axis.length
            indices.append(rest - quotient * axis.length)
            addresses, rest = _moved(addresses, axis, indices[-1]), quotient
        length = (axes[-1].length - indices[0]).at_most(stop - position)
        yield Place(position, _moved(addresses, axes[0], rest)), length
        counter.set([position + length])


@contextmanager
def places(axes: Sequence[Extent], origin: Sequence[Lanes], first: Lanes, stop: Lanes) -> Iterator[Place]:
    with runs(axes, origin, first, stop) as (start, length), counting(0, length) as index:
        yield Place(start.position + index, _moved(start.addresses, axes[-1], index))

"""Lanes to and from addresses. Nothing beyond an array's elements is ever touched."""

import enum
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..._core.arrays import DType, real_dtype
from . import half
from .assembly import Function
from .control import Variables, when
from .lanes import (
    BOOL,
    BYTE,
    WORD,
    Lanes,
    Parts,
    Value,
    constant,
    lane_numbers,
    parts_of,
    type_name,
    value_of,
)

_STORED_AS = {BOOL: BYTE, half.HALF: half.HALF_BITS}


class Spacing(enum.Enum):
    """Of an array's elements, from one lane to the next."""

    SAME = 0
    ADJACENT = 1
    APART = 2


def reserve(code: Function, size: int) -> Lanes:
    """The address of so many bytes on the stack."""
    return Lanes(code, WORD, 1, code.reserve_bytes(size))


def _pointer(address: Lanes) -> str:
    return address.code.value(f"inttoptr {address} to ptr")


def load(address: Lanes, dtype: DType, count: int = 1) -> Lanes:
    if dtype == BOOL:
        return load(address, BYTE, count).to(BOOL)
    instruction = f"load {type_name(dtype, count)}, ptr {_pointer(address)}, align 1"
    return Lanes(address.code, dtype, count, address.code.value(instruction))


def store(address: Lanes, value: Lanes) -> None:
    """Volatile, or LLVM turns a choice between an old and a new value into a masked store."""
    stored = value.to(BYTE) if value.dtype == BOOL else value
    address.code.do(f"store volatile {stored}, ptr {_pointer(address)}, align 1")


def first_lanes(remaining: Lanes, count: int) -> Lanes:
    """True in the lanes that a last, short vector uses."""
    narrow = np.dtype(np.int32)
    return lane_numbers(remaining.code, narrow, count) < remaining.to(narrow)


def decoded(parts: Parts, dtype: DType) -> Value:
    """The value of what `Elements.read` gave."""
    if dtype == half.HALF:
        return half.from_bits(parts[0])
    return parts[0].to(BOOL) if dtype == BOOL else value_of(parts)


def encoded(value: Value, dtype: DType, count: int) -> Parts:
    parts = tuple(part.spread(count) for part in parts_of(value))
    if dtype == half.HALF:
        return (half.to_bits(parts[0]),)
    return (parts[0].to(BYTE),) if dtype == BOOL else parts


@dataclass(frozen=True)
class Elements:
    """A vector's worth of an array.

    Where `remaining` is given, only that many lanes exist, and they move in a piece for each of its bits.
    Masked moves would be slow on some processors, and missing on others.
    """

    address: Lanes
    stride: Lanes  # in bytes
    spacing: Spacing
    dtype: DType
    count: int

    def read(self, remaining: Lanes | None = None) -> Parts:
        if remaining is not None:
            return self._read_short(remaining)
        if self.spacing is Spacing.ADJACENT or self.count == 1:
            mixed, width = load(self.address, self._part, self.count * self._width), self._width
            return tuple(mixed.picked(range(index, mixed.count, width)) for index in range(width))
        parts = self._ones(self.count)
        for lane, element in enumerate(self._each()):
            parts = tuple(
                part.with_lane(lane, each) for part, each in zip(parts, element.read(), strict=True)
            )
        return parts

    def write(self, parts: Parts, remaining: Lanes | None = None) -> None:
        if remaining is not None:
            self._write_short(parts, remaining)
        elif self.spacing is Spacing.ADJACENT or self.count == 1:
            order = [lane + index * self.count for lane in range(self.count) for index in range(len(parts))]
            store(self.address, parts[0] if len(parts) == 1 else parts[0].joined(parts[1]).picked(order))
        else:
            for lane, element in enumerate(self._each()):
                element.write(tuple(part.picked([lane]) for part in parts))

    @property
    def _part(self) -> DType:
        return _STORED_AS.get(self.dtype, real_dtype(self.dtype))

    @property
    def _width(self) -> int:
        return self.dtype.itemsize // self._part.itemsize

    def _ones(self, count: int) -> Parts:
        """They keep unused lanes off the slow paths of most functions."""
        return (constant(self.address.code, 1, self._part, count),) * self._width

    def _each(self) -> Iterator["Elements"]:
        element = replace(self, count=1)
        for _ in range(self.count):
            yield element
            element = replace(element, address=element.address + self.stride)

    def _piece(self, remaining: Lanes, size: int) -> "Elements":
        """The larger pieces come before it."""
        return replace(self, address=self.address + (remaining & -2 * size) * self.stride, count=size)

    def _read_short(self, remaining: Lanes) -> Parts:
        parts = self._ones(1)
        while (size := parts[0].count) < self.count:
            held = Variables([*map(Lanes.joined, parts, self._ones(size))])
            with when((remaining & size).to(BOOL)):
                held.set([*map(Lanes.joined, self._piece(remaining, size).read(), parts)])
            parts = held.get()
        return parts

    def _write_short(self, parts: Parts, remaining: Lanes) -> None:
        while size := parts[0].count // 2:
            first = tuple(part.picked(range(size)) for part in parts)
            held = Variables(first)
            with when((remaining & size).to(BOOL)):
                self._piece(remaining, size).write(first)
                held.set([part.picked(range(size, 2 * size)) for part in parts])
            parts = held.get()

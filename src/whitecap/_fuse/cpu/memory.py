"""Lanes to and from addresses. Nothing beyond an array's elements is ever touched."""

import enum
from dataclasses import dataclass, replace

import numpy as np

from ..._core.arrays import DType, real_dtype
from . import half
from .assembly import Function
from .control import counting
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
_LEAST_MASKED_BYTES = 4  # AVX2 has no masked moves of smaller items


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
    stored = value.to(BYTE) if value.dtype == BOOL else value
    address.code.do(f"store {stored}, ptr {_pointer(address)}, align 1")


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
    """A vector's worth of an array. Where `remaining` is given, only that many lanes exist."""

    address: Lanes
    stride: Lanes  # in bytes
    spacing: Spacing
    dtype: DType
    count: int

    def blank(self) -> Parts:
        """Ones, which keep unused lanes off the slow paths of most functions."""
        return (constant(self.address.code, 1, self._part, self.count),) * self._width

    def read(self, remaining: Lanes | None = None) -> Parts:
        if self.count == 1:
            return tuple(
                load(self.address + index * self._part.itemsize, self._part) for index in self._indices
            )
        if remaining is not None and not self._can_mask:
            staged = self._staged()
            staged.write(self.blank())
            self._copy(staged, remaining)
            return staged.read()
        if self.spacing is Spacing.ADJACENT:
            mixed = self._read_adjacent(remaining)
            return tuple(mixed.picked(range(index, mixed.count, self._width)) for index in self._indices)
        parts, element = self.blank(), replace(self, count=1)
        for lane in range(self.count):
            parts = tuple(
                part.with_lane(lane, each) for part, each in zip(parts, element.read(), strict=True)
            )
            element = replace(element, address=element.address + self.stride)
        return parts

    def write(self, parts: Parts, remaining: Lanes | None = None) -> None:
        if self.count == 1:
            for index, part in enumerate(parts):
                store(self.address + index * self._part.itemsize, part)
        elif remaining is not None and not self._can_mask:
            staged = self._staged()
            staged.write(parts)
            staged._copy(self, remaining)
        elif self.spacing is Spacing.ADJACENT:
            order = [lane + index * self.count for lane in range(self.count) for index in self._indices]
            self._write_adjacent(parts[0].picked(order, parts[-1]), remaining)
        else:
            element = replace(self, count=1)
            for lane in range(self.count):
                element.write(tuple(part.picked([lane]) for part in parts))
                element = replace(element, address=element.address + self.stride)

    @property
    def _part(self) -> DType:
        return _STORED_AS.get(self.dtype, real_dtype(self.dtype))

    @property
    def _width(self) -> int:
        return self.dtype.itemsize // self._part.itemsize

    @property
    def _indices(self) -> range:
        return range(self._width)

    @property
    def _can_mask(self) -> bool:
        return self.spacing is Spacing.ADJACENT and self._part.itemsize >= _LEAST_MASKED_BYTES

    def _mask(self, remaining: Lanes) -> tuple[str, str]:
        mask = first_lanes(remaining * self._width, self.count * self._width)
        return mask.type, mask.name

    def _read_adjacent(self, remaining: Lanes | None) -> Lanes:
        code, count = self.address.code, self.count * self._width
        if remaining is None:
            return load(self.address, self._part, count)
        ones = constant(code, 1, self._part, count)
        arguments = (
            ("ptr", _pointer(self.address)),
            ("i32", "1"),
            self._mask(remaining),
            (ones.type, ones.name),
        )
        return Lanes(
            code, self._part, count, code.call(ones.type, f"llvm.masked.load.{ones.suffix}.p0", *arguments)
        )

    def _write_adjacent(self, mixed: Lanes, remaining: Lanes | None) -> None:
        if remaining is None:
            store(self.address, mixed)
        else:
            arguments = ("ptr", _pointer(self.address)), ("i32", "1"), self._mask(remaining)
            mixed.code.call(
                "void", f"llvm.masked.store.{mixed.suffix}.p0", (mixed.type, mixed.name), *arguments
            )

    def _staged(self) -> "Elements":
        address = reserve(self.address.code, self.count * self.dtype.itemsize)
        return Elements(address, address.like(self.dtype.itemsize), Spacing.ADJACENT, self.dtype, self.count)

    def _copy(self, target: "Elements", remaining: Lanes) -> None:
        with counting(0, remaining) as lane:
            source, target = (
                replace(each, address=each.address + lane * each.stride, count=1) for each in (self, target)
            )
            target.write(source.read())

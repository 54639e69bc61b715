"""Numbers of the generated code. Each operator writes one instruction, which LLVM may not fuse or reorder."""

import struct
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ..._core.arrays import DType
from .assembly import Function

BOOL, BYTE, WORD, SINGLE, DOUBLE = map(np.dtype, ("?", "u1", "i8", "f4", "f8"))
Operand: TypeAlias = "Lanes | float"


def type_name(dtype: DType, count: int) -> str:
    bits = 1 if dtype == BOOL else 8 * dtype.itemsize
    element = f"i{bits}" if dtype.kind != "f" else "float" if bits == 32 else "double"
    return element if count == 1 else f"<{count} x {element}>"


def constant(code: Function, number: float, dtype: DType, count: int = 1) -> "Lanes":
    text = "0x" + struct.pack(">d", dtype.type(number)).hex() if dtype.kind == "f" else str(int(number))
    return Lanes(code, dtype, count, text if count == 1 else f"splat ({type_name(dtype, 1)} {text})")


def lane_numbers(code: Function, dtype: DType, count: int) -> "Lanes":
    return Lanes(code, dtype, count, _listed(type_name(dtype, 1), range(count)))


def _listed(element: str, numbers: Sequence[int]) -> str:
    return f"<{', '.join(f'{element} {number}' for number in numbers)}>"


class Lanes:
    """A vector of bools, integers, singles or doubles; or a scalar, if `count` is one.

    The other operand may be a Python number, or a scalar, which goes to every lane.
    """

    def __init__(self, code: Function, dtype: DType, count: int, name: str) -> None:
        self.code, self.dtype, self.count, self.name = code, dtype, count, name
        self.type = type_name(dtype, count)
        self.uniform = self if count == 1 else None  # the scalar that every lane is known to hold

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    def like(self, other: Operand) -> "Lanes":
        if isinstance(other, Lanes):
            return other.spread(self.count)
        return constant(self.code, other, self.dtype, self.count)

    def _made(self, instruction: str, dtype: DType | None = None, count: int = 0) -> "Lanes":
        dtype = self.dtype if dtype is None else dtype
        return Lanes(self.code, dtype, count or self.count, self.code.value(instruction))

    def _binary(
        self, other: Operand, real: str, signed: str, unsigned: str, compares: bool = False
    ) -> "Lanes":
        opcode = {"f": real, "i": signed}.get(self.dtype.kind, unsigned)
        return self._made(f"{opcode} {self}, {self.like(other).name}", BOOL if compares else None)

    def __add__(self, other: Operand) -> "Lanes":
        return self._binary(other, "fadd", "add", "add")

    def __sub__(self, other: Operand) -> "Lanes":
        return self._binary(other, "fsub", "sub", "sub")

    def __rsub__(self, other: float) -> "Lanes":
        return self.like(other) - self

    def __mul__(self, other: Operand) -> "Lanes":
        return self._binary(other, "fmul", "mul", "mul")

    def __truediv__(self, other: Operand) -> "Lanes":
        """Integers round toward zero, and their division must not be by zero or overflow."""
        return self._binary(other, "fdiv", "sdiv", "udiv")

    def __rtruediv__(self, other: float) -> "Lanes":
        return self.like(other) / self

    def __and__(self, other: Operand) -> "Lanes":
        return self._binary(other, "", "and", "and")

    def __or__(self, other: Operand) -> "Lanes":
        return self._binary(other, "", "or", "or")

    def __xor__(self, other: Operand) -> "Lanes":
        return self._binary(other, "", "xor", "xor")

    def __lshift__(self, other: Operand) -> "Lanes":
        return self._binary(other, "", "shl", "shl")

    def __rshift__(self, other: Operand) -> "Lanes":
        return self._binary(other, "", "ashr", "lshr")

    def __lt__(self, other: Operand) -> "Lanes":
        return self._binary(other, "fcmp olt", "icmp slt", "icmp ult", compares=True)

    def __le__(self, other: Operand) -> "Lanes":
        return self._binary(other, "fcmp ole", "icmp sle", "icmp ule", compares=True)

    def __gt__(self, other: Operand) -> "Lanes":
        return self.like(other) < self

    def __ge__(self, other: Operand) -> "Lanes":
        return self.like(other) <= self

    def equals(self, other: Operand) -> "Lanes":
        return self._binary(other, "fcmp oeq", "icmp eq", "icmp eq", compares=True)

    def differs(self, other: Operand) -> "Lanes":
        return self._binary(other, "fcmp une", "icmp ne", "icmp ne", compares=True)

    def __invert__(self) -> "Lanes":
        return self ^ -1

    def __neg__(self) -> "Lanes":
        return self._made(f"fneg {self}") if self.dtype.kind == "f" else 0 - self

    def __abs__(self) -> "Lanes":
        return self.intrinsic("fabs") if self.dtype.kind == "f" else where(self < 0, -self, self)

    def intrinsic(self, name: str, *others: Operand) -> "Lanes":
        arguments = [(each.type, each.name) for each in (self, *map(self.like, others))]
        element = f"{'f' if self.dtype.kind == 'f' else 'i'}{8 * self.dtype.itemsize}"
        suffix = element if self.count == 1 else f"v{self.count}{element}"
        result = self.code.call(self.type, f"llvm.{name}.{suffix}", *arguments)
        return Lanes(self.code, self.dtype, self.count, result)

    def times_plus(self, factor: Operand, addend: Operand) -> "Lanes":
        """With one rounding or two, whichever is faster."""
        return self.intrinsic("fmuladd", factor, addend)

    def fused(self, factor: Operand, addend: Operand) -> "Lanes":
        """The same with one rounding."""
        return self.intrinsic("fma", factor, addend)

    def with_sign(self, source: Operand) -> "Lanes":
        return self.intrinsic("copysign", source)

    def at_most(self, limit: Operand) -> "Lanes":
        """NaN stays, here and in `at_least`."""
        return where(self > limit, limit, self)

    def at_least(self, limit: Operand) -> "Lanes":
        return where(self < limit, limit, self)

    def is_nan(self) -> "Lanes":
        return self.differs(self)

    def has_sign(self) -> "Lanes":
        return self.view(np.dtype(f"i{self.dtype.itemsize}")) < 0

    def view(self, dtype: DType) -> "Lanes":
        return self._made(f"bitcast {self} to {type_name(dtype, self.count)}", dtype)

    def bits(self) -> "Lanes":
        return self.view(np.dtype(f"u{self.dtype.itemsize}"))

    def to(self, dtype: DType) -> "Lanes":
        """C's conversion. A float outside an integer's range gives a value that must not be used."""
        if dtype == self.dtype:
            return self
        if dtype == BOOL:
            return self.differs(0)
        grows = dtype.itemsize > self.dtype.itemsize or self.dtype == BOOL
        if self.dtype.kind == "f":
            opcode = {"i": "fptosi", "u": "fptoui"}.get(dtype.kind, "fpext" if grows else "fptrunc")
        elif dtype.kind == "f":
            opcode = "sitofp" if self.dtype.kind == "i" else "uitofp"
        elif grows:
            opcode = "sext" if self.dtype.kind == "i" else "zext"
        else:
            opcode = "trunc" if dtype.itemsize < self.dtype.itemsize else "bitcast"
        return self._made(f"{opcode} {self} to {type_name(dtype, self.count)}", dtype)

    def any(self) -> "Lanes":
        if self.count == 1:
            return self
        packed = self.code.value(f"bitcast {self} to i{self.count}")
        return self._made(f"icmp ne i{self.count} {packed}, 0", count=1)

    def spread(self, count: int) -> "Lanes":
        if count == self.count:
            return self
        assert self.count == 1
        vector = Lanes(self.code, self.dtype, count, "poison").with_lane(0, self).picked([0] * count)
        vector.uniform = self
        return vector

    def with_lane(self, index: int, scalar: "Lanes") -> "Lanes":
        return self._made(f"insertelement {self}, {scalar}, i32 {index}")

    def picked(self, indices: Sequence[int]) -> "Lanes":
        if list(indices) == list(range(self.count)):
            return self
        if len(indices) == 1:
            return self._made(f"extractelement {self}, i32 {indices[0]}", count=1)
        return self._shuffled(self, indices)

    def joined(self, following: "Lanes") -> "Lanes":
        if self.count == 1:
            return self.spread(2).with_lane(1, following)
        return self._shuffled(following, range(2 * self.count))

    def _shuffled(self, following: "Lanes", indices: Sequence[int]) -> "Lanes":
        picks = f"<{len(indices)} x i32> {_listed('i32', indices)}"
        return self._made(f"shufflevector {self}, {following}, {picks}", count=len(indices))


def where(condition: Lanes, chosen: Operand, other: Operand) -> Lanes:
    """One of the choices must be `Lanes`."""
    model = chosen if isinstance(chosen, Lanes) else other
    assert isinstance(model, Lanes)
    name = model.code.value(f"select {condition}, {model.like(chosen)}, {model.like(other)}")
    return Lanes(model.code, model.dtype, model.count, name)


class Complex(NamedTuple):
    re: Lanes
    im: Lanes


Value: TypeAlias = Lanes | Complex
Parts: TypeAlias = tuple[Lanes, ...]


def parts_of(value: Value) -> Parts:
    return value if isinstance(value, Complex) else (value,)


def value_of(parts: Sequence[Lanes]) -> Value:
    return Complex(*parts) if len(parts) == 2 else parts[0]


def where_parts(condition: Lanes, chosen: Parts, other: Parts) -> Parts:
    return tuple(where(condition, *pair) for pair in zip(chosen, other, strict=True))

"""Arguments as 64-bit words, and as forms: all that the compiled code depends on, with no size or value.

`pack` runs in Python at each call, and `unpacker` emits its inverse.
"""

import functools
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .._core.arrays import DType, Shape
from .arrays import View, assembled
from .promotion import COMPLEX, FLOAT, strong

NUMBERS = (int, float, complex, np.number, np.bool_)
_WORD_RANGE = 2**64
_SCALARS = {kind: np.dtype(kind) for kind in (bool, int, float, complex)}
_WEAK = {float: FLOAT, complex: COMPLEX}
_as_doubles, _as_words = struct.Struct("dd").pack, struct.Struct("qq").unpack


class Memory(NamedTuple):
    """An aligned array on the kernel's device."""

    address: int
    dtype: DType
    shape: Shape
    strides: Shape | None  # None if it is compact
    is_writable: bool


class ArrayForm(NamedTuple):
    dtype: DType
    ndim: int
    is_compact: bool
    is_writable: bool


class TupleForm(NamedTuple):
    kind: type
    items: tuple[Any, ...]


@functools.cache
def computed_dtype(dtype: DType) -> DType | None:
    """What a kernel sees in place of this dtype, if anything."""
    if dtype.kind not in "biufc" or dtype.char in "gG":
        return None
    return np.dtype(np.float32 if dtype.char == "e" else f"{dtype.kind}{dtype.itemsize}")


def pack(value: Any, words: list[int]) -> Any:
    """Appends a `Memory`, a number, None or a tuple of them, and returns its form.

    A number's form is its dtype's name, since a dtype would equal None, or else `float` or `complex`.
    """
    if value is None:
        return None
    if type(value) is Memory:
        words += (value.address, *value.shape, *(value.strides or ()))
        return ArrayForm(value.dtype, len(value.shape), value.strides is None, value.is_writable)
    if isinstance(value, tuple):
        return TupleForm(type(value), tuple([pack(item, words) for item in value]))
    dtype = _SCALARS.get(type(value))
    if dtype is None:
        dtype = computed_dtype(np.asarray(value).dtype)
        if dtype is None:
            raise TypeError(f"kernels do not compute in {np.asarray(value).dtype}")
    if dtype.kind in "fc":
        words += _as_words(_as_doubles(value.real, value.imag))[: 1 + (dtype.kind == "c")]
        return type(value) if type(value) in _WEAK else dtype.str
    value = int(value)
    if not -_WORD_RANGE // 2 <= value < _WORD_RANGE:
        raise OverflowError(f"a kernel's integers have 64 bits, and {value} does not fit")
    is_huge = value >= _WORD_RANGE // 2
    words.append(value - _WORD_RANGE * is_huge)
    return np.dtype(np.uint64).str if is_huge else dtype.str


def type_of(form: Any, record: int) -> Any:
    if form is None:
        return types.none
    if isinstance(form, ArrayForm):
        layout = "C" if form.is_compact else "A"
        return View(numba.from_dtype(form.dtype), form.ndim, layout, not form.is_writable, record)
    if isinstance(form, TupleForm):
        return types.BaseTuple.from_types([type_of(item, record) for item in form.items], form.kind)
    return _WEAK[form] if form in _WEAK else numba.from_dtype(np.dtype(form))


def unpacker(kind: Any) -> Any:
    """A function of compiled code, from the tuple of words to the value of that type."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = (builder.extract_value(args[0], i) for i in range(len(signature.args[0])))
        return _unpacked(context, builder, kind, words)

    return intrinsic(lambda typing, words: (kind(words), emit))


def _unpacked(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    kind = strong(kind)
    if kind == types.none:
        return context.get_dummy_value()
    if isinstance(kind, View):
        data = builder.inttoptr(next(words), ir.IntType(8).as_pointer())
        shape = [next(words) for _ in range(kind.ndim)]
        strides = None if kind.layout == "C" else [next(words) for _ in range(kind.ndim)]
        return assembled(context, builder, kind, data, shape, strides)
    if isinstance(kind, types.BaseTuple):
        return context.make_tuple(builder, kind, [_unpacked(context, builder, item, words) for item in kind])
    if isinstance(kind, types.Complex):
        number = context.make_complex(builder, kind)
        number.real, number.imag = (
            _unpacked(context, builder, kind.underlying_float, words) for _ in range(2)
        )
        return number._getvalue()
    if isinstance(kind, types.Float):
        return context.cast(builder, builder.bitcast(next(words), ir.DoubleType()), types.float64, kind)
    return context.cast(builder, next(words), types.int64, kind)

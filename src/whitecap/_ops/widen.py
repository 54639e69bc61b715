"""Turns stored numbers into samples in one pass: a cast, a shift and a gain."""

from typing import NamedTuple

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Operands, Primitive
from .._interop import library_of


class Widening(NamedTuple):
    zero: float
    gain: float
    dtype: DType  # float32 or float64


def widen(x: Array, params: Widening, into: Array | None = None) -> Array:
    """(x - zero) * gain for real x, in C order. `into` is an offer of memory for it."""
    return run(_WIDEN, (x,), params, into)


class _Widen(Primitive[Widening]):
    name = "widen"

    def result(self, shape: Shape, params: Widening) -> tuple[Shape, DType]:
        return shape, params.dtype

    def unfused(self, operands: Operands, params: Widening) -> Array:
        (x,) = operands
        return (library_of(x).astype(x, params.dtype) - params.zero) * params.gain


_WIDEN = _Widen()

"""NumPy's ufuncs on integers and bools."""

import operator
from collections.abc import Callable

from .control import Variables
from .lanes import BOOL, BYTE, DOUBLE, SINGLE, Lanes, where

COMPARISONS: dict[str, Callable[[Lanes, Lanes], Lanes]] = {
    "equal": Lanes.equals,
    "not_equal": Lanes.differs,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
}


def compare_mixed(op: str, x: Lanes, y: Lanes) -> Lanes:
    """An int64 and a uint64, in either order. A negative number compares as zero would with one."""
    is_signed_first = x.dtype.kind == "i"
    signed, unsigned = (x, y) if is_signed_first else (y, x)
    pair = where(signed < 0, 0, signed).to(unsigned.dtype), where(signed < 0, 1, unsigned)
    return COMPARISONS[op](*(pair if is_signed_first else pair[::-1]))


def _toward_zero(x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """The quotient and remainder, both zero for a divisor of zero. Divisors that could trap become one."""
    negates = y.equals(-1) if y.dtype.kind == "i" else y < 0
    divisor = where(y.equals(0) | negates, 1, y)
    if x.dtype.itemsize < DOUBLE.itemsize:  # floats divide whole vectors, and exactly enough
        real = SINGLE if x.dtype.itemsize < SINGLE.itemsize else DOUBLE
        quotient = (x.to(real) / divisor.to(real)).to(x.dtype)
    else:
        quotient = x / divisor
    return where(y.equals(0), 0, where(negates, -x, quotient)), x - quotient * divisor


def _downward(x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    quotient, remainder = _toward_zero(x, y)
    overshoots = remainder.differs(0) & ((remainder ^ y) < 0)
    return where(overshoots, quotient - 1, quotient), where(overshoots, remainder + y, remainder)


def _power(x: Lanes, y: Lanes) -> Lanes:
    """By squaring. NumPy refuses a negative exponent, which counts here as its unsigned bits."""
    state = Variables([x.like(1), x, (y.uniform or y).bits()])
    with x.code.repeat() as go_on_if:
        result, base, exponent = state.get()
        go_on_if(exponent.differs(0).any().name)
        state.set([where((exponent & 1).to(BOOL), result * base, result), base * base, exponent >> 1])
    return state.get()[0]


def _fits(shift: Lanes) -> Lanes:
    return shift.bits() < 8 * shift.dtype.itemsize


def _right_shift(x: Lanes, shift: Lanes) -> Lanes:
    return where(_fits(shift), x >> shift, where(x < 0, -1, x.like(0)))


_SHARED: dict[str, Callable[..., Lanes]] = {
    **COMPARISONS,
    **dict.fromkeys(("positive", "conjugate", "floor", "ceil", "trunc"), lambda x: x),
    **dict.fromkeys(("maximum", "fmax"), Lanes.at_least),
    **dict.fromkeys(("minimum", "fmin"), Lanes.at_most),
    **dict.fromkeys(("isnan", "isinf"), Lanes.is_nan),
    "isfinite": lambda x: x.equals(x),
    "clip": lambda x, low, high: x.at_least(low).at_most(high),
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "invert": operator.invert,
}
BOOL_UFUNCS: dict[str, Callable[..., Lanes]] = {
    **_SHARED,
    "add": operator.or_,
    "multiply": operator.and_,
    "absolute": lambda x: x,
}
UFUNCS: dict[str, Callable[..., Lanes]] = {
    **_SHARED,
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "negative": operator.neg,
    "absolute": abs,
    "square": lambda x: x * x,
    "sign": lambda x: (x > 0).to(x.dtype) - (x < 0).to(x.dtype),
    "floor_divide": lambda x, y: _downward(x, y)[0],
    "remainder": lambda x, y: _downward(x, y)[1],
    "fmod": lambda x, y: _toward_zero(x, y)[1],
    "power": _power,
    "left_shift": lambda x, shift: where(_fits(shift), x << shift, 0),
    "right_shift": _right_shift,
    "bitwise_count": lambda x: abs(x).intrinsic("ctpop").to(BYTE),
}

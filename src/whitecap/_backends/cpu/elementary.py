"""Elementary functions with no branch or call, so that loops over them become vector code."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .compiler import helper
from .memory import converted, size_of

_PI_REMAINDER = math.sin(math.pi)  # what math.pi lacks of the true number
# Within a quarter turn, these terms of Taylor's series leave out less than a rounding.
_SINE_TERMS = tuple((-1) ** k / math.factorial(2 * k + 1) for k in reversed(range(11)))
_COSINE_TERMS = tuple((-1) ** k / math.factorial(2 * k) for k in reversed(range(11)))
_EXPONENTIAL_TERMS = tuple(1 / math.factorial(k) for k in reversed(range(14)))
# The same within a sixteenth of a turn. Single precision needs only the last nine.
_ARC_TANGENT_TERMS = tuple((-1) ** k / (2 * k + 1) for k in reversed(range(20)))
_LOG_2, _LOG_2_REMAINDER = math.log(2), 2.3190468138462996e-17


@intrinsic
def fused(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend` with one rounding, which the optimiser cannot take apart."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fma(*args)

    return types.float64(types.float64, types.float64, types.float64), emit


@intrinsic
def _always_inline(typing: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.function.attributes.add("alwaysinline")

    return types.void(), emit


def _polynomial(terms: tuple[float, ...]) -> Any:
    @intrinsic
    def evaluate(typing: Any, x: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            total, *lower = (context.get_constant(x, term) for term in terms)
            for term in lower:
                total = builder.fadd(builder.fmul(total, args[0]), term)
            return total

        return x(x), emit

    return evaluate


_sine_series, _cosine_series = _polynomial(_SINE_TERMS), _polynomial(_COSINE_TERMS)
_exponential_series = _polynomial(_EXPONENTIAL_TERMS)
_arc_series, _short_arc_series = _polynomial(_ARC_TANGENT_TERMS), _polynomial(_ARC_TANGENT_TERMS[-9:])


@intrinsic
def _times_power_of_two(typing: Any, value: Any, exponent: Any) -> Any:
    """In two steps, of which only the second can leave the normal numbers. The exponent is whole."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = ir.IntType(64)
        whole = builder.sext(builder.fptosi(args[1], ir.IntType(32)), word)
        half, product = builder.ashr(whole, word(1)), args[0]
        for part in (half, builder.sub(whole, half)):
            power = builder.bitcast(builder.shl(builder.add(part, word(1023)), word(52)), ir.DoubleType())
            product = builder.fma(product, power, ir.DoubleType()(0))
        return product

    return types.float64(types.float64, types.float64), emit


@helper
def sine_and_cosine(angle: float) -> tuple[float, float]:
    """Each within 5e-16 up to 1e15 radians. Beyond that, angles mean nothing, but both stay bounded."""
    _always_inline()
    half_turns = np.rint(angle * (1 / math.pi))
    rest = fused(half_turns, -_PI_REMAINDER, fused(half_turns, -math.pi, angle))
    rest = 0.0 if abs(rest) > 2 else rest
    sign = 1.0 if np.rint(0.5 * half_turns) == 0.5 * half_turns else -1.0
    return sign * rest * _sine_series(rest * rest), sign * _cosine_series(rest * rest)


@helper
def exponential(power: float) -> float:
    _always_inline()
    vanishes = not power > -746  # arithmetic that underflows is many times slower, so it is skipped
    bounded = 0.0 if vanishes else 710.0 if power > 710 else power
    doublings = np.rint(bounded * (1 / _LOG_2))
    rest = fused(doublings, -_LOG_2_REMAINDER, fused(doublings, -_LOG_2, bounded))
    value = _times_power_of_two(_exponential_series(rest), doublings)
    return (0.0 if power < 0 else power) if vanishes else value


@helper
def angle_of(re: Any, im: Any) -> Any:
    """In the arguments' precision, above -pi and up to pi. It is 0 at the origin."""
    _always_inline()
    zero, quarter = converted(0, re), converted(math.pi / 2, re)
    is_steep = abs(im) > abs(re)
    rise, run = (abs(re), abs(im)) if is_steep else (abs(im), abs(re))
    is_turned = rise > converted(math.tan(math.pi / 8), re) * run  # back by an eighth of a turn
    slope = (rise - run if is_turned else rise) / (rise + run if is_turned else run)
    angle = slope * (_short_arc_series(slope * slope) if size_of(re) == 4 else _arc_series(slope * slope))
    angle += converted(math.pi / 4, re) if is_turned else zero
    angle = quarter - angle if is_steep else angle
    angle = converted(math.pi, re) - angle if re < zero else angle
    return zero if rise + run == zero else -angle if im < zero else angle

"""Circular functions and their inverses."""

import math
from decimal import Decimal

import numpy as np

from .exponentials import rounding_shift
from .fitting import arc_tangent, fitted, half_pi, over_factorial, pieces, series
from .lanes import DOUBLE, SINGLE, Lanes, where
from .libm import mended

# Up to here, three pieces of π/2 leave every remainder accurate. The C library takes larger angles.
_LARGEST_ANGLE = {SINGLE: 2.0**18, DOUBLE: 2.0**40}
_REACH = 0.63  # of a remainder's square: (π/4)², and room for rounding


def _sine_past_linear(z: Decimal) -> Decimal:
    return -series(-z, lambda n: over_factorial(2 * n + 3))


def _cosine_past_square(z: Decimal) -> Decimal:
    return series(-z, lambda n: over_factorial(2 * n + 4))


class Angle:
    """The size of an angle, as quarter turns and the sine and cosine of what remains."""

    def __init__(self, x: Lanes) -> None:
        self._x, r = x, abs(x)
        shifted = r.times_plus(2 / math.pi, rounding_shift(x))
        self._quarters, count = shifted.bits(), shifted - rounding_shift(x)
        for piece in pieces(half_pi, x.dtype, 3):
            r = count.fused(-piece, r)
        z = r * r
        self._sine = (r * z).times_plus(fitted(z, _sine_past_linear, 0, _REACH, _REACH), r)
        self._cosine = fitted(z, _cosine_past_square, 0, _REACH, _REACH).times_plus(z, -0.5).times_plus(z, 1)

    def sin(self) -> Lanes:
        value = where(self._is_odd(), self._cosine, self._sine)
        return self._finished("sin", value, self._as_sign(self._quarters, 1) ^ self._x.bits())

    def cos(self) -> Lanes:
        value = where(self._is_odd(), self._sine, self._cosine)
        return self._finished("cos", value, self._as_sign(self._quarters + 1, 1))

    def tan(self) -> Lanes:
        is_odd = self._is_odd()
        value = where(is_odd, self._cosine, self._sine) / where(is_odd, self._sine, self._cosine)
        return self._finished("tan", value, self._as_sign(self._quarters, 0) ^ self._x.bits())

    @staticmethod
    def _as_sign(number: Lanes, bit: int) -> Lanes:
        return number << (8 * number.dtype.itemsize - 1 - bit)

    def _is_odd(self) -> Lanes:
        return self._as_sign(self._quarters, 0).has_sign()

    def _finished(self, name: str, value: Lanes, sign: Lanes) -> Lanes:
        signed = (value.bits() ^ (sign & value.like(-0.0).bits())).view(value.dtype)
        return mended(signed, abs(self._x) > _LARGEST_ANGLE[value.dtype], name, self._x)


def _arcsine_past_linear(z: Decimal) -> Decimal:
    return series(z, lambda n: Decimal(math.comb(2 * n + 2, n + 1)) / (4 ** (n + 1) * (2 * n + 3)))


def _small_arc(x: Lanes) -> tuple[Lanes, Lanes]:
    """Whether |x| is above a half; and if so half of its arc cosine, or else its arc sine."""
    size = abs(x)
    is_steep = size > 0.5
    z = where(is_steep, size.times_plus(-0.5, 0.5), size * size)
    sine = where(is_steep, z.intrinsic("sqrt"), size)
    return is_steep, (sine * z).times_plus(fitted(z, _arcsine_past_linear, 0, 0.25, 0.5), sine)


def arcsin(x: Lanes) -> Lanes:
    is_steep, arc = _small_arc(x)
    high, low = pieces(half_pi, x.dtype)
    return where(is_steep, arc.times_plus(-2, low) + high, arc).with_sign(x)


def arccos(x: Lanes) -> Lanes:
    is_steep, arc = _small_arc(x)
    return where(is_steep, where(x < 0, math.pi - arc * 2, arc * 2), math.pi / 2 - arc.with_sign(x))


def _arc_tangent_past_linear(t: Decimal) -> Decimal:
    """Of a square less one half: around the middle of its range, the terms do not cancel."""
    z = t + Decimal("0.5")
    return (arc_tangent(z.sqrt()) / z.sqrt() - 1) / z


def _first_quadrant(slope: Lanes, is_steep: Lanes) -> Lanes:
    curve = fitted(slope.times_plus(slope, -0.5), _arc_tangent_past_linear, -0.5, 0.5, 1)
    angle = (slope * slope * slope).times_plus(curve, slope)
    return where(is_steep, math.pi / 2 - angle, angle)


def arctan(x: Lanes) -> Lanes:
    size = abs(x)
    return _first_quadrant(where(size > 1, 1 / size, size), size > 1).with_sign(x)


def arctan2(y: Lanes, x: Lanes) -> Lanes:
    rise, run = abs(y), abs(x)
    is_steep = rise > run
    slope = where(is_steep, run, rise) / where(is_steep, rise, run)
    slope = where(rise.equals(run), where(rise > 0, 1, rise), slope)  # two zeros or two infinities
    angle = _first_quadrant(slope, is_steep)
    return where(x.has_sign(), math.pi - angle, angle).with_sign(y)


def hypot(x: Lanes, y: Lanes) -> Lanes:
    """Sizes near either end of the range are scaled, so that their squares fit."""
    exponents = np.finfo(x.dtype).maxexp
    limit, factor = 2.0 ** (exponents * 4 // 10), 2.0 ** (exponents * 7 // 10)
    x, y = abs(x), abs(y)
    larger, smaller = where(x > y, x, y), where(x > y, y, x)
    is_huge, is_tiny, one = larger > limit, larger < 1 / limit, x.like(1)
    scale = where(is_huge, 1 / factor, where(is_tiny, factor, one))
    larger, smaller = larger * scale, smaller * scale
    root = larger.times_plus(larger, smaller * smaller).intrinsic("sqrt")
    length = root * where(is_huge, factor, where(is_tiny, 1 / factor, one))
    return where(x.equals(math.inf) | y.equals(math.inf), math.inf, length)

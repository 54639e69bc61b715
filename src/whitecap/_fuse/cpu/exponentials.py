"""Exponentials and hyperbolic functions: a power of two, times a polynomial in what remains."""

import math
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from .fitting import fitted, over_factorial, pieces, series
from .lanes import Lanes, where

_LOG_2 = math.log(2)
_REACH = 0.35  # of what remains: half of log(2), and room for rounding


def log_of_two() -> Decimal:
    return Decimal(2).ln()


def rounding_shift(x: Lanes) -> float:
    """Adding this rounds a float to a whole number, which is then the sum's lowest bits."""
    return 1.5 * 2.0 ** np.finfo(x.dtype).nmant


def _bias(x: Lanes) -> int:
    return np.finfo(x.dtype).maxexp - 1


class Doublings(NamedTuple):
    """A power of two, with twice the range of a float's exponent."""

    exponent: Lanes
    biased: Lanes  # an integer whose lowest bits are the exponent plus twice the bias

    @staticmethod
    def nearest(x: Lanes, factor: float) -> "Doublings":
        shift = rounding_shift(x) + 2 * _bias(x)
        shifted = x.times_plus(factor, shift)
        return Doublings(shifted - shift, shifted.bits())

    def halved(self) -> "Doublings":
        return Doublings(self.exponent - 1, self.biased - 1)

    def times(self, x: Lanes) -> Lanes:
        """In two steps, of which only the second can overflow or leave the normal numbers."""
        first = self.biased >> 1
        for field in (first, self.biased - first):
            x = x * (field << np.finfo(x.dtype).nmant).view(x.dtype)
        return x


def exp_limit(x: Lanes) -> float:
    """The logarithm of the largest `Doublings`."""
    return 2 * _bias(x) * _LOG_2


def _bounded(x: Lanes, limit: float) -> Lanes:
    """At the lower bound both steps multiply by zero, which is much faster than an underflow."""
    return x.at_most(limit).at_least(-limit)


def _past_linear(r: Decimal) -> Decimal:
    return series(r, lambda n: over_factorial(n + 2))


def _curvature(r: Lanes) -> Lanes:
    """(exp(r) - 1 - r) / r²"""
    return fitted(r, _past_linear, -_REACH, _REACH, _REACH)


def _growth(r: Lanes) -> Lanes:
    return _curvature(r).times_plus(r * r, r)


def split_exp(x: Lanes) -> tuple[Doublings, Lanes]:
    """exp(x) is the power of two times one more than the second result."""
    x = _bounded(x, exp_limit(x))
    doublings = Doublings.nearest(x, 1 / _LOG_2)
    for piece in pieces(log_of_two, x.dtype):
        x = doublings.exponent.fused(-piece, x)
    return doublings, _growth(x)


def split_exp_of_sum(high: Lanes, low: Lanes) -> tuple[Doublings, Lanes]:
    """exp(high + low) as two factors, with hardly more error than one rounding."""
    bounded = _bounded(high, exp_limit(high))
    doublings = Doublings.nearest(bounded, 1 / _LOG_2)
    first, second = pieces(log_of_two, high.dtype)
    r = doublings.exponent.fused(-first, bounded)
    slip = doublings.exponent.times_plus(-second, where(bounded.equals(high), low, 0))
    linear = r + 1
    rest = _curvature(r).times_plus(r * r, (1 - linear) + r)
    return doublings, linear + slip.times_plus(linear + rest, rest)


def exp(x: Lanes) -> Lanes:
    doublings, growth = split_exp(x)
    return doublings.times(growth + 1)


def exp2(x: Lanes) -> Lanes:
    x = _bounded(x, 2 * _bias(x))
    doublings = Doublings.nearest(x, 1)
    return doublings.times(_growth((x - doublings.exponent) * _LOG_2) + 1)


def _saturation(x: Lanes) -> float:
    """Beyond this, one is lost in exp(x)."""
    return (np.finfo(x.dtype).nmant + 3) * _LOG_2


def expm1(x: Lanes) -> Lanes:
    doublings, growth = split_exp(x.at_least(-_saturation(x)).at_most((_bias(x) + 1.25) * _LOG_2))
    scale = doublings.halved().times(x.like(1))  # the whole power may overflow where the result does not
    return where(abs(x) < float(np.finfo(x.dtype).eps) / 4, x, scale.fused(growth, scale - 0.5) * 2)


def expit(x: Lanes) -> Lanes:
    return 1 / (exp(-x) + 1)


def _half_exp(x: Lanes) -> Lanes:
    doublings, growth = split_exp(x)
    return doublings.halved().times(growth + 1)


def cosh(x: Lanes) -> Lanes:
    rising = _half_exp(abs(x))
    return rising + 0.25 / rising


def _sinh_past_linear(z: Decimal) -> Decimal:
    return series(z, lambda n: over_factorial(2 * n + 3))


def sinh(x: Lanes) -> Lanes:
    size, square = abs(x), x * x
    rising = _half_exp(size)
    near_zero = (size * square).times_plus(fitted(square, _sinh_past_linear, 0, 1, 1), size)
    return where(size < 1, near_zero, rising - 0.25 / rising).with_sign(x)


def tanh(x: Lanes) -> Lanes:
    doublings, growth = split_exp((abs(x) * 2).at_most(_saturation(x)))
    scale = doublings.times(x.like(1))
    excess = scale.fused(growth, scale - 1)
    return (excess / (excess + 2)).with_sign(x)

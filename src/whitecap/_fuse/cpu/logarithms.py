"""Logarithms and powers. A mantissa 1 + f near one has the logarithm 2 artanh(s), where s = f / (2 + f)."""

import math
from collections.abc import Callable
from decimal import Decimal

import numpy as np

from .control import Variables, when
from .exponentials import exp, log_of_two, split_exp_of_sum
from .fitting import fitted, pieces, series
from .lanes import Lanes, where

_REACH = 0.0295  # of s², when the mantissa is within a factor √2 of one
# A scalar exponent with one of these values needs no logarithm. NumPy, too, takes 0.5 for a square root.
_SHORT_POWERS: dict[float, Callable[[Lanes], Lanes]] = {
    2: lambda x: x * x,
    3: lambda x: x * x * x,
    4: lambda x: (x * x) * (x * x),
    0.5: lambda x: x.intrinsic("sqrt"),
    1: lambda x: x,
    -1: lambda x: 1 / x,
    -2: lambda x: 1 / x / x,
}


def _split(x: Lanes) -> tuple[Lanes, Lanes]:
    """The exponent and f of a positive, finite number."""
    limits = np.finfo(x.dtype)
    digits, bias = limits.nmant, limits.maxexp - 1
    is_subnormal = x < float(limits.smallest_normal)
    least = x.like(math.sqrt(0.5)).bits()
    raised = where(is_subnormal, x * 2.0**digits, x).bits() + (x.like(1).bits() - least)
    mantissa = ((raised & ((1 << digits) - 1)) + least).view(x.dtype)
    # As the lowest bits of a float, the exponent needs no conversion, which AVX2 lacks for 64 bits.
    shifted = ((raised >> digits) | x.like(2.0**digits).bits()).view(x.dtype)
    shift = x.like(2.0**digits + bias)
    return shifted - where(is_subnormal, shift + digits, shift), mantissa - 1


def _with_limits(x: Lanes, logarithm: Lanes) -> Lanes:
    return where(x > 0, where(x < math.inf, logarithm, x), where(x.equals(0), -math.inf, x.like(math.nan)))


def _past_linear(z: Decimal) -> Decimal:
    return series(z, lambda n: Decimal(2) / (2 * n + 3))


def _shortfall(f: Lanes) -> Lanes:
    """f - log(1 + f)"""
    s = f / (f + 2)
    z = s * s
    return s * (-z).times_plus(fitted(z, _past_linear, 0, _REACH, _REACH / 2), f)


def _natural(exponent: Lanes, f: Lanes, shortfall: Lanes) -> Lanes:
    high, low = pieces(log_of_two, f.dtype)
    return exponent.fused(high, f + exponent.times_plus(low, -shortfall))


def log(x: Lanes) -> Lanes:
    exponent, f = _split(x)
    return _with_limits(x, _natural(exponent, f, _shortfall(f)))


def log1p(x: Lanes) -> Lanes:
    total = x + 1
    exponent, f = _split(total)
    lost = (x - (total - 1)) / total
    return _with_limits(total, _natural(exponent, f, _shortfall(f) - lost)).with_sign(x)


def _in_base(x: Lanes, of_two: tuple[float, ...], of_e: tuple[float, ...]) -> Lanes:
    """The large terms keep their rounding errors, so that a power of the base gives a whole number."""
    exponent, f = _split(x)
    whole = exponent * of_two[0]
    total = f.fused(of_e[0], whole)
    lost = f.fused(of_e[0], whole - total) + exponent.fused(of_two[0], -whole)
    small = f.times_plus(of_e[1], exponent.times_plus(of_two[1], lost))
    return _with_limits(x, total + _shortfall(f).times_plus(-of_e[0], small))


def _log2_of_e() -> Decimal:
    return 1 / log_of_two()


def _log10_of_e() -> Decimal:
    return 1 / Decimal(10).ln()


def _log10_of_two() -> Decimal:
    return Decimal(2).log10()


def log2(x: Lanes) -> Lanes:
    return _in_base(x, (1, 0), pieces(_log2_of_e, x.dtype))


def log10(x: Lanes) -> Lanes:
    return _in_base(x, pieces(_log10_of_two, x.dtype), pieces(_log10_of_e, x.dtype))


def logaddexp(x: Lanes, y: Lanes) -> Lanes:
    return where(x.equals(y), x + math.log(2), where(x > y, x, y) + log1p(exp(-abs(x - y))))


def _two_thirds() -> Decimal:
    return Decimal(2) / 3


def _past_cubic(z: Decimal) -> Decimal:
    return series(z, lambda n: Decimal(2) / (2 * n + 5))


def _product(x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """The rounded product and its error."""
    product = x * y
    return product, x.fused(y, -product)


def _sum(larger: Lanes, smaller: Lanes) -> tuple[Lanes, Lanes]:
    total = larger + smaller
    return total, (larger - total) + smaller


def _long_log(x: Lanes) -> tuple[Lanes, Lanes]:
    """Two floats, whose sum has the dozen further bits that an exponential will magnify."""
    exponent, f = _split(x)
    divisor, divisor_low = _sum(f.like(2), f)
    inverse = 1 / divisor
    s = f * inverse
    s_low = (-s).fused(divisor_low, (-s).fused(divisor, f)) * inverse
    z, z_low = _product(s, s)
    cube, cube_low = _product(z, s)
    thirds, thirds_low = pieces(_two_thirds, x.dtype)
    magnification = np.finfo(x.dtype).maxexp
    curve = fitted(z, _past_cubic, 0, _REACH, _REACH**2 / 4 * magnification)
    factor, factor_low = _sum(z.like(thirds), z * curve)
    cubic, low = _product(cube, factor)
    low = cube.times_plus(factor_low + thirds_low, z_low.times_plus(s, cube_low).times_plus(factor, low))
    low = (s_low * 2).times_plus(z.times_plus(z, z) + 1, low)  # by the slope of artanh
    first, second = pieces(log_of_two, x.dtype)
    high, lost = _product(exponent, x.like(first))
    low = exponent.times_plus(second, low + lost)
    for term in (s * 2, cubic):
        high, lost = _sum(high, term)
        low = low + lost
    return high, low


def _any_power(x: Lanes, y: Lanes) -> Lanes:
    size = abs(x)
    logarithm, logarithm_low = _long_log(size)
    high, low = _product(_with_limits(size, logarithm), y)
    doublings, factor = split_exp_of_sum(high, logarithm_low.times_plus(y, low))
    is_one = y.equals(0) | x.equals(1) | (size.equals(1) & abs(y).equals(math.inf))
    result = where(is_one, 1, doublings.times(factor))
    is_whole = y.intrinsic("trunc").equals(y)
    is_odd = is_whole & (y * 0.5).intrinsic("trunc").differs(y * 0.5)
    return where((x < 0) & (x > -math.inf) & ~is_whole, math.nan, where(is_odd, result.with_sign(x), result))


def power(x: Lanes, y: Lanes) -> Lanes:
    if y.uniform is None:
        return _any_power(x, y)
    exponent, result = y.uniform, Variables([x])

    def choose(cases: list[float]) -> None:
        if not cases:
            result.set([_any_power(x, y)])
            return
        with when(exponent.equals(cases[0])) as otherwise:
            result.set([_SHORT_POWERS[cases[0]](x)])
            otherwise()
            choose(cases[1:])

    choose(list(_SHORT_POWERS))
    return result.get()[0]

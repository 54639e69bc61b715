"""erf, erfc and ndtr. A tail is exp(-a²) / (1 + 2a) times a factor near one, a polynomial in a / (a + c)."""

import math
from decimal import Decimal

import numpy as np

from .control import Variables, when
from .exponentials import split_exp_of_sum
from .fitting import fitted, half_pi, over_factorial, series
from .lanes import Lanes, where

_KNEE = 3  # c, which needs the fewest terms
_SATURATION = 6  # from here on, erf rounds to one
_FRACTION_FROM, _FRACTION_DEPTH = 4, 100


def _erf_over_x(z: Decimal) -> Decimal:
    return series(-z, lambda n: over_factorial(n) / (2 * n + 1)) * (2 / half_pi()).sqrt()


def _erf_excess(z: Decimal) -> Decimal:
    return _erf_over_x(z) - 1


def _scaled_tail(a: Decimal) -> Decimal:
    """erfc(a) exp(a²), from the series where that converges fast and else from the continued fraction."""
    if a < _FRACTION_FROM:
        return (1 - a * _erf_over_x(a * a)) * (a * a).exp()
    divisor = a
    for n in range(_FRACTION_DEPTH, 0, -1):
        divisor = a + n / (2 * divisor)
    return 1 / (divisor * (2 * half_pi()).sqrt())


def _factor_excess(t: Decimal) -> Decimal:
    """(factor - 1) / u, where u = a / (a + c) = (t + 1) / 2."""
    u = (t + 1) / 2
    a = _KNEE * u / (1 - u)
    return (_scaled_tail(a) * (1 + 2 * a) - 1) / u


def _tail(x: Lanes, rate: float, share: float) -> Lanes:
    """`share` times erfc(|x| √rate). The exponent comes from x itself, since any error in it is magnified."""
    limits = np.finfo(x.dtype)
    vanishing = math.sqrt((limits.maxexp + limits.nmant) * math.log(2))
    size = abs(x)
    falling = size * -rate
    exponent = falling * size
    doublings, gaussian = split_exp_of_sum(exponent, falling.fused(size, -exponent))
    a = (size * math.sqrt(rate)).at_most(vanishing)
    u = a / (a + _KNEE)
    excess = u * fitted(
        u.times_plus(2, -1), _factor_excess, -1, (vanishing - _KNEE) / (vanishing + _KNEE), 0.5
    )
    return doublings.times(gaussian.times_plus(excess, gaussian) / a.times_plus(2 / share, 1 / share))


def erf(x: Lanes) -> Lanes:
    size = abs(x)
    near_zero = size.times_plus(fitted(x * x, _erf_excess, 0, 1, 1), size)
    result = Variables([near_zero])
    with when((size >= 1).any()):
        result.set([where(size >= 1, 1 - _tail(size.at_most(_SATURATION), 1, 1), near_zero)])
    return result.get()[0].with_sign(x)


def erfc(x: Lanes) -> Lanes:
    tail = _tail(x, 1, 1)
    return where(x < 0, 2 - tail, tail)


def ndtr(x: Lanes) -> Lanes:
    tail = _tail(x, 0.5, 0.5)
    return where(x > 0, 1 - tail, tail)

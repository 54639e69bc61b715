"""Polynomials and constants, derived in decimal arithmetic when a kernel first needs them."""

import decimal
import functools
import itertools
import math
from collections.abc import Callable
from decimal import Decimal

import numpy as np

from ..._core.arrays import DType
from .lanes import Lanes

Curve = Callable[[Decimal], Decimal]

_CONTEXT = decimal.Context(prec=60, rounding=decimal.ROUND_HALF_EVEN, Emin=-9999, Emax=9999, traps=[])
_NODES = 32
_ERROR = 1 / 16  # that a polynomial may add, in units of the dtype's epsilon
_MOST_IN_ONE_CHAIN = 6  # longer polynomials are two chains of multiplications, which run side by side


def series(z: Decimal, coefficient: Callable[[int], Decimal]) -> Decimal:
    total, power = Decimal(0), Decimal(1)
    for index in itertools.count():
        longer = total + power * coefficient(index)
        if longer == total:
            break
        total, power = longer, power * z
    return total


def over_factorial(n: int) -> Decimal:
    return Decimal(1) / math.factorial(n)


def arc_tangent(x: Decimal) -> Decimal:
    if x > Decimal("0.2"):
        return 2 * arc_tangent(x / (1 + (1 + x * x).sqrt()))
    return x * series(-x * x, lambda n: Decimal(1) / (2 * n + 1))


@functools.cache
def half_pi() -> Decimal:
    with decimal.localcontext(_CONTEXT):
        return 2 * arc_tangent(Decimal(1))


@functools.cache
def pieces(number: Callable[[], Decimal], dtype: DType, count: int = 2) -> tuple[float, ...]:
    """Ever smaller floats that add up to the number."""
    found = []
    with decimal.localcontext(_CONTEXT):
        rest = number()
        for _ in range(count):
            found.append(float(dtype.type(float(rest))))
            rest -= Decimal(found[-1])
    return tuple(found)


def fitted(x: Lanes, curve: Curve, low: float, high: float, weight: float) -> Lanes:
    """The curve between two bounds. An error in it changes the caller's result by `weight` times as much."""
    terms = _economised(curve, low, high, float(np.finfo(x.dtype).eps) * _ERROR / weight)
    if len(terms) <= _MOST_IN_ONE_CHAIN:
        return _horner(x, terms)
    square = x * x
    # The constant comes last, so that only one rounding is as large as the result's.
    return _horner(square, terms[2::2]).times_plus(x, _horner(square, terms[1::2])).times_plus(x, terms[0])


def _horner(x: Lanes, terms: tuple[float, ...]) -> Lanes:
    total = x.like(terms[-1])
    for term in reversed(terms[:-1]):
        total = total.times_plus(x, term)
    return total


@functools.cache
def _economised(curve: Curve, low: float, high: float, tolerance: float) -> tuple[float, ...]:
    """Interpolates with far too many terms, and drops the highest by subtracting Chebyshev polynomials."""
    with decimal.localcontext(_CONTEXT):
        middle, radius = Decimal((low + high) / 2), Decimal((high - low) / 2)
        nodes = [middle + radius * Decimal(math.cos(math.pi * (n + 0.5) / _NODES)) for n in range(_NODES)]
        terms = _interpolated(nodes, [curve(node) for node in nodes])
        chebyshev = [[Decimal(1)], [-middle / radius, 1 / radius]]
        while len(chebyshev) < _NODES:
            raised = _times_root(chebyshev[-1], middle)
            pairs = itertools.zip_longest(raised, chebyshev[-2], fillvalue=Decimal(0))
            chebyshev.append([2 * term / radius - earlier for term, earlier in pairs])
        error = Decimal(0)
        for highest in reversed(chebyshev[1:]):
            share = terms[-1] / highest[-1]
            error += abs(share)
            if float(error) > tolerance:
                break
            terms = [term - share * each for term, each in zip(terms, highest, strict=True)][:-1]
        return tuple(map(float, terms))


def _interpolated(nodes: list[Decimal], values: list[Decimal]) -> list[Decimal]:
    """By divided differences. The lowest power comes first."""
    for order in range(1, len(nodes)):
        values[order:] = [
            (values[n] - values[n - 1]) / (nodes[n] - nodes[n - order]) for n in range(order, len(nodes))
        ]
    terms: list[Decimal] = []
    for node, value in zip(reversed(nodes), reversed(values), strict=True):
        terms = _times_root(terms, node)
        terms[0] += value
    return terms


def _times_root(terms: list[Decimal], root: Decimal) -> list[Decimal]:
    """The polynomial times `x - root`."""
    return [lower - root * term for lower, term in itertools.pairwise([Decimal(0), *terms, Decimal(0)])]

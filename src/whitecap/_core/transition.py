"""What many steps without input do to a recursive filter's state.

A filter can be split along time by running each segment from rest, and carrying the end states forward with a
power of the transition matrix. With clustered poles, that product cancels by about as many digits as the
serial loop loses, and so needs twice the working precision. The powers are therefore found in exact integers,
and handed over as sums of two doubles. The carried state is then as good as one rounding leaves it.
"""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .cached import cached
from .cascade import Cascade

_FRACTION_BITS = 400
_MOST_GROWTH_BITS = 80  # beyond this an unstable filter could overflow where the serial loop does not
_MOST_DOUBLINGS = 44

Matrix = NDArray[np.object_]  # of Python integers, in units of 2**-_FRACTION_BITS


class Transition:
    """Complex coefficients act on states as pairs of reals, so matrices are always real."""

    def __init__(self, cascade: Cascade) -> None:
        self._squarings: dict[int, Matrix | None] = {
            0: _one_step(cascade) if np.isfinite(cascade.rows).all() else None
        }
        # This far below the rounding error, a state's influence shows in no digit of any result.
        self._negligible_bits = _FRACTION_BITS + round(1.5 * math.log2(np.finfo(cascade.dtype).eps))

    def power(self, steps: int) -> NDArray[np.float64] | None:
        """The matrix for this many steps as `[row, column, (high, low)]`, or None if it grows too large."""
        matrices = [self._doubled(bit) for bit in range(steps.bit_length()) if steps >> bit & 1]
        exact = functools.reduce(_product, matrices)
        if exact is None:
            return None
        pairs = [(high := float(value), float(value - int(high))) for value in exact.ravel().tolist()]
        return np.ldexp(pairs, -_FRACTION_BITS).reshape(*exact.shape, 2)

    @cached
    def memory(self) -> int | None:
        """Steps after which the initial state no longer matters, or None if it always does."""
        for bit in range(_MOST_DOUBLINGS):
            matrix = self._doubled(bit)
            if matrix is None:
                return None
            if _bits(matrix) < self._negligible_bits:
                break
        else:
            return None
        if bit < 4:
            return 1 << bit
        # Three bisections between the last two powers of two.
        steps, known = 1 << (bit - 1), self._doubled(bit - 1)
        for finer in range(bit - 2, bit - 5, -1):
            further = _product(known, self._doubled(finer))
            if further is None or _bits(further) >= self._negligible_bits:
                steps, known = steps + (1 << finer), further
        return steps + (1 << (bit - 4))

    def _doubled(self, bit: int) -> Matrix | None:
        if bit not in self._squarings:
            half = self._doubled(bit - 1)
            self._squarings[bit] = _product(half, half)
        return self._squarings[bit]


@functools.lru_cache(maxsize=64)
def transition_of(cascade: Cascade) -> Transition:
    """The first numerator meets only the input, so a section shares this with the run for its gradient."""
    numerator = (cascade.order + 1) * cascade.dtype.itemsize
    return _shared_transition(cascade._replace(packed=bytes(numerator) + cascade.packed[numerator:]))


_shared_transition = functools.lru_cache(maxsize=64)(Transition)


def _bits(matrix: Matrix) -> int:
    return max(map(int.bit_length, matrix.ravel().tolist()))


def _product(left: Matrix | None, right: Matrix | None) -> Matrix | None:
    if left is None or right is None:
        return None
    product: Matrix = np.dot(left, right) >> _FRACTION_BITS
    return product if _bits(product) < _FRACTION_BITS + _MOST_GROWTH_BITS else None


def _one_step(cascade: Cascade) -> Matrix | None:
    """Runs the filter's own equations on matrices: each value is its row of weights on the old state."""
    parts, order = 2 if cascade.dtype.kind == "c" else 1, cascade.order
    size = cascade.states * parts
    old = (np.eye(size, dtype=int).astype(object) << _FRACTION_BITS).reshape(
        cascade.sections, order, parts, size
    )
    new, sample = np.zeros_like(old), np.zeros_like(old[0, 0])

    def times(coefficient: Any, value: Matrix) -> Matrix:
        product = value * _fixed(coefficient.real)
        if parts == 2:
            product += np.stack([-value[1], value[0]]) * _fixed(coefficient.imag)
        return product >> _FRACTION_BITS

    for section, row in enumerate(cascade.rows.tolist()):
        output = times(row[0], sample) + old[section, 0]
        new[section, :-1] = old[section, 1:]
        for delay in range(order):
            new[section, delay] += times(row[1 + delay], sample) - times(row[1 + order + delay], output)
        sample = output
    matrix = new.reshape(size, size)
    return matrix if _bits(matrix) < _FRACTION_BITS + _MOST_GROWTH_BITS else None


def _fixed(value: float) -> int:
    numerator, denominator = value.as_integer_ratio()
    return (numerator << _FRACTION_BITS) // denominator

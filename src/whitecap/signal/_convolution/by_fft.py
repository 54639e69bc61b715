"""Convolution by way of the FFT, in the direct method's dtype. Integers stay exact."""

import math
from typing import NamedTuple

import numpy as np

from ..._core.arrays import Array, operand_dtype
from ..._interop import library_of
from ..._ops.any_library import dtype_of
from .._spectra import fftconvolve
from .._spectra.operands import adopted
from .pair import Pair, count_of

# Sums below 2**46 come through transforms in double precision with an error far below one half.
_EXACT_BITS = 46
_INT64, _FLOAT64 = np.dtype(np.int64), np.dtype(np.float64)


class Digits(NamedTuple):
    """Integers cut into digits that are short enough to convolve exactly."""

    bits: tuple[int, int]  # of a digit of each operand
    counts: tuple[int, int]
    kept_bits: int  # of the result

    def products(self) -> list[tuple[int, int, int]]:
        """Each pair of digits that reaches the result, and its place there."""
        places = (
            (i, j, i * self.bits[0] + j * self.bits[1])
            for i in range(self.counts[0])
            for j in range(self.counts[1])
        )
        return [each for each in places if each[2] < self.kept_bits]


def digits_of(pair: Pair) -> Digits:
    """The fewest digits. If the dtypes alone do not settle on one, it waits for the operands' extremes."""
    room = _EXACT_BITS - min(count_of(pair.first), count_of(pair.second)).bit_length()
    widths = [8 * dtype_of(x).itemsize for x in pair[:2]]
    if sum(widths) > room:
        widths = [_magnitude_bits(x) for x in pair[:2]]
    choices = (
        Digits(
            (bits, room - bits),
            (-(-widths[0] // bits), -(-widths[1] // (room - bits))),
            8 * pair.dtype.itemsize,
        )
        for bits in range(1, room)
    )
    return min(choices, key=lambda digits: math.prod(digits.counts))


def convolve_by_fft(pair: Pair, mode: str) -> Array:
    library = library_of(pair.like)
    if pair.dtype.kind in "iu":
        return library.astype(_convolve_integers(pair, mode), pair.dtype)
    # As in SciPy, integers among the operands are transformed in double precision.
    dtype = np.promote_types(pair.dtype, np.float32)
    if any(dtype_of(x).kind in "biu" for x in pair[:2]):
        dtype = np.promote_types(dtype, np.float64)
    first, second = (library_of(x).astype(x, operand_dtype(dtype_of(x), dtype)) for x in pair[:2])
    sums = fftconvolve(first, second, mode)
    return sums > 0.5 if pair.dtype.kind == "b" else library.astype(sums, pair.dtype)


def _convolve_integers(pair: Pair, mode: str) -> Array:
    library, digits = library_of(pair.like), digits_of(pair)

    def digit(operand: int, index: int) -> Array:
        x, bits, count = pair[:2][operand], digits.bits[operand], digits.counts[operand]
        if count > 1 or dtype_of(x) == np.uint64:
            x = library_of(x).astype(x, _INT64) >> index * bits
            x = x if index == count - 1 else x & (1 << bits) - 1  # the last digit keeps the sign
        return adopted(x, pair.like, _FLOAT64)

    total = None
    for i, j, place in digits.products():
        product = library.astype(library.xp.round(fftconvolve(digit(0, i), digit(1, j), mode)), _INT64)
        total = product if total is None else total + (product << place)
    return total


def _magnitude_bits(x: Array) -> int:
    library = library_of(x)
    if dtype_of(x).kind != "i":  # torch orders no wide unsigned integers
        x = library.astype(x, _INT64)
    return max(1, int(x.max()).bit_length(), int(x.min()).bit_length())

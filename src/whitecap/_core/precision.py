"""The precision in which an image filter sums.

SciPy sums in double precision and cuts off the fraction for an integer result, so a last bit can change that
result by one. Single precision may stand in only where every sum is exact.
"""

import math
from collections.abc import Iterable

import numpy as np

from .arrays import DType

SINGLE, DOUBLE = np.dtype(np.float32), np.dtype(np.float64)
# Whole numbers up to these are exact with a bit to spare, which keeps a mean off the next whole number.
EXACT_UP_TO = {SINGLE: 2.0**23, DOUBLE: 2.0**52}


def float_precision(stored: DType, result: DType) -> DType:
    """For a floating-point result: the least that holds both real dtypes."""
    return np.result_type(stored, result, SINGLE)


def largest(dtype: DType) -> float:
    """The greatest magnitude among an integer dtype's values; infinity for floats."""
    return math.inf if dtype.kind == "f" else 2.0 ** (8 * dtype.itemsize - (dtype.kind == "i"))


def denominator(values: Iterable[float]) -> float:
    """The least power of two that makes the values whole; infinity if it is beyond any use."""
    least = max(value.as_integer_ratio()[1] if math.isfinite(value) else math.inf for value in values)
    return float(least) if least <= EXACT_UP_TO[DOUBLE] else math.inf


def sum_span(magnitude: float, fill: float, weights: list[float]) -> float:
    """How many of its finest steps a weighted sum of whole samples and of the fill value can span."""
    gain = max(sum(map(abs, weights)), 1) * denominator(weights)
    return max(magnitude, abs(fill)) * denominator([fill]) * gain if math.isfinite(fill + gain) else math.inf

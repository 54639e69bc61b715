"""Whether sums or transforms are quicker. The costs were measured on an H100 and on two AVX2 cores."""

import math
from typing import NamedTuple

from ..._interop import library_of
from .by_fft import digits_of
from .pair import Pair, Window, count_of, dtype_of


class Costs(NamedTuple):
    """Nanoseconds, for real numbers in single precision."""

    multiply: float
    integer_multiply: dict[int, float]  # by the bytes of the result
    move: float  # of an output, by the direct method
    transform_calls: float  # beyond the direct method's one call
    block_sample: float  # transformed in a block along one axis
    whole_sample: float  # transformed in one piece, for each doubling of the size
    longest_blocked_taps: int


_CPU = Costs(0.017, {1: 0.03, 2: 0.012, 4: 0.025, 8: 0.12}, 0.5, 80_000, 5, 0.7, 2**14)
_GPU = Costs(4.2e-5, {1: 8e-5, 2: 8e-5, 4: 8e-5, 8: 3e-4}, 1e-3, 150_000, 5e-3, 1.5e-3, 2**11)
_LONG_DOUBLE_MULTIPLY = 3.0
_ROUNDING = 1.5  # what converting integers there and back does to the cost of a transform


def quicker_method(pair: Pair, window: Window) -> str:
    dtype = pair.dtype
    if dtype.kind == "O":
        return "direct"
    costs = _CPU if library_of(pair.like).gpu(pair.like) is None else _GPU
    direct, transforms = _direct_cost(pair, window, costs), _transform_cost(pair, window, costs)
    if transforms < direct and dtype.kind in "iu":
        transforms *= len(digits_of(pair).products())
    return "fft" if transforms < direct else "direct"


def _direct_cost(pair: Pair, window: Window, costs: Costs) -> float:
    dtype, parts = pair.dtype, [1 + (dtype_of(x).kind == "c") for x in pair[:2]]
    words = max(1, dtype.itemsize // 4 // max(parts))
    if dtype.kind in "iu":
        multiply = costs.integer_multiply[dtype.itemsize]
    else:
        multiply = math.prod(parts) * (
            _LONG_DOUBLE_MULTIPLY if dtype.char in "gG" else costs.multiply * words
        )
    taps = min(count_of(pair.first), count_of(pair.second))
    return math.prod(window.outputs) * (costs.move * words * max(parts) + taps * multiply)


def _transform_cost(pair: Pair, window: Window, costs: Costs) -> float:
    dtype = pair.dtype
    words = max(1, dtype.itemsize // 4) if dtype.kind in "fc" else 2 * _ROUNDING
    lengths = list(zip(pair.first.shape, pair.second.shape, strict=True))
    # A circular convolution need only keep its wrapped part away from the window.
    samples = math.prod(
        max(start + outputs, a + b - 1 - start)
        for start, outputs, (a, b) in zip(*window, lengths, strict=True)
    )
    convolved = [(a, b) for a, b in lengths if min(a, b) > 1]
    if len(convolved) == 1 and min(convolved[0]) <= min(costs.longest_blocked_taps, max(convolved[0]) // 4):
        return costs.transform_calls / 2 + words * samples * costs.block_sample
    return costs.transform_calls + words * samples * math.log2(samples) * costs.whole_sample

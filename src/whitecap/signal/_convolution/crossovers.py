"""Whether sums or transforms are quicker. The costs were measured on an H100 and on two AVX2 cores."""

import functools
import math
from typing import NamedTuple

import numpy as np

from ..._core.arrays import DType, Shape
from ..._interop import library_of
from ..._ops.any_library import dtype_of
from .by_fft import digits_of
from .pair import Pair, Window

Shapes = tuple[Shape, Shape]


class Costs(NamedTuple):
    """Nanoseconds, for real numbers in single precision."""

    multiply: float
    integer_multiply: dict[int, float]  # by the bytes of the result
    move: float  # of an output, by the direct method
    transform_calls: float  # beyond the direct method's one call
    block_calls: float  # likewise, for blocks
    block_sample: float  # transformed in a block along one axis
    whole_sample: float  # transformed in one piece, for each doubling of the size
    least_outputs: int  # that keep the direct method's tiles busy


_CPU = Costs(0.026, {1: 0.02, 2: 0.018, 4: 0.037, 8: 0.19}, 0.8, 200_000, 100_000, 6, 0.6, 4)
_GPU = Costs(4.2e-5, {1: 8e-5, 2: 8e-5, 4: 8e-5, 8: 3e-4}, 7e-4, 250_000, 65_000, 3.8e-3, 2.7e-3, 2**18)
_LONG_DOUBLE_MULTIPLY = 3.0
_LONGEST_BLOCKED = 2**14  # beyond this many taps, transforms win however they are done
_RESTAGING = 1.8  # what copying a tile for each plane of taps does to the cost of a multiplication
_MOST_IDLING = 16  # what few outputs can do to the cost of a multiplication
_ROUNDING = 1.1  # what converting integers there and back does to the cost of a transform


def quicker_method(pair: Pair, window: Window) -> str:
    first, second, like, dtype = pair
    library = library_of(like)
    on_gpu = library.gpu(like) is not None
    gain = gain_by_fft((first.shape, second.shape), (dtype_of(first), dtype_of(second)), window, on_gpu)
    if gain > 1 and dtype.kind in "iu" and library.backend != "dask":  # whose tasks choose again
        gain /= len(digits_of(pair).products())
    return "fft" if gain > 1 else "direct"


@functools.lru_cache(maxsize=512)
def gain_by_fft(shapes: Shapes, dtypes: tuple[DType, DType], window: Window, on_gpu: bool) -> float:
    dtype, costs = np.promote_types(*dtypes), _GPU if on_gpu else _CPU
    if dtype.kind == "O":
        return 0
    parts = [1 + (each.kind == "c") for each in dtypes]
    return _direct_cost(shapes, dtype, parts, window, costs) / _transform_cost(shapes, dtype, window, costs)


def _direct_cost(shapes: Shapes, dtype: DType, parts: list[int], window: Window, costs: Costs) -> float:
    words = max(1, dtype.itemsize // 4 // max(parts))
    if dtype.kind in "iu":
        multiply = costs.integer_multiply[dtype.itemsize]
    else:
        multiply = math.prod(parts) * (
            _LONG_DOUBLE_MULTIPLY if dtype.char in "gG" else costs.multiply * words
        )
    tap_shape = min(shapes, key=math.prod)
    taps = math.prod(tap_shape) * (_RESTAGING if sum(count > 1 for count in tap_shape) > 2 else 1)
    outputs = math.prod(window.outputs)
    idling = min(max(1, costs.least_outputs / outputs), _MOST_IDLING)
    return outputs * (costs.move * words * max(parts) + taps * multiply * idling)


def _transform_cost(shapes: Shapes, dtype: DType, window: Window, costs: Costs) -> float:
    words = max(1, dtype.itemsize // 4) if dtype.kind in "fc" else 2 * _ROUNDING
    lengths = list(zip(*shapes, strict=True))
    # A circular convolution need only keep its wrapped part away from the window.
    samples = math.prod(
        max(start + outputs, a + b - 1 - start)
        for start, outputs, (a, b) in zip(*window, lengths, strict=True)
    )
    convolved = [(a, b) for a, b in lengths if min(a, b) > 1]
    if len(convolved) == 1 and min(convolved[0]) <= min(_LONGEST_BLOCKED, max(convolved[0]) // 4):
        return costs.block_calls + words * samples * costs.block_sample
    return costs.transform_calls + words * samples * math.log2(samples) * costs.whole_sample

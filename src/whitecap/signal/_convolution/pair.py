"""Two checked operands, and the part of their convolution that a mode keeps."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..._core.arrays import Array, DType, Shape
from ..._interop import library_of
from ..._interop.numpy import NUMPY
from .._spectra.operands import accepted_pair

_MODES = ("full", "same", "valid")


class Pair(NamedTuple):
    first: Array
    second: Array
    like: Array  # the one of them whose kind the result takes; the other may still be on the host
    dtype: DType  # of the result


class Window(NamedTuple):
    """A box within the full convolution."""

    start: Shape
    outputs: Shape


def checked_pair(in1: Any, in2: Any) -> Pair:
    in1, in2 = (
        NUMPY.accept(x, name) if library_of(x) is NUMPY else x for x, name in ((in1, "in1"), (in2, "in2"))
    )
    if type(in1) is type(in2) is np.ndarray and "O" in (in1.dtype.char, in2.dtype.char):
        first, second, like = in1, in2, in1
    else:
        first, second, like = accepted_pair(in1, in2, ("in1", "in2"))
    if first.ndim != second.ndim:
        raise ValueError(
            f"in1 has {first.ndim} dimensions and in2 has {second.ndim}, but they must have as many"
        )
    return Pair(first, second, like, np.promote_types(dtype_of(first), dtype_of(second)))


def kept_window(mode: str, pair: Pair) -> Window:
    if mode not in _MODES:
        raise ValueError(f"mode is {mode!r}, but the choices are {', '.join(_MODES)}")
    lengths = list(zip(pair.first.shape, pair.second.shape, strict=True))
    if mode == "full":
        return Window((0,) * len(lengths), tuple(max(0, a + b - 1) for a, b in lengths))
    if mode == "same":
        return Window(tuple((b - 1) // 2 for _, b in lengths), tuple(pair.first.shape))
    if any(a < b for a, b in lengths) and any(a > b for a, b in lengths):
        shapes = f"{tuple(pair.first.shape)} and {tuple(pair.second.shape)}"
        raise ValueError(f"mode 'valid' needs one input to cover the other, but they are {shapes}")
    return Window(tuple(min(a, b) - 1 for a, b in lengths), tuple(abs(a - b) + 1 for a, b in lengths))


def dtype_of(x: Array) -> DType:
    return library_of(x).dtype(x)


def count_of(x: Array) -> int:
    return math.prod(x.shape)


def conjugated(x: Array) -> Array:
    library = library_of(x)
    return library.xp.conj(x) if library.dtype(x).kind in "cO" else x


def mirrored(x: Array) -> Array:
    """What turns a correlation with x into a convolution."""
    library, dtype, axes = library_of(x), dtype_of(x), tuple(range(x.ndim))
    if library.backend == "torch" and dtype.kind == "u":  # torch reverses no wide unsigned integers
        return library.xp.flip(x.view(getattr(library.xp, dtype.name[1:])), axis=axes).view(x.dtype)
    return library.xp.flip(conjugated(x), axis=axes)

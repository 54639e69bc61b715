"""Two checked operands, and the part of their convolution that a mode keeps."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from ..._core.arrays import Array, DType, Shape
from ..._interop import library_of
from ..._ops.any_library import dtype_of
from ..._ops.chunkwise import without_empty_chunks
from .._spectra.operands import accepted_pair

_MODES = ("full", "same", "valid")
_KINDS = set("biufcO")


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
    ours, theirs = library_of(in1), library_of(in2)
    first = like = ours.accept(in1, "in1")
    second = theirs.accept(in2, "in2")
    dtypes = ours.dtype(first), theirs.dtype(second)
    # Numbers or objects that lie together already need no more care, which saves time in small calls.
    if ours is not theirs or ours.gpu(first) != ours.gpu(second) or {each.kind for each in dtypes} - _KINDS:
        first, second, like = accepted_pair(first, second, ("in1", "in2"))
    if first.ndim != second.ndim:
        raise ValueError(
            f"in1 has {first.ndim} dimensions and in2 has {second.ndim}, but they must have as many"
        )
    return Pair(first, second, like, np.promote_types(*dtypes))


def kept_window(mode: str, pair: Pair) -> Window:
    if mode not in _MODES:
        raise ValueError(f"mode is {mode!r}, but the choices are {', '.join(_MODES)}")
    return _window(mode, pair.first.shape, pair.second.shape)


@functools.lru_cache(maxsize=512)
def _window(mode: str, first: Shape, second: Shape) -> Window:
    lengths = list(zip(first, second, strict=True))
    if mode == "full":
        return Window((0,) * len(lengths), tuple(max(0, a + b - 1) for a, b in lengths))
    if mode == "same":
        return Window(tuple((b - 1) // 2 for b in second), tuple(first))
    if any(a < b for a, b in lengths) and any(a > b for a, b in lengths):
        raise ValueError(
            f"in mode 'valid' one input must cover the other, unlike {tuple(first)} and {tuple(second)}"
        )
    return Window(tuple(min(a, b) - 1 for a, b in lengths), tuple(abs(a - b) + 1 for a, b in lengths))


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
    return library.xp.flip(conjugated(without_empty_chunks(x)), axis=axes)

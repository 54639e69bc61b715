"""Small questions and steps that every array library spells in its own way."""

from typing import Any

import numpy as np

from .._core.arrays import Array, DType
from .._interop import library_of


def dtype_of(x: Array) -> DType:
    return x.dtype if type(x) is np.ndarray else library_of(x).dtype(x)


def is_on_gpu(x: Any) -> bool:
    library = library_of(x)
    return library.backend == "cuda" or library.gpu(x) is not None


def is_trained(coefficients: Any) -> bool:
    """Whether an optimiser may change them, even if no gradient is being recorded now."""
    return getattr(coefficients, "requires_grad", False)


def moved(x: Array, source: int | tuple[int, ...], target: int | tuple[int, ...]) -> Array:
    """`moveaxis` for axes counted from the front, at no cost when nothing moves."""
    if source == target:
        return x
    if type(source) is int and target in (source - 1, source + 1):  # NumPy does this ten times sooner
        return x.swapaxes(source, target)
    return library_of(x).xp.moveaxis(x, source, target)


def ramp(count: int, like: Array, first: float = 0, step: int = 1, dtype: str = "float64") -> Array:
    """`arange`, made where `like` lives, since an upload would wait. Call it while working on `like`."""
    library = library_of(like)
    xp, device = library.xp, getattr(like, "device", None)
    steps = xp.arange(first, first + count * step, step, dtype=getattr(xp, dtype), device=device)
    return library.adopt(steps, like) if device is None else steps

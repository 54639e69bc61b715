"""Image files as a lazy stack."""

import numbers
from typing import Any

from ..._core.arrays import Array
from ...io._images.stack import stack_of

__all__ = ["imread"]

_DEVICES = {"numpy": "cpu", "cupy": "cuda"}


def imread(fname: Any, nframes: int = 1, *, arraytype: str = "numpy") -> Array:
    """`whitecap.io.imread`, but files of several pages each are stacked along a new first axis."""
    if arraytype not in _DEVICES:
        raise ValueError(f"arraytype is {arraytype!r}, but the choices are 'numpy' and 'cupy'")
    if not isinstance(nframes, numbers.Integral):
        raise ValueError(f"nframes counts frames, so it cannot be {nframes!r}")  # the type that callers catch
    return stack_of(fname, nframes, _DEVICES[arraytype], keeps_files_apart=True)

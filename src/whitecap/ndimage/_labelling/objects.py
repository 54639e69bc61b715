"""Numbering the objects of an image."""

import math
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType
from ..._core.neighbours import Labelling, Steps, steps_across_faces, steps_of
from ..._interop import library_of
from ..._interop.host import host_array
from ..._ops import components
from .._arguments import image
from .._output import output_for

_NARROW, _WIDE = np.dtype(np.int32), np.dtype(np.int64)
_LEAST_WIDE_SIZE = 2**31 - 2  # from which SciPy's labels are 64-bit


def label(input: Any, structure: Any = None, output: Any = None) -> tuple[Array, int] | int:
    """Numbers the connected objects of nonzero samples from 1, in the order of their first samples.

    Returns the labels and their number, or only the number if `output` is an array.
    """
    x, _ = image(input)
    shape, library = tuple(x.shape), library_of(x)
    steps = steps_across_faces(x.ndim) if structure is None else _steps(structure, x.ndim)
    if not isinstance(output, type | np.dtype) and tuple(getattr(output, "shape", shape)) != shape:
        raise ValueError(f"output has the shape {tuple(output.shape)}, but the input's is {shape}")
    size = math.prod(shape)
    out = output_for(output, x, _WIDE if size >= _LEAST_WIDE_SIZE else _NARROW)
    if out.dtype.kind == "c":
        raise TypeError(f"output must be real, but its dtype is {out.dtype}")
    most = _most_labels(out.dtype)
    if size:
        is_wide = out.dtype == _WIDE or min(size, most) >= 2**31
        labels, found = components.label(x, Labelling(steps, _WIDE if is_wide else _NARROW))
        count = int(found)
    else:
        labels, count = library.adopt(np.empty(shape, out.dtype), x), 0
    if count > most:
        raise RuntimeError(f"there are {count} objects, but output's dtype {out.dtype} can number {most}")
    labels = out.deliver(labels)
    return (labels, count) if out.array is None else count


def _steps(structure: Any, rank: int) -> Steps:
    members = host_array(structure) != 0
    if members.ndim != rank:
        raise RuntimeError(f"structure has {members.ndim} axes, but the input has {rank}")
    if members.shape != (3,) * rank:
        raise ValueError(f"structure must have 3 samples along each axis, but its shape is {members.shape}")
    if members.tobytes() != members.tobytes()[::-1]:
        raise AssertionError("structure must be symmetric about its centre")  # SciPy's type
    return steps_of(members)


def _most_labels(dtype: DType) -> int:
    """SciPy counts in a boolean as in a byte."""
    if dtype.kind == "f":
        return 2 ** (np.finfo(dtype).nmant + 1)
    return 2 ** (8 * dtype.itemsize - (dtype.kind == "i")) - 1

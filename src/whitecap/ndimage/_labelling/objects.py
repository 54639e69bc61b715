"""Numbering the objects of an image."""

import math
from typing import Any

import numpy as np

from ..._core.neighbours import Labelling, Steps, most_labels, steps_across_faces, steps_of
from ..._interop import library_of
from ..._interop.host import host_array
from ..._ops import components
from ..._ops.lazy import is_lazy, known
from .._arguments import chosen_axes, image
from .._output import output_for

_NARROW, _WIDE = np.dtype(np.int32), np.dtype(np.int64)
_LEAST_WIDE_SIZE = 2**31 - 2  # from which SciPy's labels are 64-bit


def label(input: Any, structure: Any = None, output: Any = None, *, wrap_axes: Any = None) -> Any:
    """Numbers the connected objects of nonzero samples from 1, in the order of their first samples.

    Returns the labels and their number, or only the number if `output` is an array. For a Dask array both
    are lazy. Objects go on from one end to the other of each of `wrap_axes`, as in dask-image.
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
    periodic = () if wrap_axes is None else tuple(sorted(chosen_axes(wrap_axes, x.ndim, "wrap_axes")))
    if size or is_lazy(x):
        is_wide = out.dtype == _WIDE or min(size, most_labels(out.dtype)) >= 2**31
        labels, count = components.label(
            x, Labelling(steps, _WIDE if is_wide else _NARROW, periodic, out.dtype)
        )
    else:
        labels, count = library.adopt(np.empty(shape, out.dtype), x), 0
    labels = out.deliver(labels)
    return (labels, count) if out.array is None else count


def _steps(structure: Any, rank: int) -> Steps:
    members = host_array(known(structure, "structure")) != 0
    if members.ndim != rank:
        raise RuntimeError(f"structure has {members.ndim} axes, but the input has {rank}")
    if members.shape != (3,) * rank:
        raise ValueError(f"structure must have 3 samples along each axis, but its shape is {members.shape}")
    if members.tobytes() != members.tobytes()[::-1]:
        raise AssertionError("structure must be symmetric about its centre")  # SciPy's type
    return steps_of(members)

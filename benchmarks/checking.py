"""Whether an answer is SciPy's."""

from typing import Any

import numpy as np

from .devices import Cpu


def arrays_in(result: Any) -> list[Any]:
    """The arrays of a result, which may be nested in tuples and dicts."""
    if isinstance(result, dict):
        result = [result[key] for key in sorted(result)]
    return (
        [array for each in result for array in arrays_in(each)]
        if isinstance(result, tuple | list)
        else [result]
    )


def agrees(device: Cpu, actual: Any, expected: Any, roundings: float) -> bool:
    if isinstance(expected, list) and hasattr(actual, "shape"):  # a GPU's table for a list of coordinates
        expected = np.array(expected)
    for ours, theirs in zip(arrays_in(actual), arrays_in(expected), strict=True):
        ours, theirs = np.asarray(device.get(ours) if hasattr(ours, "shape") else ours), np.asarray(theirs)
        if (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
            return False
        if theirs.dtype.kind in "fc":
            allowed = roundings * np.finfo(theirs.dtype).eps * np.abs(theirs).max(initial=0)
            if not np.abs(ours - theirs).max(initial=0) <= allowed:
                return False
        elif not np.array_equal(ours, theirs):
            return False
    return True

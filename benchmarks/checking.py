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
    if isinstance(expected, dict):
        if actual.keys() != expected.keys():
            return False
        actual, expected = [actual[key] for key in expected], list(expected.values())
    if isinstance(expected, tuple | list) and isinstance(actual, tuple | list):
        pairs = zip(actual, expected, strict=True)
        return all(agrees(device, ours, theirs, roundings) for ours, theirs in pairs)
    ours, theirs = _table(device.get(actual) if hasattr(actual, "shape") else actual), _table(expected)
    if (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
        return False
    if theirs.dtype.kind not in "fc":
        return np.array_equal(ours, theirs)
    allowed = roundings * np.finfo(theirs.dtype).eps * np.abs(theirs).max(initial=0)
    return bool(np.abs(ours - theirs).max(initial=0) <= allowed)


def _table(rows: Any) -> Any:
    """Where SciPy gives a list of coordinates or an array of histograms, a GPU gives one array."""
    rows = np.asarray(rows)
    return np.array(rows.tolist()) if rows.dtype == object else rows

"""Runs a NumPy call in CuPy, and notices where CuPy's answer would not be NumPy's."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.arrays import Array, DType
from .._interop.exchange.conversion import leaves, mapped_over
from .place import Place, share_memory
from .program import DTYPES

_SAMPLE_LENGTH = 8


class Unsuited(Exception):
    """The call must run on the host."""


def as_numpy(place: Place, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """NumPy hands a call on CuPy's arrays to CuPy, which wants all of them on the GPU."""
    uploads: list[Array] = []

    def on_device(x: Any) -> Any:
        if not isinstance(x, np.ndarray) or place.holds(x):
            return x
        if type(x) is not np.ndarray or x.dtype not in DTYPES:
            raise Unsuited
        uploads.append(place.brought(x))
        return uploads[-1]

    args, kwargs = mapped_over((args, kwargs), on_device)
    if function is operator.setitem and place.holds(args[2]) and share_memory(args[0], args[2]):
        args = (*args[:2], args[2].copy())  # NumPy reads it first
    is_indexing = function in (operator.getitem, operator.setitem)
    try:
        if is_indexing:
            _check_index(place, *args)
        result = function(*args, **kwargs)
    except MemoryError:
        raise
    except Exception:  # CuPy refuses in many ways, and if the call is wrong, NumPy will say why
        raise Unsuited from None
    if any(result is each for each in uploads):  # it was an `out`
        raise Unsuited
    given = leaves((args, kwargs))
    is_new = any(place.holds(x) and not any(x is each for each in given) for x in leaves(result))
    if is_new and not is_indexing and not any(callable(x) and not isinstance(x, type) for x in given):
        expected = _numpys_dtypes(place, function, args, kwargs)
        if expected is not None and expected != _dtypes(result):
            raise Unsuited
    return result


def _check_index(place: Place, array: Array, key: Any, *value: Any) -> None:
    """CuPy wraps an index that is out of range, and stores any one of the values for a repeated index."""
    parts = [
        np.asarray(part) if type(part) is list else part for part in (key if type(key) is tuple else (key,))
    ]
    kinds = [part.dtype.kind if isinstance(part, np.ndarray) or place.holds(part) else "" for part in parts]
    widths = [
        part.ndim if kind == "b" else part is not None and part is not ... and not isinstance(part, bool)
        for part, kind in zip(parts, kinds, strict=True)
    ]
    axis = 0
    for part, kind, width in zip(parts, kinds, widths, strict=True):
        if (
            kind in ("i", "u")
            and part.size
            and not -array.shape[axis] <= int(part.min()) <= int(part.max()) < array.shape[axis]
        ):
            raise Unsuited
        axis += array.ndim - sum(widths) if part is ... else width
    if value and {"i", "u"}.intersection(kinds) and np.ndim(value[0]):
        positions = place.library.xp.arange(array.size).reshape(array.shape)[key]
        if np.unique(positions).size < positions.size:
            raise Unsuited


def _numpys_dtypes(place: Place, function: Callable[..., Any], args: Any, kwargs: Any) -> list[DType] | None:
    """From a trial on a few made-up elements; None if the other arguments do not suit so few."""
    random = np.random.default_rng(0)

    def sample(x: Any) -> Any:
        if not place.holds(x):
            return x
        shape = [min(length, _SAMPLE_LENGTH) for length in x.shape]
        return np.asarray(random.uniform(0.5, 1.5, shape)).astype(x.dtype)

    args, kwargs = mapped_over((args, kwargs), sample)
    try:
        with np.errstate(all="ignore"):
            return _dtypes(function(*args, **kwargs))
    except Exception:
        return None


def _dtypes(result: Any) -> list[DType]:
    return [x.dtype if hasattr(x, "dtype") else np.asarray(x).dtype for x in leaves(result)]

"""Recognises the caller's array library, and brings coefficients to where the data is."""

import importlib
from typing import Any

import numpy as np

from .._core.arrays import Array, DType
from .library import Library
from .numpy import NUMPY as NUMPY

# Each adapter is imported when an array from the package of the same name first appears.
_ARRAY_CLASSES = {"cupy": "ndarray", "torch": "Tensor", "dask": "Array"}
_library_of_type: dict[type, Library] = {np.ndarray: NUMPY, list: NUMPY, tuple: NUMPY}


def library_of(x: Any) -> Library:
    """The adapter for x. NumPy's serves whatever no other library claims."""
    return _library_of_type.get(type(x)) or _recognise(type(x))


def _recognise(kind: type) -> Library:
    ancestors = {(base.__module__.partition(".")[0], base.__name__) for base in kind.__mro__}
    library: Library = NUMPY
    for package, _ in ancestors.intersection(_ARRAY_CLASSES.items()):
        library = getattr(importlib.import_module(f"{__name__}.{package}"), package.upper())
    return _library_of_type.setdefault(kind, library)


def accepted(value: Any, name: str) -> tuple[Array, DType]:
    """An argument as an array of numbers of its own library, and the NumPy name of its dtype."""
    library = _library_of_type.get(type(value)) or _recognise(type(value))
    array = library.accept(value, name)
    dtype = library.dtype(array)
    if dtype.kind not in "biufc":
        raise TypeError(f"{name} must hold numbers, but its dtype is {dtype}")
    return array, dtype


def beside(coefficients: Array, data: Array, dtype: DType) -> Array:
    """Coefficients as a primitive takes them: in `dtype`, and in NumPy or else like the data."""
    theirs, ours = library_of(coefficients), library_of(data)
    if theirs is not NUMPY:
        if theirs.tracks_gradient(coefficients) and theirs is not ours:
            raise TypeError(
                f"the coefficients require a gradient, which a {ours.name} result cannot carry; "
                "pass the signal as a tensor too, or detach them"
            )
        their_gpu, our_gpu = theirs.gpu(coefficients), ours.gpu(data)
        if None not in (their_gpu, our_gpu) and their_gpu != our_gpu:
            raise ValueError(f"the signal is on GPU {our_gpu} but the coefficients are on GPU {their_gpu}")
        if theirs is ours or None not in (their_gpu, our_gpu):
            return ours.astype(ours.adopt(coefficients, data), dtype)
        coefficients = theirs.to_numpy(coefficients)
    return coefficients.astype(dtype, copy=False)

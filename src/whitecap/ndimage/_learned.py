"""Arguments beside the image that may be tensors which require a gradient, or lists that hold such."""

import sys
from typing import Any

import numpy as np

from .._core.arrays import Array
from .._interop import NUMPY, library_of
from .._interop.host import host_array, refuse_gradient
from .._ops.lazy import known

_NEVER_LEARNED = frozenset([int, float, np.float64, np.ndarray])


def is_learned(value: Any) -> bool:
    if type(value) in (list, tuple):
        return not _NEVER_LEARNED.issuperset(map(type, value)) and any(map(is_learned, value))
    return type(value) not in _NEVER_LEARNED and library_of(value).tracks_gradient(value)


def fixed(value: Any, name: str) -> Any:
    """An argument whose values the host needs at once: no part of it is lazy or requires a gradient."""
    if type(value) in (list, tuple):
        for each in value:
            fixed(each, name)
    elif library_of(value) is not NUMPY:
        refuse_gradient(known(value, name), name)
    return value


def constant(value: Any, name: str) -> Any:
    """An argument that may be lazy or stay on a GPU, but no part of which requires a gradient."""
    if type(value) not in (list, tuple):
        return refuse_gradient(value, name)
    for each in value:
        constant(each, name)
    return value


def as_tensor(value: Any, name: str, x: Array) -> Array:
    """Numbers and tensors, in lists to any depth, as one tensor on the device of the image x."""
    library = library_of(x)
    if library.backend != "torch":
        raise TypeError(
            f"{name} requires a gradient, which a {library.name} result cannot carry; "
            "pass the input as a tensor too"
        )
    if type(value) in (list, tuple) and _holds_tensor(value):
        parts = [as_tensor(each, name, x) for each in value]
        if len({part.shape for part in parts}) > 1:
            raise ValueError(f"the entries of {name} differ in shape")
        return library.xp.stack(parts)
    if library_of(value) is library:
        return library.adopt(library.accept(value, name), x)
    if type(value) in (int, float):  # a GPU fills it in, with no copy to wait for
        return x.new_full((), value, dtype=library.xp.float64)
    numbers = host_array(known(value, name))
    return library.adopt(numbers.astype(np.result_type(numbers, np.float64)), x)


def joined(value: Any, name: str, x: Array) -> Any:
    """A list of tensors as one, if the image x is a tensor too or a gradient is at stake. Else the value."""
    if type(value) not in (list, tuple) or "torch" not in sys.modules or not _holds_tensor(value):
        return value
    return as_tensor(value, name, x) if library_of(x).backend == "torch" or is_learned(value) else value


def _holds_tensor(value: Any) -> bool:
    if type(value) in (list, tuple):
        return any(map(_holds_tensor, value))
    return library_of(value).backend == "torch"

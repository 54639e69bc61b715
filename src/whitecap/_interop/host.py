"""Brings arguments to the host."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.arrays import PLAIN_TYPES, Array
from . import NUMPY, library_of
from .any_array import native


def refuse_gradient(value: Any, name: str) -> Any:
    """The value, which is about to be used as a constant."""
    if library_of(value).tracks_gradient(value):
        raise NotImplementedError(f"no gradient flows to {name}; detach it or use torch.no_grad()")
    return value


def on_host(value: Any, name: str = "these coefficients") -> Any:
    """An argument with its device arrays and tensors, also inside lists and tuples, copied to NumPy."""
    if type(value) in PLAIN_TYPES:
        return value
    if type(value) in (list, tuple):
        if PLAIN_TYPES.issuperset(map(type, value)):
            return value[:]
        return type(value)(on_host(each, name) for each in value)
    library = library_of(value)
    if library is NUMPY:
        value = native(value)
        library = library_of(value)
    if library is NUMPY:
        return value
    refuse_gradient(value, name)
    return library.to_numpy(library.accept(value, "an argument"))[()]


def host_array(small: Any, name: str = "these coefficients") -> NDArray[Any]:
    """Coefficients or a footprint as a NumPy array: they decide how work is split, so the host needs them."""
    return small if type(small) is np.ndarray else np.asarray(on_host(small, name))


def hosted(x: Array, name: str = "input") -> NDArray[Any]:
    """The data of a function that runs only on the host."""
    library = library_of(x)
    if library.tracks_gradient(x):
        raise NotImplementedError(
            f"no gradient flows through the host to {name}; detach it or use torch.no_grad()"
        )
    return library.to_numpy(library.accept(x, name))

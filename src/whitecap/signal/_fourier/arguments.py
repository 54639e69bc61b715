"""What the transforms ask of their arguments."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.memo import ArrayMemo, frozen
from ..._interop import accepted, library_of
from ..._interop.any_array import native
from ..._interop.host import refuse_gradient
from .._design import scipy_design

FLOAT64, COMPLEX128 = np.dtype(np.float64), np.dtype(np.complex128)
_windows = ArrayMemo()


def positive_count(value: Any, name: str, not_whole: type[Exception] = TypeError) -> int:
    try:
        count = operator.index(value)
    except TypeError:
        raise not_whole(f"{name} must be a whole number, not {value!r}") from None
    if count < 1:
        raise ValueError(f"{name} must be at least 1, but is {count}")
    return count


def on_host(value: Any, name: str) -> NDArray[Any]:
    """A small array that takes part in design work."""
    value, _ = accepted(native(value), name)
    return library_of(value).to_numpy(refuse_gradient(value, name))


def named_window(window: Any, length: int) -> NDArray[Any]:
    """`get_window`, remembered. A window's parameters may be arrays, so the key spells out their values."""
    return _windows.get(
        (window_key(window), length), lambda: frozen(scipy_design().get_window(window, length))
    )


def window_key(window: Any) -> Any:
    if hasattr(window, "ndim"):
        window = on_host(window, "a parameter of the window").tolist()
    return (type(window), *map(window_key, window)) if isinstance(window, tuple | list) else window

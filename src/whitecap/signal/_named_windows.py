"""Windows as `get_window` names them, and the key under which any design that uses one is remembered."""

from collections.abc import Hashable
from typing import Any

from numpy.typing import NDArray

from .._core.arrays import PLAIN_TYPES, DType
from .._core.memo import ArrayMemo, frozen
from .._core.precision import DOUBLE
from .._interop.host import host_array, on_host
from ._design import scipy_design

_PARAMETER = "a parameter of the window"
_windows = ArrayMemo()


def window_key(window: Any) -> Hashable:
    """A parameter may be an array, which its owner can change, so the key spells out its values."""
    kind = type(window)
    if kind in PLAIN_TYPES or (kind is tuple and PLAIN_TYPES.issuperset(map(type, window))):
        return window
    if isinstance(window, tuple | list):
        return kind, *map(window_key, window)
    values = host_array(window, _PARAMETER)
    return values.dtype, values.shape, *values.ravel().tolist()


def for_scipy(window: Any) -> Any:
    """The name, with its parameters on the host."""
    return on_host(window, _PARAMETER)


def named_window(window: Any, length: int, periodic: bool = True, dtype: DType = DOUBLE) -> NDArray[Any]:
    """`get_window`, remembered."""
    return _windows.get(
        (window_key(window), length, periodic, dtype),
        lambda: frozen(scipy_design().get_window(for_scipy(window), length, periodic).astype(dtype)),
    )

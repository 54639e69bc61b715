"""`ndarray` and `ufunc`, whose instances are both NumPy's and ours."""

from typing import Any

import cupy
import numpy as np

from .ufuncs import Ufunc


class _Covering(type):
    """A class that names what it `_covers` has all their instances as its own. Its subclasses do not."""

    def __instancecheck__(cls, instance: Any) -> bool:
        return issubclass(type(instance), cls)

    def __subclasscheck__(cls, other: type) -> bool:
        return issubclass(other, vars(cls).get("_covers", ())) or super().__subclasscheck__(other)


class ndarray(np.ndarray, metaclass=_Covering):
    """An array on the host or on the GPU. One made by calling this class, or a subclass, is on the host."""

    _covers = (np.ndarray, cupy.ndarray)

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return np.ndarray.__new__(np.ndarray if cls is ndarray else cls, *args, **kwargs)


class ufunc(metaclass=_Covering):
    """A universal function."""

    _covers = (np.ufunc, Ufunc)

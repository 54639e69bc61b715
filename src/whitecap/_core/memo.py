"""In-memory caches: bounded ones for arrays derived from coefficients, and lasting ones for compiled code."""

import functools
import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Made = TypeVar("Made")

_MOST_ENTRIES = 256
_MOST_BYTES = 64 << 20


class ArrayMemo:
    """Keeps the most recently used arrays, within a bound on their number and their bytes."""

    def __init__(self) -> None:
        self._clear()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._clear)  # another thread may have held the lock

    def _clear(self) -> None:
        self._lock = threading.Lock()
        self._arrays: OrderedDict[Hashable, Any] = OrderedDict()
        self._bytes = 0

    def get(self, key: Hashable, make: Callable[[], Any]) -> Any:
        with self._lock:
            array = self._arrays.get(key)
            if array is not None:
                self._arrays.move_to_end(key)
                return array
        array = make()
        if array.nbytes <= _MOST_BYTES:
            with self._lock:
                if self._arrays.setdefault(key, array) is array:
                    self._bytes += array.nbytes
                while self._bytes > _MOST_BYTES or len(self._arrays) > _MOST_ENTRIES:
                    self._bytes -= self._arrays.popitem(last=False)[1].nbytes
        return array


def made_once(make: Callable[..., Made]) -> Callable[..., Made]:
    """`functools.cache` for results that must last. That lets racing threads each make one, and keeps one."""
    made: dict[Hashable, Made] = {}
    locks: dict[Hashable, threading.Lock] = {}
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=locks.clear)

    @functools.cache
    def get(*key: Hashable) -> Made:
        with locks.setdefault(key, threading.Lock()):
            if key not in made:
                made[key] = make(*key)
        return made[key]

    return get


def frozen(vector: NDArray[Any]) -> NDArray[Any]:
    """An immutable copy of a 1-D array, for which `contents` costs nothing."""
    return np.frombuffer(vector.tobytes(), vector.dtype)


def contents(array: NDArray[Any]) -> Hashable:
    """A key that is equal for equal arrays."""
    base: Any = array.base
    is_frozen = type(base) is bytes and len(base) == array.nbytes and array.strides == (array.itemsize,)
    return array.dtype, array.shape, base if is_frozen else array.tobytes()

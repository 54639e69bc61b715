"""Callbacks written in C, as `scipy.LowLevelCallable` wraps them."""

import ctypes
import re
from typing import Any, NamedTuple

# The spellings of a pointer-sized integer.
_INDEX = re.compile(
    r"\b(npy_intp|long long|long)\b" if ctypes.sizeof(ctypes.c_long) == 8 else r"\b(npy_intp|long long)\b"
)


class CFunction(NamedTuple):
    address: int
    user_data: int


def _of_capsule(name: str, result: Any, *more: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, ctypes.py_object, *more)((f"PyCapsule_{name}", ctypes.pythonapi))


def c_function(callback: Any, signature: str) -> CFunction | None:
    """What a `LowLevelCallable` or a bare capsule holds, or None for a Python callable.

    `signature` is spelled as SciPy does, with `intptr_t` for indices.
    """
    if callable(callback):
        return None
    capsule = tuple.__getitem__(callback, 0) if isinstance(callback, tuple) and len(callback) else callback
    if type(capsule).__name__ != "PyCapsule":
        raise ValueError(f"the callback must be callable or a scipy.LowLevelCallable, not {callback!r}")
    name = _of_capsule("GetName", ctypes.c_char_p)(capsule)
    if name is not None and _INDEX.sub("intptr_t", name.decode()) != signature:
        raise ValueError(f"the callback's signature must be {signature!r}, not {name.decode()!r}")
    address = _of_capsule("GetPointer", ctypes.c_void_p, ctypes.c_char_p)(capsule, name)
    return CFunction(address, _of_capsule("GetContext", ctypes.c_void_p)(capsule) or 0)

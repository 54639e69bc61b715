"""What a name of NumPy's means in `whitecap.numpy`."""

import importlib
from types import ModuleType
from typing import Any

from ._device import reason_for_cpu

# On a GPU these have functions of their own. NumPy's other modules serve as they are.
_MIRRORED = (
    "numpy.fft", "numpy.lib", "numpy.lib.stride_tricks", "numpy.linalg", "numpy.random", "numpy.testing",
)  # fmt: skip


def member(module: ModuleType, name: str) -> Any:
    theirs = getattr(module, name)
    if name.startswith("_") or reason_for_cpu():
        return theirs
    if isinstance(theirs, ModuleType):
        is_mirrored = theirs.__name__ in _MIRRORED
        return importlib.import_module(f"whitecap.{theirs.__name__}") if is_mirrored else theirs
    from ._gpu.namespace import counterpart

    return counterpart(module.__name__, name, theirs)


def submodule(theirs: ModuleType) -> ModuleType:
    if theirs.__name__ not in _MIRRORED or reason_for_cpu():
        return theirs
    mirror = ModuleType(f"whitecap.{theirs.__name__}", theirs.__doc__)
    names = vars(mirror)
    names["__getattr__"] = lambda name: names.setdefault(name, member(theirs, name))
    names["__dir__"] = lambda: dir(theirs)
    names["__all__"] = getattr(theirs, "__all__", [name for name in dir(theirs) if not name.startswith("_")])
    return mirror

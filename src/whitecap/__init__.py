"""Signal and image processing on the GPU and the CPU, with SciPy's API, on anyone's arrays."""

import importlib as _importlib
import typing as _typing

if _typing.TYPE_CHECKING:
    from . import compat as compat
    from . import io as io
    from . import memory as memory
    from . import ndimage as ndimage
    from . import nn as nn
    from . import numpy as numpy
    from . import radar as radar
    from . import signal as signal
    from . import stream as stream
    from ._accelerate.switch import accelerate as accelerate
    from ._backends.offload import offload as offload
    from ._fuse.fused import fuse as fuse
    from ._interop.exchange.conversion import convert as convert
    from ._interop.exchange.conversion import convert_many as convert_many
    from ._kernel import kernel as kernel

__version__ = "0.1.0"
_HOMES = {
    "accelerate": "._accelerate.switch",
    "convert": "._interop.exchange.conversion",
    "convert_many": "._interop.exchange.conversion",
    "fuse": "._fuse.fused",
    "kernel": "._kernel",
    "offload": "._backends.offload",
}
__all__ = [
    "accelerate",
    "compat",
    "convert",
    "convert_many",
    "fuse",
    "io",
    "kernel",
    "memory",
    "ndimage",
    "numpy",
    "offload",
    "radar",
    "signal",
    "stream",
]


def __getattr__(name: str) -> _typing.Any:
    if name in _HOMES:
        return globals().setdefault(name, getattr(_importlib.import_module(_HOMES[name], __name__), name))
    if name in __all__ or name == "nn":  # it needs torch, which `import *` must not
        return _importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

"""Signal and image processing on the GPU and the CPU, with SciPy's API, on anyone's arrays."""

import importlib as _importlib
import typing as _typing

if _typing.TYPE_CHECKING:
    from . import compat as compat
    from . import io as io
    from . import memory as memory
    from . import ndimage as ndimage
    from . import radar as radar
    from . import signal as signal
    from . import stream as stream
    from ._backends.offload import offload as offload
    from ._interop.exchange.conversion import convert as convert
    from ._interop.exchange.conversion import convert_many as convert_many

__version__ = "0.1.0"
_HOMES = {
    "convert": "._interop.exchange.conversion",
    "convert_many": "._interop.exchange.conversion",
    "offload": "._backends.offload",
}
__all__ = [
    "compat",
    "convert",
    "convert_many",
    "io",
    "memory",
    "ndimage",
    "offload",
    "radar",
    "signal",
    "stream",
]


def __getattr__(name: str) -> _typing.Any:
    if name in _HOMES:
        return globals().setdefault(name, getattr(_importlib.import_module(_HOMES[name], __name__), name))
    if name in __all__:
        return _importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

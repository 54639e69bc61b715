"""Signal and image processing on the GPU and the CPU, with SciPy's API, on anyone's arrays."""

import importlib as _importlib
import typing as _typing

if _typing.TYPE_CHECKING:
    from . import io as io
    from . import memory as memory
    from . import ndimage as ndimage
    from . import signal as signal
    from . import stream as stream

__version__ = "0.1.0"
__all__ = ["io", "memory", "ndimage", "signal", "stream"]


def __getattr__(name: str) -> _typing.Any:
    if name in __all__:
        return _importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

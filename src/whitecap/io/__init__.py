"""Recordings and images on disk, and live radios."""

import importlib as _importlib
import typing as _typing

if _typing.TYPE_CHECKING:
    from ._images.stack import imread as imread
    from ._radio.radio import open_radio as open_radio
    from ._recording import open_recording as open_recording
    from ._write_recording import write_recording as write_recording

# Imported on first use, since the command line's help needs this package but not NumPy.
_MODULES = {
    "imread": "_images.stack",
    "open_radio": "_radio.radio",
    "open_recording": "_recording",
    "write_recording": "_write_recording",
}
__all__ = ["imread", "open_radio", "open_recording", "write_recording"]


def __getattr__(name: str) -> _typing.Any:
    if name in _MODULES:
        return getattr(_importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

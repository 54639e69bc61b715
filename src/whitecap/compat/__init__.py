"""Older libraries' names and defaults, over whitecap's functions."""

import importlib as _importlib
import typing as _typing

if _typing.TYPE_CHECKING:
    from . import cusignal as cusignal
    from . import dask_image as dask_image

__all__ = ["cusignal", "dask_image"]


def __getattr__(name: str) -> _typing.Any:
    if name in __all__:
        return _importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

"""cuSignal's habit: every array goes to the GPU. Without one, every array is NumPy's."""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ..._interop import gpu, library_of
from ..._interop.exchange.conversion import convert

Function = TypeVar("Function", bound=Callable[..., Any])  # so that editors show the signature


def device() -> str:
    return "cuda" if gpu.is_usable() else "cpu"


def placed(x: Any, copy: bool | None = None) -> Any:
    """x as a CuPy array if there is a GPU, and else as NumPy's. Unless copied, Dask's stay lazy."""
    if x is None or isinstance(x, str) or (library_of(x).backend == "dask" and not copy):
        return x
    return convert(x, "cupy" if gpu.is_usable() else "numpy", copy=copy)


def placing(function: Function, *data: str, lacks: tuple[str, ...] = (), **defaults: Any) -> Function:
    """The function with its `data` arguments placed, as a member of the calling module.

    Its signature is shown as cuSignal's, which `lacks` some parameters, and spells some `defaults` otherwise.
    """
    places = [index for index, name in enumerate(inspect.signature(function).parameters) if name in data]
    assert len(places) == len(data)

    def call(*args: Any, **kwargs: Any) -> Any:
        return function(
            *(placed(value) if index in places else value for index, value in enumerate(args)),
            **{name: placed(value) if name in data else value for name, value in kwargs.items()},
        )

    return _standing_for(function, call, lacks, defaults)


def placing_result(design: Function) -> Function:
    """The function, which works on the host, with its array placed, as a member of the calling module."""

    def call(*args: Any, **kwargs: Any) -> Any:
        return placed(np.asarray(design(*args, **kwargs)))

    return _standing_for(design, call, ("xp", "device"), {})


def _standing_for(
    function: Function, call: Any, lacks: tuple[str, ...], defaults: dict[str, Any]
) -> Function:
    signature = inspect.signature(function)
    kept = (each for each in signature.parameters.values() if each.name not in lacks)
    functools.update_wrapper(call, function)
    call.__signature__ = signature.replace(
        parameters=[each.replace(default=defaults.get(each.name, each.default)) for each in kept]
    )
    call.__module__ = sys._getframe(2).f_globals["__name__"]  # where pickle looks for it
    return call

"""NumPy's methods, operators and protocols for `GpuArray`."""

import functools
from collections.abc import Callable
from typing import Any

import cupy
import numpy as np

from ..._core.arrays import Array
from . import indexing, transfers
from .array import GpuArray, plain
from .flat import Flat
from .function import Function, HostFunction
from .namespace import counterpart, function_for
from .parameters import Parameters
from .ufuncs import ufunc_for

# These are NumPy's functions of the same names, with the array as their first argument.
_FUNCTIONS = (
    "all", "any", "argmax", "argmin", "argpartition", "argsort", "conj", "conjugate", "cumprod", "cumsum",
    "diagonal", "dot", "max", "mean", "min", "nonzero", "prod", "put", "repeat", "round", "searchsorted",
    "std", "sum", "take", "trace", "var",
)  # fmt: skip
_WITH_SETTINGS = (
    "astype", "byteswap", "copy", "fill", "flatten", "partition", "ravel", "reshape", "sort", "squeeze",
    "swapaxes", "transpose",
)  # fmt: skip
_WITH_ARRAYS = ("choose", "clip", "compress")
_ON_HOST = ("dump", "dumps", "tobytes", "tofile", "tolist")
_BINARY = (
    "add",
    "and",
    "floordiv",
    "lshift",
    "matmul",
    "mod",
    "mul",
    "or",
    "pow",
    "rshift",
    "sub",
    "truediv",
    "xor",
)
_OPERATORS = (
    *(f"{form}{name}" for name in _BINARY for form in ("", "r", "i")),
    "abs", "divmod", "eq", "ge", "gt", "invert", "le", "lt", "ne", "neg", "pos", "rdivmod",
)  # fmt: skip
_PROPERTIES = ("T", "imag", "mT", "real")


def add_methods() -> None:
    functions = {
        **{name: counterpart("numpy", name, getattr(np, name)) for name in _FUNCTIONS},
        **{name: _method(name, rest="setting", keeps_zero_axes=True) for name in _WITH_SETTINGS},
        **{name: _method(name) for name in (*_WITH_ARRAYS, *(f"__{each}__" for each in _OPERATORS))},
        **{name: HostFunction(f"numpy.ndarray.{name}", getattr(np.ndarray, name)) for name in _ON_HOST},
        "item": _item,
        "__getitem__": _indexing("__getitem__", indexing.get_items),
        "__setitem__": _indexing("__setitem__", indexing.set_items),
        "__array_ufunc__": _array_ufunc,
        "__array_function__": _array_function,
    }
    for name, function in functions.items():
        setattr(GpuArray, name, _binding(function))
    for name in _PROPERTIES:
        setattr(GpuArray, name, _property(name))
    GpuArray.flat = property(Flat, lambda x, values: Flat(x).__setitem__(..., values))


def _binding(function: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: Array, /, *args: Any, **kwargs: Any) -> Any:
        return function(self, *args, **kwargs)

    method.__doc__ = function.__doc__
    return method


def _method(name: str, rest: str = "operand", keeps_zero_axes: bool = False) -> Function:
    cupys, parameters = getattr(cupy.ndarray, name, None), Parameters(["self"], rest)
    return Function(
        f"numpy.ndarray.{name}", _calling(name), cupys, parameters, keeps_zero_axes=keeps_zero_axes
    )


def _indexing(name: str, cupys: Callable[..., Any]) -> Function:
    return Function(f"numpy.ndarray.{name}", _calling(name), cupys, Parameters(["self", "index"]))


def _calling(name: str) -> Callable[..., Any]:
    """The method of whichever array comes first: beside a Dask array, that is still CuPy's."""

    @functools.wraps(getattr(np.ndarray, name))
    def call(x: Array, /, *args: Any, **kwargs: Any) -> Any:
        return getattr(x, name)(*args, **kwargs)

    return call


def _item(x: Array, *index: Any) -> Any:
    if not index:
        return plain(x).item()
    if len(index) == 1 and not isinstance(index[0], tuple):
        return x.ravel()[index].item()
    return x[index[0] if len(index) == 1 else index].item()


def _property(name: str) -> property:
    def get(x: Array) -> Any:
        return transfers.adopted(getattr(plain(x), name), keeps_zero_axes=True)

    def put(x: Array, values: Any) -> None:
        setattr(plain(x), name, transfers.upload(values))

    return property(get, put)


def _array_ufunc(_: Array, ufunc: np.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
    return getattr(ufunc_for(ufunc), method)(*inputs, **options)


def _array_function(
    _: Array, function: Any, types: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    if hasattr(function, "_implementation") and not transfers.holds_gpu_array((*args, *kwargs.values())):
        # The array is in some other container, so calling the function again would lead back here.
        return function._implementation(*args, **kwargs)
    return function_for(function.__module__, function.__name__, function)(*args, **kwargs)
